"""What `cmake --install` lays down, under a temporary prefix."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.home import LOOPS, PATIENCE, SOURCE
from harness.origin import git


def output(*command, **keys):
    done = subprocess.run(command, capture_output=True, text=True, **keys)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a prefix")
    output("cmake", "--install", LOOPS.parent, "--prefix", folder)
    return folder


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_the_installed_example_reaches_a_branch(prefix, home, tmp_path):
    bare = {"PATH": "/usr/bin:/bin", "LOOPS_RUNTIME": home.runtime}
    bare |= {name: value for name, value in home.environment.items() if name.endswith(("_HOST", "_OPTIONS"))}

    output(prefix / "share/agent-loops/try-example", "a trial", cwd=tmp_path, env=bare)

    origin = tmp_path / "a trial/lengths.git"
    [branch] = git(origin, "for-each-ref", "--format=%(refname)", "refs/heads/job").split()
    assert "foot" in git(origin, "show", f"{branch}:UNITS.md")


def test_the_example_leaves_an_existing_folder_alone(prefix, tmp_path):
    done = subprocess.run([prefix / "share/agent-loops/try-example", tmp_path], capture_output=True)

    assert done.returncode == 2 and not any(tmp_path.iterdir())


def test_without_an_engine_the_example_says_so_and_can_be_tried_again(prefix, tmp_path):
    done = subprocess.run([prefix / "share/agent-loops/try-example", tmp_path / "trial"], timeout=PATIENCE,
                          env={"PATH": "/usr/bin:/bin", "DOCKER_HOST": f"unix://{tmp_path}/missing.sock"},
                          capture_output=True, text=True)

    assert done.returncode == 1 and not any(tmp_path.iterdir())
    assert "missing.sock" in done.stderr and "LOOPS_RUNTIME=local" in done.stderr


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_dead(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return not target.exists() or (anchor != "" and anchor not in anchors(target))


def test_the_installed_manual_has_no_dead_links(prefix):
    links = [(page, link) for page in prefix.rglob("*.md")
             for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))]

    assert (prefix / "share/doc/agent-loops/README.md", "docs/first-night.md") in links
    assert [f"{page.relative_to(prefix)}: {link}" for page, link in links if is_dead(page, link)] == []


@pytest.mark.parametrize("kind", ["spec", "settings", "role"])
def test_the_schemas_are_installed(prefix, kind):
    assert (prefix / f"share/agent-loops/schemas/{kind}.json").read_text() == output(LOOPS, "schema", kind)


@needs("groff")
def test_the_manual_page_renders_with_every_command_of_the_help(prefix):
    source = gzip.decompress((prefix / "share/man/man1/loops.1.gz").read_bytes()).decode()
    page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=source)

    commands = [line.split()[0] for line in output(LOOPS, "--help").splitlines() if line.startswith("  ")]
    assert "serve" in commands and "troff:" not in page
    assert all(f"loops {name}" in page for name in commands if not name.startswith("-"))
    assert "-f, --follow" in page


@pytest.mark.parametrize("line, offers", [
    ("unb", ["unblock"]),
    ("image ''", ["build"]),
    ("image build --boo", ["--bootstrap"]),
    ("--home status unb", ["unblock"]),
    ("--home = status unb", ["unblock"]),
    ("logs abc --fo", ["--follow"]),
    ("submit ''", []),
    ("--home ''", []),
])
def test_bash_completes_commands_and_options_and_leaves_files_to_the_shell(prefix, line, offers):
    script = (f'source "$1"; COMP_WORDS=(loops {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); '
              '_loops; echo "${COMPREPLY[@]}"')
    completion = prefix / "share/bash-completion/completions/loops"

    assert output("bash", "-c", script, "-", completion).split() == offers


@needs("systemd-analyze")
def test_systemd_accepts_the_unit(prefix, tmp_path):
    unit = (prefix / "lib/systemd/system/agent-loops.service").read_text()
    copy = tmp_path / "agent-loops.service"
    copy.write_text(unit.replace("ExecStart=loops", f'ExecStart="{prefix}/bin/loops"'))

    assert "agent-loops.service" not in output("systemd-analyze", "verify", "--man=no", copy)


def test_the_images_build_context_has_all_that_is_built_in_or_installed():
    allowed = [SOURCE / line[1:] for line in (SOURCE / ".dockerignore").read_text().splitlines()
               if line.startswith("!")]
    rules = (LOOPS.parent / "cmake_install.cmake").read_text()
    needed = [Path(path) for path in re.findall(rf'"({re.escape(str(SOURCE))}/[^"]+)"', rules)]

    assert SOURCE / "config/prices.yaml" in needed
    assert [path for path in needed if not any(map(path.is_relative_to, [LOOPS.parent, *allowed]))] == []
