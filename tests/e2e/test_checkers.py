"""Checkers, and the tasks that an attempt returns."""

from harness.specs import by_attempt, gate, pre, result, task

PASS = result("done", "Good")


def reviewed(origin, **keys):
    return pre(origin, task("make", assignee="maker"), task("review", assignee="reviewer", after=["make"]),
               task("ship", "cp work.txt shipped.txt", after=["review"]), **keys)


def fixes(home):
    return [card for card in home.tasks() if card["parent"]]


def test_a_checker_sees_the_change_that_it_judges(home, origin):
    home.role("maker", "echo draft > work.txt")
    home.role("reviewer", f"grep -x +draft /task/in/changes.patch && {PASS}", kind="checker")

    home.run(reviewed(origin))

    assert home.task("review")["summary"] == "Good"


def test_rework_holds_the_dependents_until_the_checker_passes(home, origin):
    home.role("maker", f"if [ -e work.txt ]; then {gate('fix')}; echo final; else echo draft; fi > next; "
              "mv next work.txt")
    objection = result("changes_requested", "Finish the draft")
    home.role("reviewer", f"grep final work.txt && {PASS} || {objection}", kind="checker")
    job = home.begin(reviewed(origin))
    home.reach("fix")

    [fix] = fixes(home)
    assert (fix["role"], fix["parent"]) == ("maker", home.task("review")["id"])
    assert (home.states()["review"], home.states()["ship"]) == ("todo", "todo")
    home.release("fix")

    assert origin.read(home.wait(job)["branch"], "shipped.txt") == "final\n"
    assert "Finish the draft" in home.contexts(fix["title"])[0]["task"]["body"]
    assert [(child["id"], child["state"]) for child in home.contexts("review")[1]["children"]] == [
        (fix["id"], "done")]


def test_a_checkers_failing_test_reaches_the_fix_as_a_patch_and_lands_after_it(home, origin):
    verify = "test ! -e check.sh || sh check.sh"
    home.role("maker", "if [ -e work.txt ]; then test ! -e check.sh && grep -l 'grep final' /task/in/*.patch "
              f"> patches.txt && {gate('fix')} && echo final > work.txt; else echo draft > work.txt; fi")
    home.role("reviewer", by_attempt(
        f"echo 'grep final work.txt' > check.sh; {result('changes_requested', 'My new test fails')}",
        f"sh check.sh && {PASS}"), kind="checker")
    job = home.begin(reviewed(origin, verify=verify))
    home.reach("fix")

    assert home.states()["ship"] == "todo"
    home.release("fix")

    branch, review = home.wait(job)["branch"], home.task("review")
    assert f"/task/in/{review['id']}.patch" in origin.read(branch, "patches.txt").split()
    assert (origin.read(branch, "shipped.txt"), review["strikes"]) == ("final\n", 0)
    assert "check.sh" in origin.files(branch)
    assert all(origin.passes(commit, verify) for commit in origin.commits(branch))


def test_a_checker_that_is_never_content_is_blocked_after_three_rounds(home, origin):
    home.role("maker", "echo again >> work.txt")
    home.role("reviewer", result("changes_requested", "Still wrong"), kind="checker")

    home.run(reviewed(origin), "blocked")

    review = home.task("review")
    assert (review["state"], home.states()["ship"]) == ("blocked", "todo")
    assert "Still wrong" in review["reason"]
    assert len(fixes(home)) == 3


def test_returned_tasks_run_in_order_and_their_parent_decides_on_one_that_gave_up(home, origin):
    home.configure(max_strikes=1)
    children = [task("one"), task("two", "cp one.txt two.txt", after=["one"]),
                task("hopeless", "false"), task("stranded", after=["hopeless"])]
    script = by_attempt(result("done", "Split up", tasks=children), "cp two.txt lead.txt")

    job = home.run(pre(origin, task("lead", script)))

    assert origin.read(job["branch"], "lead.txt") == "one\n"
    assert {child["title"]: child["state"] for child in home.contexts("lead")[1]["children"]} == {
        "one": "done", "two": "done", "hopeless": "gave_up", "stranded": "cancelled"}
