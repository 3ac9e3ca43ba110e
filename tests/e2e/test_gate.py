"""`setup`, `verify` and `until`: done means merged and verified."""

import pytest

from harness.model_server import say
from harness.specs import auto, by_attempt, gate, pre, task


def test_a_base_that_fails_blocks_the_job_before_anything_is_spent(home, origin, model):
    job = home.run(auto(origin, verify="echo compiler not $(echo found); false"), "blocked")

    assert "compiler not found" in home.loops("show", job["id"]).stdout
    assert (model.requests, home.tasks()) == ([], [])


def test_commands_in_the_settings_apply_and_a_mended_one_frees_the_job(home, origin):
    home.configure(repos={origin.url: {"setup": "exit 4", "verify": "true"}})
    job = home.run(pre(origin, task("a")), "blocked")
    assert "setup" in job["reason"] and home.runs("a") == []

    home.configure(repos={origin.url: {"setup": "true"}})
    home.loops("retry", job["id"])

    home.wait(job["id"])
    assert len(home.runs("a", "verify")) == 1


@pytest.mark.contract
def test_what_setup_exports_lasts_and_what_it_writes_stays_out_of_commits(home, origin):
    job = home.run(pre(origin, task("a", 'echo "$FLAVOUR" | cat - generated.txt > a.txt'),
                       setup="export FLAVOUR=mint; echo made > generated.txt; echo touched >> README.md",
                       verify='test "$FLAVOUR" = mint && test -e generated.txt'))

    assert origin.read(job["branch"], "a.txt") == "mint\nmade\n"
    assert origin.git("diff", "--name-only", "main", job["branch"]).split() == ["a.txt"]


def test_what_setup_writes_is_not_the_agents_change(home, origin):
    home.configure(max_strikes=1)

    home.run(pre(origin, task("a", "true"), setup="touch generated.txt"), "blocked")

    assert "changed nothing" in home.task("a")["reason"]


def test_two_changes_that_pass_alone_and_fail_together_never_both_land(home, origin):
    verify = "test ! -e cat.txt || test ! -e dog.txt"
    home.configure(max_strikes=1)
    job = home.begin(pre(origin, *(task(pet, f"touch {pet}.txt; {gate('work')}") for pet in ("cat", "dog")),
                         verify=verify))
    home.release("work", 2)

    branch = home.wait(job, "blocked")["branch"]

    assert sorted(home.states().values()) == ["done", "gave_up"]
    assert len(origin.files(branch) & {"cat.txt", "dog.txt"}) == 1


def test_a_failure_goes_to_the_next_attempt_and_every_commit_passes(home, origin):
    verify = "! grep --with-filename broken *"
    job = home.run(pre(origin, task("a", by_attempt("echo broken > a.txt", "sed -i s/broken/mended/ a.txt")),
                       task("b", "cp a.txt b.txt", after=["a"]), task("c"), verify=verify))

    [prior] = home.contexts("a")[1]["prior_attempts"]
    assert "a.txt:broken" in prior["stderr_last_lines"] and "verify" in prior["reason"]
    assert origin.read(job["branch"], "b.txt") == "mended\n"
    assert [origin.passes(commit, verify) for commit in origin.commits(job["branch"])] == [True] * 3


def test_a_dependent_waits_for_the_check(home, origin):
    job = home.begin(pre(origin, task("a"), task("b", after=["a"]),
                         verify=f"test ! -e a.txt || test -e b.txt || {gate('check')}"))
    home.reach("check")

    assert home.states() == {"a": "running", "b": "todo"}
    home.release("check")
    home.wait(job)


def test_a_check_runs_in_a_fresh_sandbox_with_no_model(home, origin, model):
    origin.commit({".gitignore": "ignored.txt\n", "ask.py": """
import os, urllib.request
urllib.request.urlopen(urllib.request.Request(
    os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages",
    b'{"model": "scripted", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}',
    {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}))
"""})
    model.otherwise = lambda request: say("Hello")

    home.run(pre(origin, task("a", "touch a.txt ignored.txt ~/left; python3 ask.py"),
                 verify="test ! -e ignored.txt && test ! -e ~/left && ! python3 ask.py"))

    assert len(model.requests) == 1


def test_a_flaky_check_is_run_again_without_the_agent(home, origin):
    home.configure(verify_reruns=1)
    verify = f"test ! -e a.txt || {{ {gate('check')}; test -e /task/luck; }}"
    job = home.begin(pre(origin, task("a"), verify=verify))

    home.release("check")
    [second] = home.reach("check")
    (second / "task/luck").touch()
    home.release("check")

    home.wait(job)
    assert (len(home.runs("a")), len(home.runs("a", "verify")), home.task("a")["strikes"]) == (1, 2, 0)


def test_three_tasks_that_finish_together_do_not_deadlock_on_slots(home, origin):
    job = home.begin(pre(origin, *(task(name, f"touch {name}.txt; {gate('work')}") for name in "abc"),
                         task("d", priority="low"), verify="true"))

    home.release("work", 3)

    assert len(origin.commits(home.wait(job)["branch"])) == 4


def test_a_goal_that_fails_gets_repair_tasks_for_the_last_maker(home, origin):
    home.role("counter", "echo one more >> count.txt")

    job = home.run(pre(origin, task("a", assignee="counter"),
                       until="echo $(wc -l < count.txt) of 3 lines; test $(wc -l < count.txt) = 3"))

    assert origin.read(job["branch"], "count.txt") == "one more\n" * 3
    assert [(card["role"], card["state"]) for card in home.tasks()] == [("counter", "done")] * 3
    assert "1 of 3 lines" in (home.runs(home.tasks()[1]["title"])[0] / "prompt.md").read_text()


def test_repairs_go_to_the_jobs_assignee_and_are_bounded(home, origin):
    home.configure(limits={"repairs": 2}, repos={origin.url: {"assignee": "mender"}})
    home.role("mender", "echo tried >> tries.txt")

    job = home.run(pre(origin, task("a"), until="false"), "blocked")

    assert "until" in job["reason"]
    assert [card["role"] for card in home.tasks()] == ["shell", "mender", "mender"]
    assert origin.read(job["branch"], "tries.txt") == "tried\n" * 2


def test_a_missing_artifact_is_a_strike(home, origin):
    script = by_attempt("touch other.txt", "touch plan.md")

    job = home.run(pre(origin, task("a", script, artifacts=["plan.md"])))

    assert "plan.md" in home.contexts("a")[1]["prior_attempts"][0]["reason"]
    assert len(origin.commits(job["branch"])) == 1


def test_huge_files_dependency_folders_and_secrets_stay_out_and_are_listed(home, origin):
    home.keep_secrets(SHELF_TOKEN="shelf-2b81c7d09e")
    home.configure(git={"max_file_size": "1m"})
    script = """
        head -c 2000000 /dev/zero > dump.bin
        mkdir -p node_modules/pad; echo code > node_modules/pad/index.js
        echo "token=$SHELF" > local.ini
        echo fine > a.txt"""

    job = home.run(pre(origin, task("a", script), env={"SHELF": "${SHELF_TOKEN}"}))

    assert origin.files(job["branch"]) == {"README.md", "a.txt"}
    card = home.loops("show", home.task("a")["id"]).stdout
    assert [path for path in ("dump.bin", "node_modules", "local.ini") if path not in card] == []
