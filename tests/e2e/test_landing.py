"""What lands is what the agent meant, as git would store it."""

import pytest

from harness import engine
from harness.model_server import Reply, bash
from harness.specs import by_attempt, gate, pre, task

# A copy of the index keeps the question from changing the answer.
ASK_GIT = ("cp .git/index /tmp/index; export GIT_INDEX_FILE=/tmp/index; git add --all; "
           "git ls-tree -r $(git write-tree)")
STASH = "echo x >> README.md; git stash; git stash pop"


def finish():
    return Reply(calls=[("finish", {"status": "done", "summary": "Finished"})])


def lands_as_in_git(home, origin, script):
    """Checks the branch against what the sandbox's own git would commit, and gives the branch."""
    job = home.run(pre(origin, task("a", f"(\n{script}\n) >&2\n{ASK_GIT}")))
    assert (job["left_out"], len(home.runs("a"))) == ([], 1)
    expected = (home.runs("a")[0] / "stdout.log").read_text()
    assert set(origin.git("ls-tree", "-r", job["branch"]).splitlines()) == set(expected.splitlines())
    return job["branch"]


def changed(origin, job):
    return set(origin.git("diff", "--name-only", "main", job["branch"]).split())


@pytest.mark.parametrize("first, last", [("", ""), (STASH, "git commit -m Work")], ids=["plain", "stashed"])
def test_what_the_agent_did_to_the_index_lands(home, origin, first, last):
    origin.commit({"old.log": "log\n", "kept.log": "log\n", "run.sh": "true\n", "local.ini": "a\n",
                   "sparse.txt": "a\n", "name.txt": "a\n"})
    origin.commit({".gitignore": "*.log\nbuild/\n"})

    branch = lands_as_in_git(home, origin, f"""
        {first}
        mkdir -p build/deep; echo a | tee build/deep/wanted build/deep/unwanted 'né w.log' other.log
        git add --force build/deep/wanted 'né w.log'; echo later >> build/deep/wanted
        git rm --cached old.log; echo more >> kept.log
        git update-index --chmod=+x run.sh; chmod +x run.sh
        git update-index --assume-unchanged local.ini; echo mine >> local.ini
        git update-index --skip-worktree sparse.txt; rm sparse.txt
        git mv name.txt Name.txt; ln -s Name.txt link; touch empty
        mkdir -p .git/info; echo scratch.txt >> .git/info/exclude; echo a > scratch.txt
        {last}""")

    assert "build/deep/wanted" in origin.files(branch)


@pytest.mark.parametrize("first", ["true", STASH], ids=["plain", "stashed"])
def test_a_change_to_the_index_alone_lands(home, origin, first):
    origin.commit({"run.sh": "true\n", "notes.txt": "a\n"})

    job = home.run(pre(origin, task("a", f"""
        {first}; git rm --cached notes.txt; git update-index --chmod=+x run.sh; git commit -m Work""")))

    assert origin.files(job["branch"]) == {"README.md", "run.sh"}
    assert origin.git("ls-tree", job["branch"], "run.sh").startswith("100755")


@pytest.mark.parametrize("script", ["rm -rf .git; git init", "git reset HEAD~",
                                    "git checkout --orphan new; git rm -r --cached ."])
def test_losing_the_index_deletes_no_file(home, origin, script):
    origin.commit({"second.txt": "a\n"})

    job = home.run(pre(origin, task("a", f"{script}; echo a > a.txt")))

    assert changed(origin, job) == {"a.txt"}


def test_the_settings_and_hooks_in_the_agents_git_folder_count_for_nothing(home, origin, tmp_path):
    job = home.run(pre(origin, task("a", f"""
        printf 'one\\r\\n' > a.txt; mkdir -p .git/hooks .git/info
        echo '* filter=upper text' > .git/info/attributes
        git config filter.upper.clean 'tr a-z A-Z'; git config core.autocrlf true
        git config core.fsmonitor 'touch {tmp_path}/ran'
        printf '#!/bin/sh\\ntouch {tmp_path}/ran\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/*""")))

    assert origin.git("cat-file", "-s", f"{job['branch']}:a.txt") == "5\n"
    assert origin.read(job["branch"], "a.txt") == "one\n" and not (tmp_path / "ran").exists()


def test_line_endings_are_stored_as_git_stores_them(home, origin):
    origin.commit({"legacy.txt": b"a\r\n", "renormalized.txt": b"a\r\n", "untouched.txt": b"a\r\n"})
    origin.commit({".gitattributes": "*.bat text eol=crlf\n*.raw -text\n*.txt text=auto\n*.old crlf\n",
                   "old.bat": b"a\r\n", "same.bat": b"a\r\n"})

    branch = lands_as_in_git(home, origin, r"""
        test "$(cat old.bat)" = "$(printf 'a\r')"; touch same.bat
        mkdir sub; echo '*.md text' > sub/.gitattributes
        printf 'b\r\n' | tee -a old.bat new.bat a.raw new.txt legacy.txt a.old a.md sub/a.md
        printf 'a\r\n\0' > binary.txt; printf 'a\r\nb\n' > mixed.txt; printf 'a\rb\r\n' > lone.txt
        git add --renormalize renormalized.txt""")

    assert origin.git("cat-file", "-s", f"{branch}:old.bat") == "4\n"


def test_encodings_are_stored_as_git_stores_them(home, origin):
    encodings = {"wide": "UTF-16", "marked": "UTF-16LE-BOM", "big": "UTF-16BE", "latin": "ISO-8859-1",
                 "windows": "CP1252", "japanese": "SHIFT-JIS"}
    codecs = encodings | {"marked": "UTF-16"}
    attributes = "".join(f"*.{name} text eol=crlf working-tree-encoding={encoding}\n"
                         for name, encoding in encodings.items())
    origin.commit({".gitattributes": attributes}
                  | {f"old.{name}": "§\r\n".encode(codec) for name, codec in codecs.items()})

    branch = lands_as_in_git(home, origin, """
        for old in old.*; do
            cp $old new.${old#*.}; rm $old; git checkout $old; cmp $old new.${old#*.}
        done""")

    assert {origin.read(branch, f"new.{name}") for name in encodings} == {"§\n"}


def test_every_ident_is_expanded_and_stored_bare(home, origin):
    origin.commit({".gitattributes": "*.c ident\n", "old.c": "$Id$\n$Id$\n"})
    blob = origin.tip("main:old.c")

    job = home.run(pre(origin, task("a", """
        cp old.c seen.txt; echo more >> old.c; printf '$Id: 1 $\\n$Id: 2 $\\n' > new.c""")))

    assert [origin.read(job["branch"], name) for name in ("seen.txt", "old.c", "new.c")] == [
        f"$Id: {blob} $\n" * 2, "$Id$\n$Id$\nmore\n", "$Id$\n$Id$\n"]


def test_nothing_that_setup_did_lands_though_the_agent_commits_all(home, origin):
    origin.commit({"gone.txt": "a\n", "run.sh": "true\n", "old.txt": "a\n"})
    setup = ("rm gone.txt; chmod +x run.sh; mv old.txt moved.txt; ln -s README.md link; "
             "mkdir made; touch made/empty; echo local >> README.md")

    job = home.run(pre(origin, task("a", "echo a > made/a.txt; git add -A; git commit -m All"), setup=setup))

    assert (changed(origin, job), job["left_out"]) == ({"made/a.txt"}, [])


def test_what_setup_wrote_does_not_land_after_a_stash(home, origin):
    job = home.run(pre(origin, task("a", "echo a > a.txt; git stash --include-untracked; git stash pop"),
                       setup="echo local >> README.md; echo local > made.ini"))

    assert changed(origin, job) == {"a.txt"}


def test_the_log_of_a_server_that_setup_started_does_not_land(home, origin):
    def wait_for(name):
        return f"until [ -e /tmp/{name} ]; do sleep 0.05; done"

    job = home.run(pre(origin, task("a", f"touch a.txt /tmp/asked; {wait_for('served')}"),
                       setup=f"{{ {wait_for('asked')}; echo served; touch /tmp/served; }} > server.log &"))

    assert changed(origin, job) == {"a.txt"}


def test_naming_a_folder_of_sources_as_an_artifact_lets_in_nothing_of_setups(home, origin):
    origin.commit({"src/old.py": "a\n"})

    job = home.run(pre(origin, task("a", "touch src/new.py", artifacts=["src/"]),
                       setup="echo local | tee -a src/old.py src/version.py"))

    assert changed(origin, job) == {"src/new.py"}


@pytest.mark.docker
def test_what_setup_wrote_does_not_land_after_a_kill_in_the_middle_of_it(home, origin):
    setup = f"echo a > half.ini; echo a >> README.md; [ \"$LOOPS_ATTEMPT\" != 1 ] || {gate('setup')}"
    job = home.begin(pre(origin, task("a"), setup=setup))
    home.reach("setup")

    engine.remove(*home.containers())

    assert changed(origin, home.wait(job)) == {"a.txt"}


@pytest.mark.parametrize("killed", [False, pytest.param(True, marks=pytest.mark.docker)])
def test_the_agents_files_land_as_they_were_before_its_own_verify(home, origin, model, killed):
    model.script(bash("echo mine | tee a.txt b.txt; echo mine >> README.md"))
    model.otherwise = lambda request: finish()
    verify = "echo checked | tee -a a.txt README.md report.xml; rm -f b.txt"
    if killed:
        verify += f"; [ ! -e /task/prompt.md ] || [ $LOOPS_ATTEMPT != 1 ] || {gate('verify')}"
    job = home.begin(pre(origin, task("a", assignee="backend"), verify=verify))
    if killed:
        home.reach("verify")
        engine.remove(*home.containers())

    job = home.wait(job)

    assert {name: origin.read(job["branch"], name) for name in changed(origin, job)} == {
        "a.txt": "mine\n", "b.txt": "mine\n", "README.md": "# Example\nmine\n"}


def test_a_verify_that_failed_first_leaves_nothing_behind(home, origin, model):
    model.script(bash("touch wrong"), finish(), bash("mv wrong right"), finish())

    job = home.run(pre(origin, task("a", assignee="backend"),
                       verify="date >> runs.log; if [ -e wrong ]; then date > failure.png; false; fi"))

    assert changed(origin, job) == {"right"}


def test_its_own_verify_does_not_change_a_file_that_the_agent_added_by_force(home, origin, model):
    origin.commit({".gitignore": "*.lock\n"})
    model.script(bash("echo mine > a.lock; git add --force a.lock"), finish())

    job = home.run(pre(origin, task("a", assignee="backend"), verify="echo checked >> a.lock"))

    assert origin.read(job["branch"], "a.lock") == "mine\n"


def test_a_file_that_a_power_cut_emptied_does_not_land(home, origin):
    origin.commit({"untouched.txt": "a\n", "cleared.txt": "a\n", ".gitignore": "*.log\n"})
    first = f"echo a | tee -a README.md new.txt a.log; touch meant; : > cleared.txt; {gate('work')}"
    job = home.begin(pre(origin, task("a", by_attempt(first, "true"))))
    [folder] = home.reach("work")
    home.kill()
    home.release("work")
    home.wait_until((folder / "run/exit.json").exists, "the sandbox has ended")
    for name in ("README.md", "new.txt", "untouched.txt", ".gitignore"):
        (folder / "workspace" / name).write_text("")

    home.start()

    job = home.wait(job)
    assert changed(origin, job) == {"meant", "cleared.txt"}
    assert {entry["path"] for entry in home.contexts("a")[1]["left_out"]} >= {"README.md", "new.txt"}
