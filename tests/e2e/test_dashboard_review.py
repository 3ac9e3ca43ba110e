"""A morning's review in the dashboard: the board, the diff, and clicks on a page that changes."""

import base64
import shlex

import pytest
from selenium.webdriver.common.keys import Keys

from harness.specs import by_attempt, gate, pre, task

pytestmark = pytest.mark.xdist_group("browser")

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SOURCE = '"""\n' + "".join(f"note {n}\n" for n in range(2, 40)) + '"""\nprice = net * 2\n'
ASKS = by_attempt("loops-guest blocked 'Metres or **feet**?'", "touch unit.txt")


def write(path, content):
    encoded = base64.b64encode(content.encode()).decode()
    return f"echo {encoded} | base64 -d > {shlex.quote(path)}"


def titled(title, script="", origin=None):
    return pre(origin, task(title, script), parent_title=title)


def in_review(home):
    return {job["title"] for job in home.status()["jobs"] if job["ready_for_review"]}


def top_of(page, element):
    return page.run("return arguments[0].getBoundingClientRect().top", element)


def test_a_diff_is_read_and_its_line_comments_reopen_the_job_as_one_review(page, home, origin):
    origin.commit({"shop.py": SOURCE})
    odd = 'naïve "b" b.txt'
    script = "; ".join([
        "sed -i 's/net/gross/; s/note 38/if 38/' shop.py", "seq 500 > Cargo.lock",
        "head -c 9 /dev/zero > a.bin", f"echo {PIXEL} | base64 -d > a.png",
        write(odd, "x\rdiff --git a/y b/y\n``` \u202e\n")])
    job = home.run(titled("a", script, origin))["id"]
    home.loops("pause")
    page.press("a", ".reviews")
    shop = "[id$='shop.py']"

    page.see("2", f"{shop} [data-scope=number]")
    assert page.text(".file .name code").split("\n")[:2] == ["shop.py", odd]
    assert page.text(".invisible").split() == ["U+000D", "U+202E"]
    assert page.text(f"{shop} mark").split() == ["note", "if", "net", "gross"]
    assert page.text(f"{shop} [data-scope=keyword]") == ""  # That `if` is in a string that begins far above.
    assert page.text("[id$='a.bin'] .body") == page.text("[id$='Cargo.lock'] .body") == ""
    page.press("Cargo.lock", ".file-list")
    page.see("500", "[id$='Cargo.lock'] .text")
    page.until(lambda: page.find(".images img").get_property("naturalWidth") == 1, "the image")
    page.press("↑ 20", shop)
    page.see("note 15\n", f"{shop} .text")
    assert "note 14\n" not in page.text(f"{shop} .text")

    page.press("Comment on line 41", shop)
    page.type("Tax comes *later*.", Keys.CONTROL, Keys.ENTER)
    page.see("Tax comes later.", ".comment")
    page.press("Split")
    page.press("Comment on old line 38", f"{shop} .two")
    page.type("Keep this.")
    page.press("Seen", "[id$='b.txt']")
    page.driver.refresh()
    page.see("1 seen", ".bar")
    assert page.text("[id$='b.txt'] .body") == ""
    page.press("Send review (2)")
    page.fill("text", "Nearly.", "dialog")
    page.press("Send and reopen")

    page.until(lambda: not page.text(".comment"), "the comments to go")
    [_, feedback] = home.show(job)["tasks"]
    assert home.show(feedback["id"])["body"].strip() == (
        "Nearly.\n\n---\n\n`shop.py`, removed line 38:\n\n```py\nnote 38\n```\n\nKeep this.\n\n---\n\n"
        "`shop.py`, line 41:\n\n```py\nprice = gross * 2\n```\n\nTax comes *later*.")


def test_two_clicks_archive_one_job_and_undo_brings_it_back(page, home):
    for job in [home.submit(titled(title)) for title in "ab"]:
        home.wait(job)
    page.until(lambda: sorted(page.text(".reviews h3").split()) == ["a", "b"], "both jobs")
    first, second = page.text(".reviews h3").split()

    page.press("Archive", ".reviews li:first-child")
    page.click(count=2)
    page.see("archived", ".reviews li:first-child")
    assert page.text(".reviews h3").split() == [first, second] and in_review(home) == {second}
    page.press("Undo", ".reviews")
    page.until(lambda: "archived" not in page.text(".reviews"), "it to be back")
    assert in_review(home) == {"a", "b"}

    page.resize(390, 300)
    page.type("jj")
    left_at = page.run("return scrollY")
    page.type(Keys.ENTER)
    page.see(second, "h1")
    page.driver.back()
    page.see(second, ".reviews :focus")
    assert page.run("return scrollY") == left_at > 0

    page.type(Keys.ENTER)
    page.press("Archive", ".card-head")
    page.see("Unarchive", ".card-head")
    page.press("Undo", "#toast")
    page.until(lambda: "Unarchive" not in page.text(".card-head"), "it to be back")
    assert in_review(home) == {"a", "b"}


def test_a_click_reaches_its_button_while_the_page_changes(page, home):
    home.submit(titled("a"))
    page.resize(390, 800)
    page.see("a", ".reviews h3")
    archive = page.aim("Archive")
    top = top_of(page, archive)

    # Two cards come in above the button: one while the pointer rests on it, and one while it is pressed.
    home.submit(titled("b", ASKS))
    page.see("Metres or feet?", ".requests")
    assert top_of(page, archive) == pytest.approx(top, abs=1)
    page.mouse("mousePressed")
    home.run(titled("c", ASKS), "blocked")
    assert page.text(".requests h3") == "b"
    page.mouse("mouseReleased")

    page.see("archived", ".reviews")
    page.see("c", ".requests h3")
    assert in_review(home) == set()


def test_an_answered_card_keeps_its_place_and_a_protected_push_is_approved_by_its_diff(page, home, origin):
    home.run(titled("a", ASKS), "blocked")
    job = home.run(titled("b", "echo 'script: deploy' > .gitlab-ci.yml", origin), "blocked")
    page.see("feet", ".question strong")
    page.see("Review the push")
    below = page.find(".remedy:last-child")
    top = top_of(page, below)

    page.fill("text", "Metres.")
    page.press("Answer")
    page.see("a", ".reviews h3")
    assert page.text(".handled h3") == "a" and top_of(page, below) == top
    assert "Approve" not in page.text("main :is(a, button)")

    page.press("Review the push")
    page.see("script: deploy", ".text.added")
    page.press("Approve push")
    page.see(".gitlab-ci.yml", "dialog")
    assert job["branch"] not in origin.branches()
    page.press("Approve", "dialog")
    page.see("done", ".facts")
    assert ".gitlab-ci.yml" in origin.files(job["branch"])


def test_a_running_agents_diff_is_live_and_the_last_commits_check_is_shown(page, home, origin):
    job = home.submit(pre(origin, task("a", f"echo draft > a.txt; {gate('work')}"), verify="echo checked"))
    home.reach("work")
    page.open(f"/task/{home.task('a')['id']}?tab=diff")
    page.see("draft", ".text.added")
    page.see("live", ".bar")

    page.open(f"/job/{job}?tab=checks")
    home.release("work")
    tip = home.show(home.wait(job)["id"])["tip"]

    page.see(f"On the last commit, {tip[:7]}")
    page.see("checked", "section:first-child [aria-label=stdout]")
