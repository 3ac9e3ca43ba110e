"""A push and a pull request on a real Gitea, where its program is on PATH."""

import base64
import json
import os
import shutil
import socket
import subprocess
import urllib.request
from dataclasses import dataclass

import pytest

from harness.calc import DECLARE
from harness.git_host import pointer
from harness.specs import pre, result, task

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="gitea is not on PATH")

SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
LFS_START_SERVER = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@dataclass
class Gitea:
    host: str
    token: str

    def api(self, path, document=None):
        request = urllib.request.Request(
            f"http://{self.host}/api/v1{path}", document and json.dumps(document).encode(),
            {"Authorization": f"token {self.token}", "Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def answers(self):
        try:
            return self.api("/version")
        except OSError:
            return None


@pytest.fixture
def gitea(tmp_path, home):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    folder = tmp_path / "gitea"
    folder.mkdir()
    (folder / "app.ini").write_text(SETTINGS.format(user=folder.owner(), port=port))
    program = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": folder.owner()}

    def administer(words):
        return subprocess.check_output([*program, *words.split()], env=environment, text=True)

    administer("migrate")
    administer("admin user create --username team --email team@example.com --random-password "
               "--must-change-password=false")
    token = administer("admin user generate-access-token --username team --scopes all --raw").split()[-1]
    server = subprocess.Popen([*program, "web"], env=environment)
    try:
        made = Gitea(f"127.0.0.1:{port}", token)
        home.wait_until(made.answers, "Gitea answers")
        yield made
    finally:
        server.kill()
        server.wait()


def test_a_job_on_a_private_repository_ends_as_a_pull_request(home, gitea):
    repo = gitea.api("/user/repos", {"name": "shelf", "private": True, "auto_init": True})
    home.configure(forges={gitea.host: {"kind": "gitea"}})
    home.keep_secrets(GITEA_TOKEN=gitea.token)

    job = home.run(pre(None, task("a", f"echo hello > a.txt; {result('done', 'Said hello')}"),
                       repo=repo["clone_url"], pull_request=True))

    [pull] = gitea.api("/repos/team/shelf/pulls")
    assert (pull["title"], pull["head"]["ref"]) == ("A test job", job["branch"])
    assert "Said hello" in pull["body"]
    assert [file["filename"] for file in gitea.api("/repos/team/shelf/pulls/1/files")] == ["a.txt"]
    assert pull["html_url"] in home.loops("show", job["id"]).stdout


def test_changed_checks_keep_the_pull_request_a_draft_until_they_are_approved(home, gitea):
    repo = gitea.api("/user/repos", {"name": "shelf", "auto_init": True})
    home.configure(forges={gitea.host: {"kind": "gitea"}})
    home.keep_secrets(GITEA_TOKEN=gitea.token)
    script = f"echo new > README.md; echo 'grep -q new README.md' > test.sh; {DECLARE}"
    check = base64.b64encode(b"grep -q shelf README.md\n").decode()
    gitea.api("/repos/team/shelf/contents/test.sh", {"content": check})

    job = home.run(pre(None, task("a", script), repo=repo["clone_url"], pull_request=True,
                       verify="sh test.sh"))
    assert gitea.api("/repos/team/shelf/pulls/1")["draft"]
    home.loops("approve", job["id"])
    home.wait(job["id"])

    pull = gitea.api("/repos/team/shelf/pulls/1")
    assert (pull["title"], pull["draft"]) == ("A test job", False)


def test_lfs_files_go_to_a_private_repository_and_come_back(home, gitea):
    repo = gitea.api("/user/repos", {"name": "shelf", "private": True, "auto_init": True})
    home.configure(forges={gitea.host: {"kind": "gitea"}})
    home.keep_secrets(GITEA_TOKEN=gitea.token)
    script = "echo '*.bin filter=lfs -text' > .gitattributes; echo content > a.bin"
    first = home.run(pre(None, task("a", script), repo=repo["clone_url"]))
    home.stop()
    shutil.rmtree(home.root / "state/mirrors")

    job = home.run(pre(None, task("b", "cp a.bin b.txt"), repo=repo["clone_url"],
                       base_branch=first["branch"]))

    def stored(path):
        file = gitea.api(f"/repos/team/shelf/contents/{path}?ref={job['branch']}")
        return base64.b64decode(file["content"])
    assert (stored("a.bin").decode(), stored("b.txt")) == (pointer(b"content\n"), b"content\n")
