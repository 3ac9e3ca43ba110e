"""A real Gitea on loopback, with three users: the repository's owner, the daemon's bot, and a stranger."""

import base64
import json
import os
import socket
import subprocess
import urllib.request
from contextlib import contextmanager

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
[api]
MAX_RESPONSE_ITEMS = 3
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[log]
LEVEL = Error
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, host, tokens):
        self.host = host
        self.tokens = tokens

    def api(self, path, document=None, method=None, user="owner"):
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        data = None if document is None else json.dumps(document).encode()
        request = urllib.request.Request(f"http://{self.host}/api/v1{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def answers(self):
        try:
            return self.api("/version")
        except OSError:
            return None


class Repository:
    """It is the owner's, and the bot may write to it."""

    def __init__(self, gitea, name, organisation=None):
        self.gitea = gitea
        self.path = f"/repos/{organisation or 'owner'}/{name}"
        place = f"/orgs/{organisation}/repos" if organisation else "/user/repos"
        self.url = gitea.api(place, {"name": name, "auto_init": True})["clone_url"]
        self.api("/collaborators/bot", {"permission": "admin" if organisation else "write"}, "PUT")

    def api(self, path, *more, **keys):
        return self.gitea.api(self.path + path, *more, **keys)

    def pages(self, path):
        found, page = [], 1
        while items := self.api(f"{path}?page={page}"):
            found, page = found + items, page + 1
        return found

    def read(self, path, ref):
        return base64.b64decode(self.api(f"/contents/{path}?ref={ref}")["content"]).decode()

    def write(self, path, text, branch="main", is_new=True):
        keys = {} if is_new else {"sha": self.api(f"/contents/{path}?ref={branch}")["sha"]}
        document = {"content": base64.b64encode(text.encode()).decode(), "branch": branch} | keys
        return self.api(f"/contents/{path}", document, "POST" if is_new else "PUT")["commit"]["sha"]

    def head(self, branch):
        return self.api(f"/git/refs/heads/{branch}")[0]["object"]["sha"]

    def say(self, number, text, user="owner"):
        self.api(f"/issues/{number}/comments", {"body": text}, user=user)

    def comments(self, number):
        return [comment["body"] for comment in self.api(f"/issues/{number}/comments")]

    def line_comments(self, number):
        """Each as its path, its line and its text."""
        return [(comment["path"], comment["position"], comment["body"])
                for review in self.pages(f"/pulls/{number}/reviews")
                for comment in self.api(f"/pulls/{number}/reviews/{review['id']}/comments")]


@contextmanager
def running_gitea(folder):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (folder / "app.ini").write_text(SETTINGS.format(user=folder.owner(), port=port))
    program = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": folder.owner()}

    def administer(words):
        return subprocess.check_output([*program, *words.split()], env=environment, text=True)

    def token_of(user):
        administer(f"admin user create --username {user} --email {user}@example.com --random-password "
                   "--must-change-password=false --admin=false")
        scopes = "write:repository,write:issue,read:user,read:organization" if user == "bot" else "all"
        return administer(f"admin user generate-access-token -u {user} --scopes {scopes} --raw").split()[-1]

    administer("migrate")
    tokens = {user: token_of(user) for user in ("owner", "bot", "stranger")}
    server = subprocess.Popen([*program, "web"], env=environment)
    try:
        yield Gitea(f"127.0.0.1:{port}", tokens)
    finally:
        server.kill()
        server.wait()
