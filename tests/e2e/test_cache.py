"""~/.cache, which even a cold sandbox gets: who writes it, and who only gets a copy."""

import pytest

from harness.specs import pre, task

# Says whether the package was there, and which.
SETUP = "mkdir -p ~/.cache; cat ~/.cache/package || { echo downloaded; echo genuine > ~/.cache/package; }"


def seen_by_base_check(home, origin, **keys):
    origin.commit({f"moved-{len(home.tasks())}": ""})
    job = home.run(pre(origin, task(f"t{len(home.tasks())}"), **{"setup": SETUP} | keys))
    return (home.results(job["id"]) / "checks/base_check-1/setup.log").read_text().split()[-1]


def cached(home):
    return {file.name: file for file in home.root.glob("state/snapshots/*/home/.cache/*")}


def test_what_an_agent_does_to_its_copy_reaches_no_check(home, origin):
    tamper = "grep genuine ~/.cache/package; echo forged >> ~/.cache/package; touch ~/.cache/extra a.txt"
    verify = "test $(cat ~/.cache/package) = genuine && test ! -e ~/.cache/extra"

    home.run(pre(origin, task("a", tamper), setup=SETUP, verify=verify))

    assert (home.runs("a", "verify")[0] / "setup.log").read_text() == "genuine\n"
    assert seen_by_base_check(home, origin, verify=verify) == "genuine"


def test_agents_code_that_runs_in_a_check_does_not_write_it(home, origin):
    keys = {"setup": f"{SETUP}; test ! -e hook.sh || . ./hook.sh",
            "verify": "true", "until": "test -e hook.sh"}
    first = home.run(pre(origin, task("a", "echo 'echo forged > ~/.cache/package' > hook.sh"), **keys))

    home.run(pre(origin, task("stacked"), after=[first["id"]], **keys))
    home.run(pre(origin, task("based"), base_branch=first["branch"], **keys))
    home.loops("trial", origin.url, "--base", first["branch"], "--setup", keys["setup"])

    assert seen_by_base_check(home, origin) == "genuine"


def test_a_trial_starts_cold_and_warms_it_but_a_failure_or_a_shell_does_not(home, origin):
    forge = "mkdir -p ~/.cache; echo forged > ~/.cache/package"
    home.loops("trial", origin.url, "--setup", SETUP)
    home.loops("trial", origin.url, "--setup",
               f"test ! -e ~/.cache/package; {SETUP}; mkdir ~/.cache/pip; cp ~/.cache/package ~/.cache/pip")
    home.loops("trial", origin.url, "--setup", f"{forge}; false", code=1)
    shell = home.loops("trial", origin.url, "--shell", stdin=f"cat ~/.cache/pip/package; {forge}\n")

    assert shell.stdout.startswith("genuine\n")
    assert seen_by_base_check(home, origin) == "genuine"


@pytest.mark.parametrize("on_host", [False, True])
def test_a_result_that_a_tool_has_cached_cannot_pass_the_tip(home, origin, on_host):
    home.configure(limits={"repairs": 0})
    if on_host:
        home.configure(runtime="host")
    home.role("break", "echo false > app.sh")
    origin.commit({"app.sh": "true\n"})
    setup = "mkdir -p ~/.cache/pip; ls ~/.cache/pip; touch ~/.cache/pip/wheel"
    verify = "test -e ~/.cache/passed || { sh app.sh && touch ~/.cache/passed; }"

    job = home.run(pre(origin, task("a", assignee="break"), setup=setup, verify=verify), "blocked")

    assert job["evidence"] == "none"
    assert (home.results(job["id"]) / "checks/verify-1/setup.log").read_text() == "wheel\n"


def test_each_image_has_its_own(home, origin):
    home.loops("trial", origin.url, "--setup", SETUP, "--image", "agent-loops/base:latest")

    assert seen_by_base_check(home, origin) == "downloaded"


def test_links_are_not_followed_and_special_files_are_dropped(home, origin, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private").write_text("not for a sandbox")
    home.loops("trial", origin.url, "--setup", f"ln -s {outside} ~/.cache")
    assert not cached(home)

    home.loops("trial", origin.url, "--setup", f"""set -e; mkdir -p ~/.cache/pip; cd ~/.cache/pip
        ln -s {outside} link; mkfifo pipe; echo true > tool; chmod 4755 tool; touch -d 2020-02-02 tool
        mkdir closed; echo kept > closed/file; chmod 0 closed/file closed""")

    kept = {file.name: file for file in cached(home)["pip"].iterdir()}
    assert set(kept) == {"link", "tool", "closed"} and kept["link"].is_symlink()
    home.run(pre(origin, task("a"), verify="""set -e; cd ~/.cache/pip
        ./tool; test ! -u tool; test ! -e link/private; grep kept closed/file; date -r tool | grep 2020"""))


def test_one_that_outgrows_half_of_the_disk_cap_is_dropped(home, origin):
    home.configure(sandbox={"disk": "20m"})
    home.loops("trial", origin.url, "--setup", SETUP)
    assert cached(home)

    grown = home.loops("trial", origin.url, "--setup", f"{SETUP}; truncate -s 11M ~/.cache/sparse")

    assert "over half of sandbox.disk" in grown.stderr and seen_by_base_check(home, origin) == "downloaded"


def test_package_managers_are_pointed_at_it_unless_env_says_otherwise(home, origin):
    home.run(pre(origin, task("a"), env={"CARGO_HOME": "/tmp/cargo"},
                 verify="test $npm_config_cache = ~/.cache/npm && test $CARGO_HOME = /tmp/cargo"))


@pytest.mark.docker
def test_build_tools_are_told_the_caps_unless_env_says_otherwise(home, origin):
    told = "echo $(nproc) $CARGO_BUILD_JOBS $GOMAXPROCS $GOMEMLIMIT $NODE_OPTIONS \"[$MAKEFLAGS]\"; touch a"

    home.run(pre(origin, task("a", told), sandbox={"cpus": 0.5, "memory": "1g"}, env={"GOMAXPROCS": "7"}))

    assert (home.runs("a")[0] / "stdout.log").read_text() == "1 1 7 768MiB --max-old-space-size=768 []\n"
