"""How the owner is told."""

import json
import shutil
import time

import pytest

from harness.model_server import Reply
from harness.server import Server
from harness.specs import auto, by_attempt, pre, result, task


class Receiver(Server):
    """A webhook that refuses the paths in `dead`."""

    def __init__(self):
        super().__init__()
        self.dead = set()
        self.taken = []

    def answer(self, request, handler):
        alive = request.path not in self.dead
        if alive:
            self.taken.append(request)
        handler.send_json(200 if alive else 503, {})

    def at(self, path):
        return [request for request in self.taken if request.path == path]

    def kinds(self, path="/hook"):
        return [request.body["kind"] for request in self.at(path)]


@pytest.fixture
def receiver(home):
    with Receiver() as server:
        home.configure(notify=[{"url": f"{server.url}/hook"}])
        yield server


def told(home, receiver, kind, path="/hook"):
    home.wait_until(lambda: kind in receiver.kinds(path), f"{path} is told of {kind}")
    return next(request.body for request in receiver.at(path) if request.body["kind"] == kind)


def cancel_a_job(home, origin):
    """The cheapest way to a notice."""
    job = home.submit(pre(origin, task("last")))
    home.loops("cancel", job)
    return job


def test_each_block_sends_one_notice_with_its_command(home, origin, receiver):
    script = by_attempt("loops-guest blocked First?", "loops-guest blocked Second?", "touch a.txt")
    job = home.run(pre(origin, task("a", script)), "blocked")["id"]
    card = home.task("a")["id"]
    home.loops("unblock", card)
    home.wait(job, "blocked")
    home.loops("unblock", card)

    assert told(home, receiver, "done")["command"] == f"loops diff {job}"
    assert receiver.kinds() == ["blocked", "blocked", "done"]
    for request, question in zip(receiver.taken, ["First?", "Second?"]):
        assert question in request.body["reason"] and f"loops unblock {card}" in request.body["command"]


def test_giving_up_is_told_and_then_reminded_of(home, origin, receiver):
    home.configure(max_strikes=1, blocked_reminder="200ms", poll_interval="200ms")
    home.run(pre(origin, task("a", "exit 7")), "blocked")

    assert told(home, receiver, "reminder")["command"] == f"loops retry {home.task('a')['id']}"
    assert receiver.kinds() == ["gave_up", "reminder"]
    assert "gave up" in home.loops("health", code=1).stdout


def test_a_dead_receiver_loses_nothing_and_delays_no_other(home, origin, receiver):
    hooks = [{"url": f"{receiver.url}/{path}"} for path in ("dead", "hook", "late")]
    receiver.dead.add("/dead")
    home.configure(notify=hooks[:2])
    home.loops("pause")
    home.start()
    jobs = [cancel_a_job(home, origin) for _ in range(3)]
    home.wait_until(lambda: len(receiver.at("/hook")) == 3, "the live receiver has all")
    home.wait_until(lambda: "receiver 1 (json): it answered with HTTP 503" in
                    home.loops("health", code=None).stdout, "health names the dead one")
    home.kill()

    receiver.dead.clear()
    home.configure(notify=hooks)
    home.start()
    jobs.append(cancel_a_job(home, origin))

    home.wait_until(lambda: len(receiver.at("/dead")) == 4 and receiver.at("/late"), "all are delivered")
    assert [request.body["job"] for request in receiver.at("/dead")] == jobs
    assert [request.body["job"] for request in receiver.at("/late")] == jobs[3:]
    for file in [home.daemon_log, *home.root.glob("state/board.db*")]:
        assert receiver.host.encode() not in file.read_bytes()


def test_what_an_agent_wrote_stays_text_in_every_format(home, origin, receiver):
    home.keep_secrets(HOOK=f"{receiver.url}/slack", WORD="open-sesame")
    home.configure(notify=[{"url": "${HOOK}", "format": "slack"},
                           {"url": f"{receiver.url}/discord", "format": "discord"},
                           {"url": f"{receiver.url}/ntfy", "format": "ntfy"},
                           {"command": '{ cat; echo "$LOOPS_NOTICE_KIND ${WORD}"; } > new; mv new told.txt'}])
    question = "<!channel> @everyone ``` $(touch spliced) open-sesame"
    home.run(pre(origin, task("a", result("blocked", question))), "blocked")
    file = home.root / "told.txt"
    home.wait_until(lambda: len(receiver.taken) == 3 and file.exists(), "all are told")

    [slack], [discord], [ntfy] = map(receiver.at, ["/slack", "/discord", "/ntfy"])
    assert "&lt;!channel&gt;" in slack.body["text"] and slack.body["mrkdwn"] is False
    assert discord.body["allowed_mentions"] == {"parse": []} and discord.body["content"].count("`") == 6
    assert "$(touch spliced) [secret]" in ntfy.text and "loops unblock" in ntfy.text
    assert file.read_text() == f"{ntfy.text}\nblocked open-sesame\n"
    assert not (home.root / "spliced").exists()


def test_a_paused_provider_is_told_once_across_a_restart(home, origin, model, receiver):
    model.otherwise = lambda _: Reply(status=401, text="Bad key", error_type="authentication_error")
    job = home.begin(auto(origin))
    told(home, receiver, "provider_paused")
    home.stop()
    tries = len(model.requests)

    home.start()
    home.wait_until(lambda: len(model.requests) > tries and home.status()["pauses"], "it is paused again")
    home.loops("cancel", job)

    told(home, receiver, "cancelled")
    assert receiver.kinds() == ["provider_paused", "cancelled"]


def test_the_free_space_floor_shows_everywhere_until_it_is_lowered(home, origin, receiver):
    whole_disk = shutil.disk_usage(home.root).total // 2**30 + 1
    home.configure(min_free_space=f"{whole_disk}g", poll_interval="100ms")
    job = home.begin(pre(origin, task("a")))

    assert told(home, receiver, "held")["command"] == "loops gc"
    assert "the disk has less free" in home.board().split("## On hold")[1].split("## ")[0]
    assert "min_free_space" in home.loops("health", code=2).stdout

    home.configure(min_free_space="10m")
    home.wait(job)
    assert "On hold" not in home.board()


@pytest.mark.parametrize("name", ["config/loops.yaml", "roles/shell.yaml"])
def test_a_broken_edit_is_reported_while_the_last_good_one_works(home, origin, receiver, name):
    home.start()
    good = (home.root / name).read_text()

    home.write(name, "no_such_key: 1\n")

    assert "no_such_key" in told(home, receiver, "broken_edit")["reason"]
    home.wait_until(lambda: "An edit is broken" in home.board(), "the board says so")
    assert name in home.loops("health", code=1).stdout
    home.drop("job.json", pre(origin, task("a")))
    told(home, receiver, "done")

    home.write(name, good)
    home.wait_until(lambda: "An edit is broken" not in home.board(), "the board is clear")
    assert home.loops("health").stdout == "" and receiver.kinds() == ["broken_edit", "done"]


@pytest.mark.parametrize("entry", ["URL", '["URL"]', "[{url:URL}]", '[{format: "URL"}]'])
def test_a_url_in_the_wrong_place_is_not_repeated(home, entry):
    home.write("config/loops.yaml", "notify: " + entry.replace("URL", "http://127.0.0.1/private"))

    said = home.loops("health", code=2).stdout

    assert "line 1" in said and "private" not in said


def test_run_delivers_before_it_exits(home, origin, receiver):
    home.loops("run", "-", stdin=json.dumps(pre(origin, task("a"))))

    assert receiver.kinds() == ["done"]


def test_one_daily_notice_sums_up_the_night(home, origin, receiver):
    ready = home.run(pre(origin, task("a")))["id"]
    asked = home.run(pre(origin, task("b", result("blocked", "Metres or feet?"))), "blocked")["id"]
    home.stop()
    home.configure(daily_notice=time.strftime("%H:%M", time.localtime(time.time() - 3600)))
    home.start()

    notice = told(home, receiver, "daily")

    assert notice["title"] == "1 job ready for review, 1 waiting for you, 0 at work"
    assert all(text in json.dumps(notice) for text in (ready, asked, "Metres or feet?"))
    home.stop()
    home.start()
    cancel_a_job(home, origin)
    told(home, receiver, "cancelled")
    assert receiver.kinds().count("daily") == 1
