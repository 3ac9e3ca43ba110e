"""A model that says what the test tells it to, in any of the three wire formats."""

import collections
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from harness import wire
from harness.server import Server


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # Of (tool name, arguments).
    input_tokens: int = 100
    output_tokens: int = 20
    cache_write_tokens: int = 0  # These two for Messages only.
    cache_read_tokens: int = 0
    cut_short: bool = False  # By the limit on output.
    status: int = 200  # With any other, `text` is the error's message.
    error_type: str = "invalid_request_error"
    headers: dict = field(default_factory=dict)
    hold: threading.Event | None = None  # The reply waits until this is set.
    more_usage: dict = field(default_factory=dict)  # For Chat Completions only.
    send: Callable | None = None  # Answers in the reply's stead, given the handler and the request.


def say(text, **keys):
    return Reply(text=text, **keys)


def bash(command, **keys):
    return Reply(calls=[("bash", {"command": command})], **keys)


def finish(summary="Done.", **keys):
    return Reply(calls=[("finish", {"status": "done", "summary": summary})], **keys)


def plan(*tasks, **keys):
    return Reply(text=json.dumps({"tasks": list(tasks)}), **keys)


class ModelServer(Server):
    """Gives the replies of `script` in order, and after those what `otherwise(request)` returns."""

    def __init__(self):
        super().__init__()
        self.replies = collections.deque()
        self.holds = []
        self.otherwise = lambda request: Reply(status=400, text="The test has no reply for this request.")

    def script(self, *replies):
        self.replies.extend(replies)

    def hold(self):
        """An event for `Reply.hold`, which is set at the latest when the test ends."""
        self.holds.append(threading.Event())
        return self.holds[-1]

    def answer(self, request, handler):
        speaker = wire.BY_PATH.get(request.path.split("?")[0])
        if speaker is None:
            return handler.send_json(404, {"error": {"message": f"No such path: {request.path}"}})
        try:
            reply = self.replies.popleft()
        except IndexError:
            reply = self.otherwise(request)
        if reply.hold:
            reply.hold.wait()
        if reply.send:
            reply.send(handler, request)
        elif reply.status != 200:
            error = {"type": reply.error_type, "code": reply.error_type, "message": reply.text}
            handler.send_json(reply.status, {"type": "error", "error": error}, reply.headers)
        elif request.body.get("stream"):
            handler.send_events(speaker.events(request.body, reply))
        else:
            handler.send_json(200, speaker.whole(request.body, reply), reply.headers)

    def __exit__(self, *_):
        for hold in self.holds:
            hold.set()
        super().__exit__()
