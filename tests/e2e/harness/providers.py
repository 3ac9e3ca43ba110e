"""Providers that refuse what the real services refuse, and the ways in which those go wrong."""

import json
import shlex

from harness import wire
from harness.model_server import ModelServer, Reply, bash, finish, say

PRICE = {"input": 2, "output": 10}
CALL_USD = (100 * 2 + 20 * 10) / 1e6  # Of a reply with the usual token counts.

# The shortest wait that a provider can ask for keeps the tests quick.
AT_ONCE = {"retry-after-ms": "1"}


def messages_faults(body):
    roles = [turn["role"] for turn in body["messages"]]
    asked = [block["id"] for turn in body["messages"] for block in turn["content"]
             if isinstance(block, dict) and block["type"] == "tool_use"]
    answered = [block["tool_use_id"] for turn in body["messages"] for block in turn["content"]
                if isinstance(block, dict) and block["type"] == "tool_result"]
    return {"max_tokens is required": "max_tokens" not in body,
            "the first and the last turn must be the user's": (roles[0], roles[-1]) != ("user", "user"),
            "a turn is empty": not all(turn["content"] for turn in body["messages"]),
            "each call needs its result": asked != answered,
            "there are more than 4 cache marks": json.dumps(body).count('"cache_control"') > 4}


def responses_faults(body):
    def ids(kind):
        return [item["call_id"] for item in body.get("input", []) if item.get("type") == kind]
    return {"unsupported parameter": {"messages", "max_tokens", "response_format"} & set(body),
            "a function has no name": not all("name" in tool for tool in body.get("tools", [])),
            "the limit on output is below 16": body.get("max_output_tokens", 16) < 16,
            "each call needs its output": ids("function_call") != ids("function_call_output")}


def completions_faults(body):
    turns = body["messages"]
    roles = [turn["role"] for turn in turns]
    asked = [call["id"] for turn in turns for call in turn.get("tool_calls", [])]
    return {"a user's turn cannot follow a result": ("tool", "user") in zip(roles, roles[1:]),
            "the last turn is the model's": roles[-1] == "assistant",
            "each call needs its result": asked != [turn["tool_call_id"] for turn in turns
                                                    if turn["role"] == "tool"],
            "options of a stream need a stream": "stream_options" in body and not body.get("stream")}


FAULTS = {"/v1/messages": messages_faults, "/v1/responses": responses_faults,
          "/v1/chat/completions": completions_faults}


class StrictServer(ModelServer):
    """Answers a malformed request with 400, and keeps the reasons in `complaints`."""

    def __init__(self):
        super().__init__()
        self.complaints = []

    def answer(self, request, handler):
        check = FAULTS.get(request.path.split("?")[0], lambda body: {})
        faults = [words for words, is_so in check(request.body).items() if is_so]
        if "tool_choice" in request.body and not request.body.get("tools"):
            faults.append("a choice needs something to choose from")
        if not faults:
            return super().answer(request, handler)
        self.complaints += faults
        handler.send_json(400, {"error": {"type": "invalid_request_error", "message": faults[0]}})


def use(home, model, name, **keys):
    """Points a provider at the server, gives it a key and a priced model, and gives that model's name."""
    key_env = f"{name.upper()}_API_KEY"
    usual = {"api": "anthropic", "base_url": model.url} if keys.get("api", name) == "anthropic" else {
        "api": "openai", "base_url": f"{model.url}/v1"}
    home.keep_secrets(**{key_env: f"key-of-{name}-5d81c0e7"})
    prices = json.loads((home.root / "config/prices.yaml").read_text())
    home.write("config/prices.yaml", prices | {f"{name}/scripted": PRICE})
    home.configure(providers={name: usual | {"key_env": key_env} | keys})
    return f"{name}/scripted"


def cost(home, *words):
    return json.loads(home.loops("cost", *words, "--json").stdout)


def pauses(home):
    return " ".join(pause["reason"] for pause in home.status()["pauses"])


def worker(request):
    """Makes a file of a new name, and then finishes."""
    turns = request.body.get("messages") or request.body["input"]
    if not request.body.get("tools"):
        return say("ok")
    return finish() if len(turns) > 2 else bash("mktemp made-XXXXXX")


def curl(text, **keys):
    """Shell that calls the attempt's Messages model, and prints the status."""
    body = {"model": "scripted", "max_tokens": 1000, "messages": [{"role": "user", "content": text}]} | keys
    return ("""curl -s -o /dev/null -w '%{http_code} ' "$ANTHROPIC_BASE_URL/v1/messages" """
            f"""-H "x-api-key: $ANTHROPIC_API_KEY" -d {shlex.quote(json.dumps(body))}""")


def document(status, body, headers=None):
    return Reply(send=lambda handler, _: handler.send_json(status, body, headers))


def page(content_type, text):
    def send(handler, _):
        handler.begin(200, {"Content-Type": content_type, "Content-Length": len(text.encode())})
        handler.wfile.write(text.encode())
    return Reply(send=send)


def stream(*events):
    lines = [f"data: {json.dumps(one)}\n\n" for one in events]
    return Reply(send=lambda handler, _: handler.send_events(lines))


def reworded(reply, old, new):
    """The reply's stream with one piece of its text replaced."""
    def send(handler, request):
        events = wire.BY_PATH[request.path].events(request.body, reply)
        handler.send_events(event.replace(old, new) for event in events)
    return Reply(send=send)


def broken_off(hold=None, last=None):
    """The start of a reply. Then the stream hangs until `hold` is set, or ends with the event `last`."""
    def send(handler, request):
        events = list(wire.BY_PATH[request.path].events(request.body, say("Half a thought")))[:3]
        handler.begin(200, {"Content-Type": "text/event-stream", "Connection": "close"})
        handler.wfile.write("".join(events + ([f"data: {json.dumps(last)}\n\n"] if last else [])).encode())
        if hold:
            hold.wait()
    return Reply(send=send)
