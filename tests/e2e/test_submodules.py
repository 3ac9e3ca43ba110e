"""Submodules in real sandboxes: whose credentials they get, and what a warm start makes of them."""

import tempfile
from pathlib import Path

import pytest

from harness.git_host import GitHost
from harness.origin import Origin, git
from harness.specs import by_attempt, pre, task


def link(repository, path, url, commit, branch="main", **more):
    with tempfile.TemporaryDirectory() as work:
        git(work, "clone", "--branch", branch, repository.path, ".")
        for key, value in ({"path": path, "url": url} | more).items():
            git(work, "config", "-f", ".gitmodules", f"submodule.{path}.{key}", value)
        git(work, "update-index", "--add", ".gitmodules", "--cacheinfo", f"160000,{commit},{path}")
        git(work, "commit", "--message", "Link")
        git(work, "push")


def declare(path, url, commit):
    """Shell that adds a submodule without fetching it."""
    return (f"printf '[submodule \"{path}\"]\\npath = {path}\\nurl = {url}\\n' >> .gitmodules; "
            f"git update-index --add --cacheinfo 160000,{commit},{path}")


@pytest.fixture
def lib(origin):
    made = Origin(origin.path.parent / "lib.git", {"a.in": "1\n", "b.in": "b\n", ".gitignore": "*.o\n"})
    link(origin, "lib", "../lib.git", made.tip("main"))
    return made


@pytest.fixture
def host(home, origin):
    with GitHost(origin.path.parent) as server:
        server.entrust(home, origin)
        yield server


def test_a_bump_is_rebuilt_from_a_warm_start_and_an_edit_goes_back(home, origin, lib):
    origin.commit({"Makefile": "all: lib/a.o lib/b.o\n%.o: %.in\n\t@cp $< $@; echo built $*\n"})
    lib.commit({"a.in": "2\n"})
    script = by_attempt("make -s; git status --short; git -C lib checkout -q main; echo x > lib/b.in", "true")

    job = home.run(pre(origin, task("a", script), verify="make -s; cmp lib/a.in lib/a.o", checks="off"))

    assert (home.runs("a")[0] / "stdout.log").read_text() == ""
    assert (home.runs("a", "verify")[0] / "stdout.log").read_text() == "built lib/a\n"
    assert "lib/b.in" in home.contexts("a")[1]["left_out"][0]["reason"] and job["left_out"] == ["lib/"]
    assert origin.tip(f"{job['branch']}:lib") == lib.tip("main")
    checkout = home.results(job["id"]) / "workspace"
    assert (checkout / "lib/a.in").read_text() == "2\n" and git(checkout, "status", "--short") == ""


def test_a_token_goes_only_to_its_own_host_and_only_for_what_people_wrote(home, origin, lib, host):
    private = Origin(origin.path.parent / "private.git", {"secret": "x"})
    public = Origin(origin.path.parent / "public.git", {"open": "x"})
    with GitHost(origin.path.parent, token=None) as other, GitHost(origin.path.parent) as unlisted:
        link(origin, "far", f"{other.url}/lib.git", lib.tip("main"))
        script = "; ".join([declare("private", "../private.git", private.tip("main")),
                            declare("public", f"{other.url}/public.git", public.tip("main")),
                            declare("unlisted", f"{unlisted.url}/private.git", private.tip("main"))])

        job = home.run(pre(None, task("a", by_attempt(script, "test -e public/open")), repo=host.repo,
                           allow=[host.host, other.host], verify="test -e lib/a.in -a -e far/a.in"))

        assert other.logins() == set() and unlisted.requests == []
    assert not any(request.headers["Authorization"] for request in host.requests if "private" in request.path)
    assert sorted(job["left_out"]) == ["private", "unlisted"]
    assert origin.tip(f"{job['branch']}:public") == public.tip("main")


def test_a_url_that_a_person_pushes_is_trusted_and_an_agents_is_left_out(home, origin, lib, host):
    Origin(origin.path.parent / "private.git", {"secret": "x"})
    theirs = Origin(origin.path.parent / "theirs.git", {"file": "x"})
    rewrite = "git config -f .gitmodules submodule.lib.url ../private.git; touch a"
    job = home.run(pre(None, task("a", rewrite), repo=host.repo))
    assert sorted(job["left_out"]) == [".gitmodules", "lib"]
    assert origin.read(job["branch"], ".gitmodules") == origin.read("main", ".gitmodules")
    link(origin, "theirs", "../theirs.git", theirs.tip("main"), job["branch"])

    home.loops("comment", job["id"], "test -e theirs/file && touch b", "--reopen")

    home.wait(job["id"])
    assert "b" in origin.files(job["branch"])
    assert not any("private" in request.path for request in host.requests)


def test_a_part_that_people_keep_out_stays_out(home, origin, host):
    private = Origin(origin.path.parent / "private.git", {"secret": "x"})
    link(origin, "ee", "../private.git", private.tip("main"), update="none")

    job = home.run(pre(None, task("a", "git config -f .gitmodules --unset submodule.ee.update; touch a"),
                       task("b", "test ! -e ee/secret && touch b", after=["a"]), repo=host.repo))

    assert "update = none" in origin.read(job["branch"], ".gitmodules")
    assert not any("private" in request.path for request in host.requests)


def test_an_earlier_jobs_branch_as_the_base_earns_no_trust(home, origin, lib, host):
    Origin(origin.path.parent / "private.git", {"secret": "x"})
    git(origin.path, "branch", "job/earlier", "main")
    link(origin, "lib", "../private.git", lib.tip("main"), "job/earlier")

    home.run(pre(None, task("a", "cp lib/a.in a"), repo=host.repo, base_branch="job/earlier"))

    assert not any("private" in request.path for request in host.requests)


def test_a_repository_of_another_owner_gets_the_token_only_once_it_is_listed(home, origin, host):
    (origin.path.parent / "you").mkdir()
    private = Origin(origin.path.parent / "you/private.git", {"secret": "x"})
    link(origin, "lib", "../you/private.git", private.tip("main"))

    job = home.run(pre(None, task("a", "cp lib/secret a"), repo=host.repo), "blocked")

    assert "git_dependencies" in job["reason"]
    assert not any(request.headers["Authorization"] for request in host.requests if "private" in request.path)
    home.configure(repos={host.repo: {"git_dependencies": [f"{host.url}/you/private.git"]}})
    home.loops("retry", job["id"])
    home.wait(job["id"])


def test_a_repository_from_elsewhere_cannot_name_a_local_path(home, origin, lib, host):
    link(origin, "lib", lib.url, lib.tip("main"))

    job = home.run(pre(None, task("a"), repo=host.repo), "blocked")

    assert "the submodule lib" in job["reason"] and "path on this machine" in job["reason"]


@pytest.mark.docker
def test_a_service_mounts_links_lfs_files_and_submodules_as_a_checkout_has_them(home, origin, lib, host):
    origin.commit({".gitattributes": "*.dump filter=lfs -text\n", "seed.dump": host.add_object(b"rows\n"),
                   "compose.yaml": """services:
      db: {image: agent-loops/base, command: python3 -m http.server -d /s 8000, ports: ["8000"],
           volumes: ["./linked:/s/seed", "./lib:/s/lib"]}"""})
    with tempfile.TemporaryDirectory() as work:
        git(work, "clone", origin.path, ".")
        Path(work, "linked").symlink_to("seed.dump")
        git(work, "add", "linked")
        git(work, "commit", "--message", "Link")
        git(work, "push")
    script = "curl -fsS http://db:8000/seed http://db:8000/lib/a.in > seen.txt"

    job = home.run(pre(None, task("a", script), repo=host.repo, services="compose.yaml"))

    assert origin.read(job["branch"], "seen.txt") == "rows\n1\n"
