"""The dashboard, in a real browser against the real daemon."""

import json
import re

import pytest
from selenium.webdriver.common.keys import Keys

from harness import littleclip
from harness.calc import SUBTRACT, calc_job
from harness.model_server import bash, finish, plan
from harness.server import Server
from harness.specs import by_attempt, gate, pre, result, task

pytestmark = pytest.mark.xdist_group("browser")  # One worker runs them all, so there is one browser.

MARKUP = ("<img src=/seen onerror=window.hit=1><script>window.hit=1</script>"
          "<b style=color:red>bold</b><form><input name=x></form>")
ASKS = by_attempt("loops-guest blocked 'Metres or feet?'", "echo metres > unit.txt")


def refused(page):
    """The statuses that the console has noted, which a test that provokes them takes away."""
    return [re.search(r"status of (\d+)|$", error)[1] for error in page.errors()]


def test_a_job_goes_from_the_form_through_a_question_to_its_branch(page, home, origin):
    first = f"echo one; {gate('log')}; echo two; {gate('ask')}; loops-guest blocked 'Metres or feet?'"
    page.press("New job")
    page.fill("title", "Choose a unit")
    page.fill("body", by_attempt(first, "echo metres > unit.txt"))
    page.fill("repo", origin.url)
    page.fill("role", "One task for shell")
    page.press("Submit")

    page.press("Choose a unit", ".network")
    page.see("one", ".log")
    assert "two" not in page.text(".log")
    home.release("log")
    page.until(lambda: page.text(".log").split() == ["one", "two"], "the second line")

    page.press("Tasks")
    page.see("Choose a unit", "[aria-label=Running]")
    page.press("Board")
    page.see("Choose a unit", "[aria-label='At work']")
    home.release("ask")
    page.see("Metres or feet?", ".remedy")
    page.fill("text", "Metres.")
    page.press("Answer")

    page.see("1 file +1 −0", ".reviews")
    [job] = home.status()["jobs"]
    assert origin.read(job["branch"], "unit.txt") == "metres\n"
    assert [comment["body"] for comment in home.contexts("Choose a unit")[1]["comments"]] == ["Metres."]
    page.press("Choose a unit", ".reviews")
    page.see("metres", ".text.added")
    page.press("Summary")
    page.see("What was done", ".prose")


def test_updates_keep_a_half_typed_answer_the_focus_and_the_scroll(page, home):
    home.submit(pre(None, task("a", ASKS)))
    home.submit(pre(None, task("b", gate("work") + "; touch b"), parent_title="Other"))
    page.resize(1440, 300)
    page.fill("text", "Metrs" + Keys.LEFT)
    page.see("Other", "[aria-label='At work']")
    page.run("scrollTo(0, 120)")

    home.release("work")
    page.see("Other", ".reviews")

    assert page.run("return scrollY") == 120
    page.driver.switch_to.active_element.send_keys("e")
    assert page.find("[name=text]").get_property("value") == "Metres"
    page.driver.refresh()
    page.find("[name=text]").send_keys(Keys.CONTROL, Keys.ENTER)
    page.see("A test job", ".reviews")
    assert [comment["body"] for comment in home.task("a")["comments"]] == ["Metres"]


def test_markup_in_a_title_a_log_and_a_summary_stays_inert(page, home):
    links = "**strong** ![alt](/seen) [run](javascript:window.hit=1) [docs](https://a.test/)"
    script = f"echo '{MARKUP}' | tee page.html; " + result("done", f"{links}\n\n{MARKUP}")
    job = home.run(pre(None, task(MARKUP, script), parent_title=MARKUP))["id"]
    card = home.task(MARKUP)["id"]

    for fragment, place in [("/board", ".reviews"), ("/jobs", ".jobs"), ("/tasks", ".card"),
                            (f"/job/{job}", "h1"), (f"/job/{job}?tab=summary", ".prose"),
                            (f"/job/{job}?tab=diff", ".diff"), ("/logs?q=bold", ".excerpt ol"),
                            (f"/task/{card}", ".log"), (f"/task/{card}", ".message:not(:first-child)")]:
        page.open(fragment)
        page.see(MARKUP, place)
        assert page.run("return document.querySelector('main :is(img, script, b, [name=x])')") is None
        assert page.run("return window.hit") is None

    assert page.text(".message:not(:first-child) .prose strong") == "strong"
    hrefs = page.run("return [...document.querySelectorAll('.prose [href]')].map((link) => link.href)")
    assert set(hrefs) == {"https://a.test/"}


def test_an_agents_message_is_in_the_conversation(page, home):
    littleclip.install(home, "python")
    home.run(littleclip.job(littleclip.child("a", littleclip.says(message="Mind the gap"))))

    page.open(f"/task/{home.task('a')['id']}")

    page.see("Mind the gap", ".conversation")


def test_a_plan_is_approved_and_every_page_shows_the_work_on_a_phone(page, home, origin, model):
    model.script(plan({"title": "Greet", "body": "Say it *warmly*.", "assignee": "backend"},
                      task("Sign", after=["Greet"])),
                 bash("echo hello > hello.txt"), finish("Greeted."))
    page.resize(390, 800)
    job = home.submit({"title": "Add a greeting", "repo": origin.url, "approve_plan": True, "verify": "true"})
    page.press("Read the plan")
    page.see("Say it warmly.")
    page.press("Approve plan")
    home.wait_for_state("Sign", "done")
    home.wait(job)
    card = home.task("Greet")["id"]

    for fragment, text in [
            ("/board", "2 files"), ("/jobs", "2 of 2"), ("/tasks?q=sign", "Sign"), (f"/job/{job}", "Slot 3"),
            (f"/job/{job}?tab=summary", "hello.txt"), (f"/job/{job}?tab=conversation", "Reopen with this"),
            (f"/job/{job}?tab=checks", "base check 1"), (f"/task/{card}?tab=diff", "hello.txt"),
            (f"/task/{card}?tab=cost", "anthropic/scripted"), ("/graph", "dependency"), ("/costs", "By job"),
            ("/logs?q=HELLO", "hello.txt"), ("/roles", "checker"), ("/roles/qa", "roles/qa.yaml"),
            ("/settings", "config/loops.yaml"), ("/nowhere", "no such page"), (f"/task/{card}", "Greeted.")]:
        page.open(fragment)
        page.see(text, "main")
        assert page.run("return document.documentElement.scrollWidth") <= 390, fragment
    page.press("$ echo hello > hello.txt", ".log")
    page.find(".call[open]")
    page.press("The prompt it was given")
    page.see("Say it *warmly*.", ".given")


def test_changed_checks_are_read_as_text_and_approved(page, home, origin):
    declare = result("done", "Subtracts", changed_checks=f"As asked {MARKUP}")
    job = home.submit(calc_job(origin, task("a", f"{SUBTRACT}; {declare}")))
    page.see("checks changed", ".reviews")
    page.press("Review the checks")
    page.see(f"As asked {MARKUP}", ".evidence")
    page.see("-1 != 5", ".evidence pre")
    page.resize(390, 800)
    assert page.run("return document.documentElement.scrollWidth") <= 390

    page.press("Approve changed checks")
    page.press("Approve", "dialog")

    page.see("Proven: ", ".evidence")
    assert home.wait(job)["verified"]


def test_tasks_are_found_and_steered_while_paused(page, home):
    page.press("Pause")
    page.see("Paused")
    home.submit(pre(None, task("first"), task("second", "false"), task("third", after=["first"])))
    page.press("Tasks")
    page.see("third", ".kanban")
    page.driver.switch_to.active_element.send_keys("/")
    page.driver.switch_to.active_element.send_keys("SECO")
    page.until(lambda: page.text(".card strong") == "second", "the one match")

    page.press("second", ".kanban")
    page.press("Edit")
    page.fill("body", "echo mended", "dialog")
    page.press("Save")
    page.see("echo mended", ".conversation")
    page.open("/tasks")
    page.press("third", ".kanban")
    page.press("Cancel task")
    page.press("Cancel task", "dialog")
    page.see("cancelled", ".facts")
    page.press("Board")
    page.press("Resume")

    page.see("A test job", ".reviews")
    assert home.states() == {"first": "done", "second": "done", "third": "cancelled"}


def test_a_pasted_spec_is_steered_from_its_task(page, home):
    home.loops("pause")
    page.press("New job")
    page.press("Paste a spec")
    page.fill("spec", json.dumps(pre(None, task("a"))))
    page.press("Submit")
    page.press("a", ".network")

    page.press("Run next")
    page.see("first in line", "#toast")
    page.fill("text", "Be brief.")
    page.press("Comment")
    page.see("Be brief.", ".mine")
    page.press("Assign")
    page.fill("role", "qa")
    page.press("Assign", "dialog")
    page.see("qa", ".facts")
    page.press("Skip task")
    page.press("Skip task", "dialog")
    page.see("skipped", ".facts")

    card = home.task("a")
    assert (card["state"], card["role"], card["comments"][0]["body"]) == ("skipped", "qa", "Be brief.")


def test_tasks_are_added_and_copied_and_the_finished_job_is_removed(page, home, origin):
    home.loops("pause")
    job = home.submit(pre(origin, task("a"), assignee="shell", priority="critical"))
    page.open(f"/job/{job}")
    page.press("Add task")
    page.fill("title", "b", "dialog")
    page.fill("body", "touch added.txt", "dialog")
    page.press("Add", "dialog")
    page.press("b", ".network")
    page.press("Duplicate")
    home.wait_until(lambda: len(home.states()) == 3, "the copy is there")
    home.loops("resume")
    branch = home.wait(job)["branch"]
    assert home.states() == {"a": "done", "b": "done", "b (copy)": "done"}
    assert home.task("b")["priority"] == "critical"

    page.open(f"/job/{job}")
    page.press("Remove job")
    page.press("Remove job", "dialog")

    page.see("Nothing on the board")
    assert "added.txt" in origin.files(branch) and not (home.root / "results" / job).exists()
    assert set(refused(page)) <= {"404"}  # The page may have asked for its job once more.


def test_a_cap_is_raised_and_a_host_allowed_in_place(page, home, model):
    home.configure(max_strikes=1)
    model.otherwise = lambda request: finish("Nothing to do.")
    with Server() as server:
        home.submit(pre(None, task("fetch", f"no_proxy= NO_PROXY= curl -fsS {server.url}/hi > hi.txt")))
        home.submit(pre(None, task("think", assignee="backend"), budget_usd=0.001))

        page.press(f"Allow {server.host}")
        page.fill("total", "5")
        page.press("Raise the cap")

        home.wait_until(lambda: set(home.states().values()) == {"done"}, "both are done")
        assert len(server.requests) == 1
    assert home.show(home.task("think")["job"])["cap"]["usd"] == 5


def test_a_long_log_shows_both_ends_and_the_page_outlives_a_restart(page, home):
    script = f"seq -f 'line %g{' word' * 20}' 30000; {gate('work')}; echo last"
    home.submit(pre(None, task("a", script)))
    home.reach("work")
    page.press("Tasks")
    page.press("a", ".kanban")
    page.see("line 30000 ", ".log")
    text = page.text("[aria-label=stdout]")
    assert text.startswith("line 1 ") and "left out" in text and len(text) < 2 << 20

    home.stop()
    page.see("Reconnecting", "#top")
    home.configure(web={"listen": page.url.removeprefix("http://")})
    home.start()
    home.release("work")

    page.see("done", ".facts")
    page.see("last", ".log")
    assert page.text(".log").count("line 30000 ") == 1
    assert all("net::ERR_" in error for error in page.errors())


def test_a_refused_edit_says_why_and_loses_nothing(page, home):
    file = home.root / "roles/writer.yaml"
    page.press("Roles")
    page.press("New role")
    page.fill("name", "writer")
    page.fill("text", "descripton: Writes")
    page.press("Add")
    page.see('did you mean "description"', ".fault")
    assert page.find("[name=text]").get_property("value") == "descripton: Writes" and not file.exists()
    page.fill("text", "description: Writes")
    page.press("Add")
    page.see("roles/writer.yaml")

    page.fill("text", "description: Mine", "main")
    file.write_text("description: Theirs\n")
    home.loops("pause")
    page.see("has changed on the server")
    page.press("Save")
    page.until(lambda: page.text("main .fault"), "the refusal")
    assert file.read_text() == "description: Theirs\n"

    page.press("Discard changes")
    page.until(lambda: "has changed on the server" not in page.text(".notice"), "their version")
    page.find("main [name=text]").send_keys("kind: checker")
    page.press("Save")
    page.see("Saved")
    assert file.read_text().splitlines() == ["description: Theirs", "kind: checker"]
    assert refused(page) == ["400", "409"]


def test_settings_that_do_not_load_are_not_said_to_run_on_the_host(page, home):
    home.write("config/prices.yaml", "[")

    page.open("/settings")

    page.see("Mend the settings on the server", ".editor")
    assert "Read-only" in page.text(".editor") and "on the host" not in page.text(".editor")


def test_the_form_signs_in_with_the_right_token_only(page, home):
    token = (home.root / "state/token").read_text().strip()
    assert token not in page.driver.current_url
    page.press("Settings")
    page.press("Sign out")

    page.fill("token", "wrong" + Keys.ENTER)
    page.see("not the token")
    page.fill("token", f" {token} " + Keys.ENTER)

    page.see("config/loops.yaml")
    assert refused(page) == ["401"]
