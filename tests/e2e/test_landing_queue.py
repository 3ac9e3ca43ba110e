"""Several landings of one job are verified at once."""

from harness.specs import by_attempt, gate, pre, task

VERIFY = f"if ls *.txt; then {gate('verify')}; fi; test ! -e bad"


def files_of(folder):
    return "".join(sorted(path.stem for path in (folder / "workspace").glob("*.txt")))


def line_up(home, origin, first):
    """Lets a, b and c finish in that order, and gives their checks once all three are running."""
    scripts = {"a": first, "b": "touch b.txt", "c": "touch c.txt"}
    tasks = [task(name, by_attempt(f"{gate(name)}; {script}", "rm bad")) for name, script in scripts.items()]
    job = home.begin(pre(origin, *tasks, verify=VERIFY))
    for count, name in enumerate(scripts, 1):
        home.release(name)
        checks = home.reach("verify", count)
    return job, {files_of(folder): folder for folder in checks}


def let_pass(folder):
    (folder / "task/go-verify").touch()


def test_each_commit_lands_as_it_was_verified_and_in_order_through_a_kill(home, origin):
    job, checks = line_up(home, origin, "touch a.txt")
    assert set(checks) == {"a", "ab", "abc"}

    let_pass(checks["abc"])
    let_pass(checks["ab"])
    home.wait_until(lambda: home.runs("b", "verify") and home.runs("c", "verify"), "both have passed")
    home.kill()
    home.start()
    assert set(home.states().values()) == {"running"}
    let_pass(checks["a"])

    branch = home.wait(job)["branch"]
    for back, names in enumerate(["abc", "ab", "a"]):
        assert {name[0] for name in origin.files(f"{branch}~{back}") if name.endswith(".txt")} == set(names)
    assert [len(home.runs(name, "verify")) for name in "abc"] == [1, 1, 1]


def test_a_queued_pass_does_not_outlive_its_command(home, origin):
    home.configure(max_strikes=1, repos={origin.url: {"verify": VERIFY}})
    job = home.begin(pre(origin, task("a"), task("b", f"{gate('b')}; touch b.txt")))
    [first] = home.reach("verify")
    home.release("b")
    let_pass(next(folder for folder in home.reach("verify", 2) if folder != first))
    home.wait_until(lambda: home.runs("b", "verify"), "b has passed")
    home.stop()
    home.configure(repos={origin.url: {"verify": "test ! -e b.txt"}})
    home.start()
    let_pass(first)

    home.wait(job, "blocked")
    assert home.states() == {"a": "done", "b": "gave_up"}


def test_those_behind_a_failure_are_built_again_at_no_strike(home, origin):
    home.configure(verify_reruns=0, max_strikes=1)
    job, checks = line_up(home, origin, "touch a.txt bad")

    let_pass(checks["a"])
    home.wait_for_state("a", "gave_up")
    home.wait_until(lambda: not any(folder.exists() for folder in checks.values()), "the others are stopped")
    home.release("verify", 2)

    files = origin.files(home.wait(job, "blocked")["branch"])
    assert {"b.txt", "c.txt"} <= set(files) and not {"a.txt", "bad"} & set(files)
    assert [len(home.runs(name)) for name in "bc"] == [1, 1]


def test_a_failure_on_top_of_work_that_does_not_land_is_not_held_against_a_task(home, origin):
    home.configure(verify_reruns=0, max_strikes=1)
    job, checks = line_up(home, origin, "touch a.txt bad")

    let_pass(checks["abc"])
    home.wait_until(lambda: not checks["abc"].exists(), "the last has failed")
    let_pass(checks["a"])
    home.wait_until(lambda: not any(folder.exists() for folder in checks.values()), "the others have ended")
    home.release("verify", 2)

    home.wait(job, "blocked")
    assert [run["outcome"] for run in home.task("c")["attempts"]] == ["done", "cancelled", "done"]
