"""From a file in queue/ to a pushed branch."""

import json

import pytest

from harness.specs import pre, task

WRITE_A_NOTE = "echo $TASK_ID > note-$TASK_ID.txt"


def only_job(home):
    [job] = home.wait_until(lambda: home.status()["jobs"], "the spec is a job")
    return job["id"]


def test_a_pre_spec_with_every_key_becomes_a_branch(home, origin):
    origin.commit({"catalog.txt": "books\n"}, branch="develop")
    bases = {name: origin.tip(name) for name in ("main", "develop")}
    for role in ("backend", "devops"):
        home.role(role, WRITE_A_NOTE)
    home.role("qa", WRITE_A_NOTE, kind="checker")
    tasks = [
        ("Store loans", "backend", "high", []),
        ("Lend a book", "backend", "high", ["Store loans"]),
        ("Remind late readers", "backend", "medium", ["Store loans"]),
        ("Test lending", "qa", "medium", ["Lend a book", "Remind late readers"]),
        ("Schedule the reminders", "devops", "low", []),
    ]
    home.start()
    home.drop("lending.json", {
        "mode": "pre", "parent_title": "Lend books", "repo": origin.url, "base_branch": "develop",
        "tasks": [{"title": title, "body": f"{title}, please.", "assignee": role, "priority": priority,
                   "depends_on": after} for title, role, priority, after in tasks]})

    job = home.wait(only_job(home))

    cards = {card["title"]: card for card in home.tasks()}
    assert (job["title"], job["branch"]) == ("Lend books", f"job/{job['id']}")
    for title, role, priority, after in tasks:
        assert (cards[title]["role"], cards[title]["state"]) == (role, "done")
        assert set(cards[title]["depends_on"]) == {cards[each]["id"] for each in after}
        assert home.contexts(title)[0]["task"]["priority"] == priority
    notes = {f"note-{card['id']}.txt" for card in cards.values()}
    assert origin.files(job["branch"]) == notes | {"README.md", "catalog.txt"}
    assert {name: origin.tip(name) for name in bases} == bases
    assert set(origin.branches()) == {"main", "develop", job["branch"]}
    assert not (home.root / "queue/lending.json").exists()
    assert len(list(home.root.glob("queue/accepted/*lending*"))) == 1


def test_the_last_task_of_a_diamond_sees_the_three_before_it(home, origin):
    job = home.run(pre(
        origin,
        task("top"),
        task("left", "cat top.txt > left.txt; echo left >> left.txt", after=["top"]),
        task("right", "cat top.txt > right.txt; echo right >> right.txt", after=["top"]),
        task("bottom", "cat top.txt left.txt right.txt > all.txt", after=["left", "right"])))

    assert origin.read(job["branch"], "all.txt").split() == ["top", "top", "left", "top", "right"]
    assert len(origin.commits(job["branch"])) == 4


def test_a_spec_as_people_save_it_means_the_same(home, origin):
    spec = pre(origin, task("a", assignee="Shell", priority="High"))
    del spec["mode"], spec["tasks"][0]["depends_on"]
    text = "\ufeff// Saved in an editor on another system.\n" + json.dumps(spec, indent=2)
    home.drop("Saved.JSON", text.replace("\n", "\r\n"))
    home.start()

    job = home.wait(only_job(home))

    assert origin.read(job["branch"], "a.txt") == "a\n"
    assert home.contexts("a")[0]["task"]["priority"] == "high"


WRONG_SPECS = {
    "cycle": (pre(None, task("hen", after=["egg"]), task("egg", after=["hen"])), ["hen", "egg"]),
    "dependency": (pre(None, task("schema"), task("api", after=["shema"])), ["shema", "schema"]),
    "role": (pre(None, task("a", assignee="bakend")), ["bakend", "backend"]),
    "key": (pre(None, task("a"), base_brunch="main"), ["base_brunch", "base_branch"]),
    "twins": (pre(None, task("twin"), task("twin")), ["twin"]),
    "syntax": ('{\n  "title": "a"\n  "body": "b"\n}', ["3"]),
    "crowd": (pre(None, *(task(f"t{n}") for n in range(1001))), ["1000"]),
}


def test_wrong_specs_are_rejected_whole_with_the_cause(home):
    home.start()
    for name, (spec, _) in WRONG_SPECS.items():
        home.drop(f"{name}.json", spec)

    for name, (_, words) in WRONG_SPECS.items():
        rejected = home.root / f"queue/rejected/{name}.json"
        error = rejected.with_suffix(".json.error.txt")
        home.wait_until(lambda: rejected.exists() and error.exists(), f"{name} is rejected")
        assert [word for word in words if word not in error.read_text().replace(",", "")] == []
    assert (home.status()["jobs"], home.tasks()) == ([], [])


def test_the_same_spec_dropped_again_is_a_new_job(home):
    home.loops("pause")
    home.start()
    home.drop(".draft.json", pre(None, task("hidden")))
    for count in (1, 2):
        home.drop("again.json", pre(None, task("a")))
        home.wait_until(lambda: len(home.status()["jobs"]) == count, f"there are {count} jobs")
    assert [card["title"] for card in home.tasks()] == ["a", "a"]


def test_a_job_needs_no_repository(home):
    job = home.run(pre(None, task("report"), task("think", "true")))

    assert (home.results(job["id"]) / "workspace/report.txt").read_text() == "report\n"


@pytest.mark.parametrize("fault", ["repo", "base_branch"])
def test_a_repository_that_cannot_be_fetched_blocks_the_job(home, origin, fault):
    wrong = {"repo": str(origin.path.with_name("nowhere.git")), "base_branch": "nowhere"}[fault]

    job = home.run(pre(origin, task("a"), **{fault: wrong}), "blocked")

    assert "nowhere" in job["reason"]
    assert home.runs("a") == []
