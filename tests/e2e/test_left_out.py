"""What cannot be committed goes back to the agent once, and is marked wherever the job is shown."""

import pytest

from harness.specs import by_attempt, pre, result, task

LARGE = "head -c 2000 /dev/zero >"


@pytest.fixture(autouse=True)
def small_limit(home):
    home.configure(git={"max_file_size": "1k"})


def told(home, run=1):
    return {entry["path"]: entry["reason"] for entry in home.contexts("a")[run]["left_out"]}


def test_it_goes_back_once_with_no_strike_and_is_then_marked_everywhere(home, origin):
    job = home.run(pre(origin, task("a", f"echo a > a.txt; {LARGE} large.bin"), verify="true"))
    home.wait_until(lambda: "Ready for review" in home.board(), "the page shows the job")

    card = home.task("a")
    assert (len(home.runs("a")), len(home.runs("a", "verify")), card["strikes"]) == (2, 1, 0)
    assert "git.max_file_size" in told(home)["large.bin"]
    assert (job["left_out"], origin.files(job["branch"])) == (["large.bin"], {"README.md", "a.txt"})
    shown = {"prompt": (home.runs("a")[1] / "prompt.md").read_text(), "board": home.board(),
             "summary": home.summary(job["id"]), "status": home.loops("status").stdout,
             "job": home.loops("show", job["id"]).stdout, "task": home.loops("show", card["id"]).stdout,
             "wait": "".join(getattr(home.loops("wait", job["id"]), name) for name in ("stdout", "stderr"))}
    assert [place for place, text in shown.items() if "large.bin" not in text] == []


def test_a_file_that_is_written_again_in_a_form_that_lands_is_no_longer_marked(home, origin):
    job = home.run(pre(origin, task("a", by_attempt(f"{LARGE} data.bin", "echo small > data.bin"))))

    assert (origin.read(job["branch"], "data.bin"), job["left_out"]) == ("small\n", [])
    assert "left out" not in home.loops("status").stdout.lower()


def test_the_rest_lands_when_the_agent_answers_that_nothing_need_change(home, origin):
    script = by_attempt(f"echo a > a.txt; {LARGE} large.bin; {result('done', 'Put up a shelf')}",
                        result("no_change", "That file was scratch"))

    job = home.run(pre(origin, task("a", script)))

    assert (origin.read(job["branch"], "a.txt"), job["left_out"]) == ("a\n", ["large.bin"])
    assert "Put up a shelf" in origin.git("log", job["branch"]) + home.summary(job["id"])


def test_a_job_all_of_whose_work_was_left_out_says_so(home, origin):
    script = by_attempt(f"{LARGE} large.bin", result("no_change", "It cannot be smaller"))

    job = home.run(pre(origin, task("a", script)))
    home.wait_until(lambda: "## Changed nothing" in home.board(), "the page shows the job")

    assert job["left_out"] == ["large.bin"] and "Left out: large.bin" in home.board()


def test_what_git_ignores_or_setup_made_gets_no_note(home, origin):
    origin.commit({".gitignore": "*.bin\n*.pyc\n/node_modules\n"})

    job = home.run(pre(origin, task("a", f"""
        mkdir node_modules __pycache__ .pytest_cache
        echo '*' > .pytest_cache/.gitignore; touch .pytest_cache/a node_modules/a __pycache__/a.pyc
        {LARGE} large.bin; echo a > a.txt"""), setup=f"mkdir -p .venv; touch .venv/a; {LARGE} large.dat"))

    assert (job["left_out"], home.task("a")["notes"], len(home.runs("a"))) == ([], [], 1)
    assert origin.files(job["branch"]) == {"README.md", ".gitignore", "a.txt"}


def test_output_that_the_agent_then_names_in_gitignore_is_no_longer_marked(home, origin):
    script = by_attempt("echo a > a.txt; mkdir node_modules; touch node_modules/a",
                        "echo node_modules > .gitignore")

    job = home.run(pre(origin, task("a", script)))

    assert list(told(home)) == ["node_modules/"]
    assert job["left_out"] == []


@pytest.mark.parametrize("attributes, path", [
    ("[attr]hidden filter=git-crypt\n*.key hidden", "new.key"),
    ('"my keys/**" filter=git-crypt', "my keys/new"),
], ids=["macro", "quoted"])
def test_a_file_under_a_filter_never_goes_out_raw(home, origin, attributes, path):
    home.configure(git={"push_task_branches": True})
    origin.commit({".gitattributes": f"{attributes}\n"})
    script = f"mkdir -p 'my keys'; echo plain words > '{path}'; touch a.txt"

    job = home.run(pre(origin, task("a", by_attempt(script, f"{script}; rm .gitattributes"))))

    assert "plain words" not in origin.git("log", "--all", "--patch", "--text")
    assert job["left_out"] == [path] and "filter" in told(home)[path]


def test_a_file_that_is_not_in_its_declared_encoding_is_left_out(home, origin):
    origin.commit({".gitattributes": "*.rc working-tree-encoding=UTF-16\n"})

    job = home.run(pre(origin, task("a", "echo odd > menu.rc; touch a.txt")))

    assert "working-tree-encoding" in told(home)["menu.rc"]
    assert "menu.rc" not in origin.files(job["branch"])


@pytest.mark.parametrize("script", ["truncate -s 30 .git/index", "git update-index --index-version 4"])
def test_an_index_that_cannot_be_read_is_named_and_the_files_still_land(home, origin, script):
    job = home.run(pre(origin, task("a", by_attempt(f"echo a > a.txt; {script}", "true"))))

    assert list(told(home)) == [".git/index"]
    assert origin.files(job["branch"]) == {"README.md", "a.txt"}
