"""The commit that `loops --version` names, in each form that the source may come in."""

import re
import shutil
import subprocess

import pytest

from harness.home import LOOPS, SOURCE
from harness.origin import git


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "a source"
    (folder / "cmake").mkdir(parents=True)
    shutil.copy(SOURCE / ".gitattributes", folder)
    # This suite may itself have come in an archive, which has the commit filled in.
    script = (SOURCE / "cmake/commit.cmake").read_text()
    (folder / "cmake/commit.cmake").write_text(re.sub(r'"[0-9a-f]{40}"', '"$Format:%H$"', script))
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "First")
    return folder


def named(folder):
    written = folder / "commit.cpp"
    script = folder / "cmake/commit.cmake"
    subprocess.run(["cmake", f"-DSOURCE={folder}", f"-DOUTPUT={written}", "-P", script], check=True)
    return re.search(r'return "(.*)"', written.read_text())[1]


def head(source):
    return git(source, "rev-parse", "HEAD")[:12]


def test_the_program_names_its_release_and_commit():
    built = re.search(r'return "(.*)"', (LOOPS.parent / "generated/commit.cpp").read_text())[1]

    printed = subprocess.check_output([LOOPS, "--version"], text=True)

    assert re.fullmatch(rf"loops \d+\.\d+\.\d+ \(commit {built}\)\n", printed)


def test_a_checkout_names_its_head_and_says_when_the_source_differs(source):
    assert named(source) == head(source)
    written = (source / "commit.cpp").stat().st_mtime_ns
    assert named(source) == head(source) and (source / "commit.cpp").stat().st_mtime_ns == written

    with open(source / "cmake/commit.cmake", "a") as script:
        script.write("\n")
    assert named(source) == f"{head(source)}, modified"


def test_an_archive_names_its_commit(source, tmp_path):
    git(source, "archive", "--output", tmp_path / "source.tar", "HEAD")
    shutil.unpack_archive(tmp_path / "source.tar", tmp_path / "unpacked")

    assert named(tmp_path / "unpacked") == head(source)


def test_a_build_context_without_objects_names_its_commit(source):
    commit = head(source)
    shutil.rmtree(source / ".git/objects")
    (source / ".git/objects").mkdir()

    assert named(source) == commit


def test_a_plain_copy_does_not_take_the_commit_of_a_repository_around_it(source):
    shutil.copytree(source / "cmake", source / "copy/cmake")

    assert named(source / "copy") == "unknown"
