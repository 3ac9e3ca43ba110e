"""Git LFS against a server: where the files go, and with whose login."""

import pytest

from harness.git_host import GitHost, pointer
from harness.specs import pre, task


@pytest.fixture
def host(home, origin):
    with GitHost(origin.path.parent) as server:
        server.entrust(home, origin)
        origin.commit({".gitattributes": "*.bin filter=lfs -text\n", "a.bin": server.add_object(b"old\n")})
        yield server


def test_files_are_real_and_go_to_the_bases_server_whatever_the_agent_configures(home, origin, host):
    with GitHost(origin.path.parent, token=None) as other:
        script = ('grep -q old a.bin && touch a.bin && test -z "$(git status --short)" && '
                  f"echo new > b.bin; git config -f .lfsconfig lfs.url {other.url}/lfs")

        job = home.run(pre(None, task("a", script), repo=host.repo, verify="! grep sha256 *.bin"))

        assert other.requests == []
    assert origin.read(job["branch"], "b.bin") == pointer(b"new\n") and b"new\n" in host.objects.values()
    assert (home.results(job["id"]) / "workspace/b.bin").read_text() == "new\n"


def test_a_server_that_the_base_names_gets_the_files_but_not_the_token(home, origin, host):
    with GitHost(origin.path.parent, token=None) as other:
        origin.commit({".lfsconfig": f"[lfs]\nurl = {other.url}/lfs\n", "a.bin": other.add_object(b"far\n")})

        home.run(pre(None, task("a", "cat a.bin a.bin > b.bin"), repo=host.repo))

        assert b"far\nfar\n" in other.objects.values() and other.logins() == set()
