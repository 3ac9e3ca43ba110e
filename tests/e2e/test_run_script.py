"""./run and the shipped examples, in a copy of the checkout that uses the programs already built."""

import shutil
import subprocess

import pytest

from harness import engine
from harness.home import LOOPS, PATIENCE, SOURCE
from harness.model_server import bash, finish, plan
from harness.origin import git
from harness.specs import pre, task


@pytest.fixture
def run(home):
    """Runs ./run with `home` as the checkout, and gives what it printed."""
    shutil.copy(SOURCE / "run", home.root)
    for folder in ("scripts", "examples"):
        shutil.copytree(SOURCE / folder, home.root / folder)
    for script in ("install.sh", "build.sh"):
        (home.root / "scripts" / script).write_text("#!/bin/sh\n")
    del home.settings["runtime"], home.settings["model"]
    home.configure()
    home.write("config/.env", "")

    def run(*words, code=0, **variables):
        done = subprocess.run([home.root / "run", *words], cwd=home.root.parent, timeout=PATIENCE, text=True,
                              env=home.environment | {"LOOPS_BUILD": str(LOOPS.parent)} | variables,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == code, done.stdout
        return done.stdout

    return run


def example_file(home, path):
    origin = home.root / "example-home/lengths.git"
    [branch] = git(origin, "branch", "--list", "job/*").split()
    return git(origin, "show", f"{branch}:{path}")


@pytest.mark.parametrize("runtime_used", [pytest.param("docker", marks=pytest.mark.docker), "local", "host"])
def test_with_no_key_scripts_take_the_example_to_a_branch(home, run, model, tmp_path, runtime_used):
    if runtime_used == "local" and not engine.bubblewrap_works():
        pytest.skip("bubblewrap cannot make namespaces")
    variables = {} if runtime_used == "docker" else {"DOCKER_HOST": f"unix://{tmp_path}/missing.sock"}
    if runtime_used == "host":
        home.write("bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
        variables["PATH"] = f"{home.root}/bin:{home.environment['PATH']}"

    output = run(**variables)

    assert "No provider key" in output or runtime_used == "host"
    assert ("local runtime" in output, "plain processes" in output) == (
        runtime_used == "local", runtime_used == "host")
    assert ("apt install docker.io" in output) == (runtime_used != "docker")
    assert "'nautical mile': 1852.0" in example_file(home, "lengths/table.py")
    assert "| kilometre | 1000.0 |" in example_file(home, "UNITS.md")
    assert model.requests == []


def test_with_only_an_openai_key_an_openai_model_does_the_example(home, run, model):
    program = "import sys, lengths; print(lengths.convert(float(sys.argv[1]), *sys.argv[2:]))"
    model.script(plan({"title": "Write it"}), bash(f"echo '{program}' > lengths/__main__.py"), finish())

    run(OPENAI_API_KEY=home.secrets["OPENAI_API_KEY"])

    assert example_file(home, "lengths/__main__.py").strip() == program
    assert {request.path for request in model.requests} == {"/v1/responses"}


def test_a_users_spec_runs_with_the_checkout_as_its_home(home, run, origin):
    home.write("mine.json", pre(origin, task("a")))
    settings = (home.root / "config/loops.yaml").read_text()

    run("home/mine.json")

    [job] = home.status()["jobs"]
    assert "a.txt" in origin.files(job["branch"])
    assert (home.root / "config/loops.yaml").read_text() == settings
    assert "neither a command nor a spec" in run("biuld", code=2)


def test_a_spec_that_needs_a_person_ends_with_the_way_on(home, run, origin):
    home.write("mine.json", pre(origin, task("a", "loops-guest blocked 'Which port?'")))

    output = run("home/mine.json", code=3)

    assert "loops unblock" in output and f"--home {home.root} serve" in output


def test_installing_shows_the_errors_of_apt_and_none_of_its_progress(home):
    programs = {"dpkg-query": "exit 1", "dpkg": "exit 1", "apt-cache": "", "sudo": 'exec "$@"',
                "apt-get": 'echo Unpacking; case "$*" in *install*) echo "E: No room" >&2; exit 100; esac'}
    for name, script in programs.items():
        home.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    done = subprocess.run([SOURCE / "scripts/install.sh", "run"], text=True, timeout=PATIENCE,
                          env={"PATH": f"{home.root}/bin:/usr/bin:/bin"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    assert done.returncode == 1
    assert "E: No room" in done.stdout and "Unpacking" not in done.stdout


@pytest.mark.parametrize("release, code, words", [
    ('PRETTY_NAME="Debian GNU/Linux 12"\nID=debian\nVERSION_CODENAME=bookworm', 0, ""),
    ('PRETTY_NAME="Ubuntu 24.04 LTS"\nID=ubuntu\nUBUNTU_CODENAME=noble', 0, ""),
    ('PRETTY_NAME="Ubuntu 22.04 LTS"\nID=ubuntu\nUBUNTU_CODENAME=jammy', 1, "it has CMake 3.22"),
    ('PRETTY_NAME="Mint 21"\nVERSION_CODENAME=vera\nUBUNTU_CODENAME=jammy', 1, "Mint 21 is too old"),
    ('PRETTY_NAME="Debian GNU/Linux 11"\nID=debian\nVERSION_CODENAME=bullseye', 1, "needs GCC 12"),
    ('PRETTY_NAME="Rocky Linux 9"\nID="rocky"\nID_LIKE="rhel fedora"', 0, "Rocky Linux 9 is not supported"),
], ids=["debian-12", "ubuntu-24", "ubuntu-22", "mint-21", "debian-11", "rocky-9"])
def test_a_system_that_cannot_build_is_named_with_the_way_on(tmp_path, release, code, words):
    (tmp_path / "os-release").write_text(release + "\n")

    done = subprocess.run([SOURCE / "scripts/check-system.sh", tmp_path / "os-release"],
                          capture_output=True, text=True)

    assert done.returncode == code and words in done.stderr
    assert ("docker compose up" in done.stderr) == bool(words)


def test_nothing_is_installed_on_a_system_that_fails_the_check(home, run):
    (home.root / "scripts/check-system.sh").write_text("#!/bin/sh\necho Too old; exit 1\n")
    (home.root / "scripts/install.sh").write_text("#!/bin/sh\necho Installing\n")

    assert run("package", code=1) == "Too old\n"
    assert "./run test" in run("--help")
