"""Specs as people type and save them, and the files that make no job."""

import codecs
import json
import os
import shutil

import pytest

from harness.api import Api
from harness.server import Server
from harness.specs import by_attempt, pre, task
from harness.tmux import Tmux

TITLE = "Café 菜单 🍰"
BODY = "List the cakes.\n\n## Prices\n\nIn euros."
FORMS = {
    "json": json.dumps({"title": TITLE, "body": BODY}, ensure_ascii=False, indent=2),
    "yml": f"---\n# Tonight\ntitle: {TITLE}\nbody: |\n  List the cakes.\n\n  ## Prices\n\n  In euros.\n",
    "MD": f"---\npriority: high\n---\n\n# {TITLE}\n\n{BODY}\n",
}
SAVERS = {
    "plain": str.encode,
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


def drop_finished(home, name, content):
    """An old time spares the wait for a writer that may not have finished."""
    file = home.write(name, content)
    os.utime(file, (1, 1))
    file.rename(home.root / "queue" / name)


def request_of(home, job):
    card = home.show(job)
    return card["title"], card["body"].strip()


def unused(home):
    return {file["path"]: file for file in home.status()["unused_files"]}


def complaint(home, name, content):
    return home.loops("check", home.write(name, content), code=2).stderr


def test_every_form_in_every_encoding_makes_the_same_job(home):
    home.loops("pause")
    for ending, text in FORMS.items():
        for saver, save in SAVERS.items():
            drop_finished(home, f"{saver}.{ending}", save(text))
    home.start()

    home.wait_until(lambda: len(list(home.root.glob("queue/accepted/*"))) + len(unused(home)) == 12,
                    "all are taken")

    assert [request_of(home, job["id"]) for job in home.status()["jobs"]] == [(TITLE, BODY)] * 12
    for text in FORMS.values():
        assert request_of(home, home.loops("submit", "-", stdin=text).stdout.strip()) == (TITLE, BODY)


@pytest.mark.parametrize("before, heading", [
    ("", "Port to C#\n==========\n"),
    ("", "  ## Port to C# ##\n"),
    ("#urgent\n\n", "# Port to C#\n"),
    ("```sh\n# Build it\nmake\n```\n", "# Port to C#\n"),
    ("````md\n```sh\n# Build it\n```\n````\n", "# Port to C#\n"),
    ("<!--\n# Put the title below\n-->\n", "# Port to C#\n"),
    ("- Urgent\n---\n", "# Port to C#\n"),
], ids=["underlined", "closed", "tag", "code", "code in code", "comment", "list and rule"])
def test_the_title_is_the_first_heading_that_a_reader_sees(home, before, heading):
    file = home.write("spec.md", f"---\n---\n{before}{heading}Keep the tests.\n")

    job = home.loops("submit", file).stdout.strip()

    assert request_of(home, job) == ("Port to C#", f"{before}Keep the tests.")


@pytest.mark.parametrize("name, content, words", [
    ("README.md", "# About this folder\n", "front matter"),
    ("open.md", "---\nverify: make\n# A job\n", "never closed"),
    ("untitled.md", "---\nverify: make\n---\nDo it.\n", "title"),
    ("typo.md", "\n---\npriority: high\nverfy: make\n---\n# A job\n", "line 4"),
    ("twice.md", "---\nbody: One\n---\n# A job\nTwo\n", "keep one"),
    ("tabs.yaml", "title: A job\nenv:\n\tA: b\n", "tabs"),
    ("two.yaml", "title: One\n---\ntitle: Two\n", "second YAML document"),
    ("unmarked.yaml", "title: A job\n".encode("utf-16-le"), "UTF-16"),
], ids=lambda value: value if isinstance(value, str) and value.endswith(("md", "yaml")) else "")
def test_a_slip_is_refused_with_its_cause(home, name, content, words):
    assert words in complaint(home, name, content)


def test_a_spec_is_not_taken_while_its_writer_has_it_open(home):
    home.configure(poll_interval="100ms")
    home.loops("pause")
    with open(home.root / "queue/slow.yaml", "w") as file:
        print("title: Slow", file=file, flush=True)
        os.utime(file.name, (1, 1))
        home.start()
        home.drop("quick.json", {"title": "Quick"})
        home.wait_until(lambda: home.status()["jobs"], "a later spec is taken")
        assert [job["title"] for job in home.status()["jobs"]] == ["Quick"]
        print("body: The rest.", file=file, flush=True)
        os.utime(file.name, (1, 1))

    home.wait_until(lambda: len(home.status()["jobs"]) == 2, "the slow one is taken")
    assert ("Slow", "The rest.") in [request_of(home, job["id"]) for job in home.status()["jobs"]]


def test_a_key_that_does_nothing_under_metadata_is_named(home):
    for key, meant in {"Until": "until", "baseBranch": "base_branch", "budget-usd": "budget_usd",
                       "verfiy": "verify", "prority": "priority", "max_iteration": "max_iterations"}.items():
        said = complaint(home, "spec.json", {"title": "A job", "metadata": {key: "1"}})
        assert f"metadata.{key}" in said and f'"{meant}"' in said

    own = {"_verify": "by hand", "author": "Ada", "tags": ["shop"], "model": "T", "priority": "high"}
    home.loops("check", home.write("spec.json", {"title": "A job", "metadata": own}))


@pytest.mark.parametrize("key", ["depends-on", "verify"])
def test_a_key_that_does_nothing_under_a_tasks_metadata_is_named(home, key):
    spec = {"tasks": [{"title": "a", "metadata": {key: "b"}}]}

    assert f"metadata.{key}" in complaint(home, "spec.json", spec)


def test_files_that_make_no_job_are_shown_and_told_once_until_they_are_mended(home):
    with Server() as receiver:
        home.configure(poll_interval="200ms", notify=[{"url": receiver.url}])
        home.loops("pause")
        for name in ("job.json.txt", "batch/job.json", ".DS_Store", "job.json~", "#job.json#", "~$job.docx"):
            home.drop(name, {"title": "A job"})
        home.drop("typo.json", {"title": "A job", "verfy": "make"})
        api = Api(home)
        paths = {"queue/job.json.txt", "queue/batch", "queue/rejected/typo.json"}

        home.wait_until(lambda: all(path in home.board() for path in paths), "the board names them")

        assert set(unused(home)) == {file["path"] for file in api.get("/api/status")["unused_files"]} == paths
        for text in (home.board(), home.loops("status").stdout):
            assert all(path in text.partition("Needs you")[2] for path in paths) and "verfy" in text
        assert all(path in home.loops("health", code=1).stdout for path in paths)
        home.wait_until(lambda: len(receiver.requests) == 3, "each is told of")
        home.stop()
        home.start()

        shutil.rmtree(home.root / "queue/batch")
        (home.root / "queue/job.json.txt").rename(home.root / "queue/job.json")
        home.drop("typo.json", {"title": "A job"})
        home.wait_until(lambda: "queue/" not in home.board(), "the board is clear")
        assert len(home.status()["jobs"]) == 2 and home.loops("health").stdout == ""
        home.stop()
        kinds = sorted(request.body["kind"] for request in receiver.requests)
        assert kinds == ["passed_over", "passed_over", "rejected"]


def test_a_spec_that_is_named_after_a_ticket_is_not_passed_over_in_silence(home):
    home.drop("#42 login.json", {"title": "Mend the login"})

    home.wait_until(lambda: "queue/#42 login.json" in unused(home), "it is named")


def test_a_value_that_yaml_would_cut_at_a_hash_is_refused(home):
    assert "put the value in quotes" in complaint(home, "spec.yaml", "title: Fix issue #12 in the login\n")


def test_top_shows_a_rejected_spec(home):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    home.start()
    tmux = Tmux(home)
    try:
        tmux.top()
        tmux.press("i")
        home.drop("typo.json", {"title": "A job", "verfy": "make"})
        tmux.see("typo.json", "verfy")

        # These keys act on a card, and a file has none.
        tmux.press("Enter", "r", "u", "Escape")
        (home.root / "queue/rejected/typo.json").unlink()
        tmux.wait_until(lambda: "typo.json" not in tmux.screen(), "the file is gone from the screen")
        tmux.see("slots")
    finally:
        tmux.close()


@pytest.mark.xdist_group("browser")
def test_the_dashboard_shows_a_rejected_spec(page, home):
    home.drop("<b>typo.json", {"title": "A job", "verfy": "make"})

    page.see("queue/rejected/<b>typo.json")
    assert "verfy" in page.text() and page.driver.title.startswith("(1)")


def test_stray_files_among_the_roles_stop_only_themselves(home, origin):
    strays = {"shell (copy).yaml": "description: A copy", "compose.yml": "services: {}", "backend.yaml": "[",
              "photo.yaml": b"\x89PNG\0"}
    for name, content in strays.items():
        home.write(f"roles/{name}", content)
    home.write("roles/old.yaml/notes.txt", "A folder.")

    home.run(pre(origin, task("a")))

    for said in (home.loops("doctor", code=1).stdout, home.loops("health", code=1).stdout):
        assert [name for name in strays if name not in said] == []
    assert "roles/backend.yaml" in home.board()
    assert "roles/backend.yaml" in complaint(home, "spec.json", pre(None, task("a", assignee="backend")))


def test_a_role_that_an_edit_breaks_goes_on_while_other_edits_apply(home, origin):
    job = home.begin(pre(origin, task("a", by_attempt("loops-guest blocked Well?", "touch a.txt"))))
    home.wait(job, "blocked")

    home.write("roles/shell.yaml", "command: [")
    home.role("writer", "touch b.txt")
    home.wait_until(lambda: "roles/shell.yaml" in home.board(), "the board names the file")
    home.loops("unblock", job)

    home.wait(job)
    assert "b.txt" in origin.files(home.run(pre(origin, task("b", assignee="writer")))["branch"])
