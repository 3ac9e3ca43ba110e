"""A daemon that follows a scripted forge, and an agent that does what its task says."""

import collections
import contextlib
import re

from harness.forge import TOKENS, Forge
from harness.server import Server
from harness.specs import pre

# It keeps both sides of a conflict, answers each numbered comment with that comment's first line, and runs
# what follows each "run: " in its task.
AGENT = r"""
import json, os, re
body = json.load(open('/task/context.json'))['task']['body']
answers = [f'[{number}] You said: {text}' for number, text in re.findall(r'\[(\d+)\] .*:\n\n +(.*)', body)]
json.dump({'status': 'done', 'summary': '\n\n'.join(answers) or 'Did **all** of it.'},
          open('/task/out/result.json', 'w'))
steps = ["grep -rl '^<<<<<<<' --include=*.txt | xargs -r sed -i '/^[<=>|]\\{7\\}/d'"]
os.execvp('sh', ['sh', '-ec', '\n'.join(steps + re.findall(r'run: (.*)', body))])
"""

# A poll asks for each of these once, before it reads any comment or event.
FIRST_LOOK = re.compile(r"/pulls/\d+$|/(merge_requests/\d+/discussions|issues)\?.*\bpage=1$")


class LogHost(Server):
    """Where GitHub sends a client for a log. Its addresses are signed, and it must be given no token."""

    def __init__(self, forge):
        super().__init__()
        self.forge = forge
        self.is_down = False

    def answer(self, request, handler):
        if "Authorization" in request.headers:
            self.forge.complaints.append("The token was sent to the host of the logs")
        logs = {f"/logs/{check.id}?sig=signed": check.log for check in self.forge.checks}
        data = b"" if self.is_down else logs[request.path].encode()
        handler.begin(503 if self.is_down else 200, {"Content-Length": len(data)})
        handler.wfile.write(data)


@contextlib.contextmanager
def followed(home, origin, kind, user="bot"):
    """Gives a forge on which the daemon is `user`. Anything that it had to complain of fails the test."""
    with Forge(kind, origin) as forge, LogHost(forge) as logs:
        forge.log_host = logs
        home.configure(forges={forge.host: {"kind": kind}}, git={"check_merged": "100ms"})
        home.keep_secrets(**{f"{kind.upper()}_TOKEN": TOKENS[user]})
        home.role("maker", ["python3", "-IS", "-c", AGENT])
        yield forge
        assert forge.complaints == []


def making(title, script):
    return {"title": title, "body": f"run: {script}", "assignee": "maker"}


def request_job(home, forge, title="a", script="echo one > a.txt", **keys):
    """Runs a job of one task to its pull request, and gives its card."""
    return home.run(pre(None, making(title, script), repo=forge.repo, pull_request=True, **keys))


def let_it_look(home, forge):
    """Waits until a whole poll has come after this moment, which is so when two more have begun."""
    start = len(forge.served)

    def polls():
        looks = collections.Counter(path for method, path, status in forge.served[start:]
                                    if method == "GET" and status in (200, 304) and FIRST_LOOK.search(path))
        return max(looks.values(), default=0)

    home.wait_until(lambda: polls() >= 2, "the forge has been polled twice")


def rounds(home, job):
    """The texts of the tasks that have been added to a job of one task, oldest first."""
    cards = sorted(home.show(job["id"])["tasks"], key=lambda card: card["created_at"])
    return [home.show(card["id"])["body"] for card in cards[1:]]


def wait_for_card(home, job, **wanted):
    home.wait_until(lambda: wanted.items() <= home.job(job["id"]).items(), f"the job's card has {wanted}")
    return home.job(job["id"])


def wait_for_file(home, origin, job, path):
    """Waits until a round has put the file on the job's branch, and has ended."""
    home.wait_until(lambda: path in origin.files(job["branch"]), f"{path} has been pushed")
    return home.wait(job["id"])


def wait_for_words(home, topic, words, author="bot"):
    """Gives the one comment of the daemon's, outside threads, that has `words`."""
    [text] = home.wait_until(lambda: [text for text in topic.said_by(author) if words in text],
                             f"a comment says '{words}'")
    return text
