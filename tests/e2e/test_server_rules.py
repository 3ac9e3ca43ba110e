"""Servers that want a sign-off or a signature, and private repositories that a project depends on."""

import subprocess

import pytest

from harness.forge import TOKEN, Forge
from harness.origin import Origin
from harness.public_host import PublicHost
from harness.specs import pre, task

EACH_NEW_COMMIT = ("while read old new ref; do for commit in $(git rev-list $new --not --all); do "
                   "{} || exit 1; done; done")


def test_each_commit_is_signed_off_among_its_trailers(home, tmp_path):
    origin = Origin(tmp_path / "empty.git", {})
    trailer = "git log -1 --format='%(trailers:key=Signed-off-by,valueonly)' $commit"
    origin.hook("pre-receive", EACH_NEW_COMMIT.format(f"{trailer} | grep -qx 'Bot <bot@example.com>'"))
    home.configure(git={"author": "Bot <bot@example.com>", "sign_off": True})

    job = home.run(pre(origin, task("a")))

    assert origin.git("log", "-1", "--format=%(trailers:key=Loops-Job,valueonly)", job["branch"]).split() == [
        job["id"]]


def test_commits_are_signed_with_an_ssh_key(home, origin, tmp_path):
    key = home.root / "config/signing"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (tmp_path / "signers").write_text("* " + key.with_suffix(".pub").read_text())
    origin.git("config", "gpg.ssh.allowedSignersFile", tmp_path / "signers")
    origin.hook("pre-receive", EACH_NEW_COMMIT.format("git verify-commit $commit"))
    home.configure(git={"signing_key": "config/signing"})

    job = home.run(pre(origin, task("a"), task("b"), verify="true"))

    assert origin.git("log", "--format=%G?", f"main..{job['branch']}").split() == ["G", "G"]


def test_commits_are_signed_with_an_openpgp_key(home, origin, tmp_path_factory):
    home.environment["GNUPGHOME"] = str(tmp_path_factory.mktemp("g"))

    def run(*words):
        return subprocess.run(words, env=home.environment, check=True, capture_output=True, text=True).stdout

    run("gpg", "--batch", "--passphrase", "", "--quick-generate-key", "bot@example.com", "ed25519", "sign")
    try:
        home.configure(git={"signing_key": "bot@example.com", "signing_format": "openpgp"})
        job = home.run(pre(origin, task("a")))
        assert run("git", "-C", origin.path, "log", "-1", "--format=%G?", job["branch"]) == "G\n"
    finally:
        run("gpgconf", "--kill", "all")


def test_a_key_that_cannot_sign_stops_the_job_before_any_agent_runs(home, origin):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "locked up", "-f", home.root / "key"],
                   check=True)
    home.configure(git={"signing_key": "key"})

    job = home.run(pre(origin, task("a")), "blocked")

    assert "git.signing_key" in job["reason"] and "passphrase" in job["reason"] and not home.runs("a")


@pytest.fixture
def private(home, origin, tmp_path):
    with Forge("gitea", Origin(tmp_path / "library.git", {"library.txt": "first\n"})) as forge:
        home.configure(forges={forge.host: {"kind": "gitea"}},
                       repos={origin.url: {"git_dependencies": [forge.repo]}})
        yield forge


def test_a_listed_dependency_is_fetched_with_the_token_kept_outside(home, origin, private):
    home.keep_secrets(GITEA_TOKEN=TOKEN)
    private.origin.git("tag", "v1", "main")
    private.origin.commit({"library.txt": "second\n"})
    clones = [f"clone {private.repo}", f"clone --depth 1 --branch v1 git@{private.host}:team/shelf.git",
              f"-c protocol.version=0 clone https://{private.host}/team/shelf"]
    script = "".join(f"git {words} /tmp/{n}; cat /tmp/{n}/library.txt >> a.txt\n"
                     for n, words in enumerate(clones))
    script += f"""
        if git -C /tmp/0 push origin HEAD:refs/heads/copy; then echo pushed >> a.txt; fi
        if git ls-remote {private.url}/team/shelf-other; then echo other >> a.txt; fi
        env | cat - ~/.gitconfig /tmp/0/.git/config | tr a-z A-Z > seen.txt"""

    job = home.run(pre(origin, task("a", script), verify=f"git ls-remote --exit-code {private.repo} main"))

    assert origin.read(job["branch"], "a.txt").split() == ["second", "first", "second"]
    assert TOKEN.upper() not in origin.read(job["branch"], "seen.txt")
    assert private.origin.branches() == ["main"]


def test_a_dependency_is_only_for_the_repository_that_lists_it(home, origin, private, tmp_path):
    home.keep_secrets(GITEA_TOKEN=TOKEN)
    ask = ("curl -s -o /dev/null -w '%{http_code}' > a.txt "
           f"$HTTP_PROXY/git/{private.host}/team/shelf.git/info/refs?service=git-upload-pack")
    other = Origin(tmp_path / "other.git", {"README.md": ""})

    answers = [each.read(home.run(pre(each, task(each.path.stem, ask)))["branch"], "a.txt")
               for each in (origin, other)]

    assert answers == ["200", "403"]


def test_a_dependency_that_cannot_be_fetched_stops_the_job_with_the_cure(home, origin, private):
    job = home.run(pre(origin, task("a")), "blocked")

    assert private.repo in job["reason"] and "GITEA_TOKEN" in job["reason"] and not home.runs("a")


def test_a_repository_whose_name_begins_alike_is_still_reached(home, origin, tmp_path):
    with PublicHost(Origin(tmp_path / "library.git", {"library.txt": ""})) as host:
        home.configure(repos={origin.url: {"git_dependencies": [f"{host.url}/team/shelf.git"]}})
        status = "curl -s -o /dev/null -w '%{http_code} %{redirect_url}' > a.txt"
        path = "/team/shelf-two/info/refs?service=git-upload-pack"

        job = home.run(pre(origin, task("a", f"{status} $HTTP_PROXY/git/{host.host}{path}")))

        assert origin.read(job["branch"], "a.txt") == f"302 {host.url}{path}"
