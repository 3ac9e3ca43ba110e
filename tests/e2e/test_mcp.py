"""`loops mcp`, driven as an assistant's client drives it."""

import json

from harness.specs import by_attempt, pre, task

VERSION = "io.modelcontextprotocol/protocolVersion"
STATELESS = {VERSION: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def talk(home, *messages):
    lines = [message if isinstance(message, str) else json.dumps(message) for message in messages]
    return [json.loads(line) for line in home.loops("mcp", stdin="\r\n".join(lines)).stdout.splitlines()]


def request(method, **params):
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}


def tool(home, name, fails=False, **arguments):
    [reply] = talk(home, request("tools/call", name=name, arguments=arguments, _meta=STATELESS))
    result = reply["result"]
    assert (result["isError"], result["resultType"]) == (fails, "complete"), result
    text = result["content"][0]["text"]
    assert fails or json.loads(text) == result["structuredContent"]
    return text if fails else result["structuredContent"]


def test_clients_with_and_without_a_handshake_get_the_same_tools(home):
    known, unknown, listed, found, stateless = (reply["result"] for reply in talk(
        home, request("initialize", protocolVersion="2025-06-18"), request("initialize", protocolVersion="1"),
        {"jsonrpc": "2.0", "method": "notifications/initialized"}, request("tools/list"),
        request("server/discover", _meta=STATELESS), request("tools/list", _meta=STATELESS)))

    assert (known["protocolVersion"], unknown["protocolVersion"]) == ("2025-06-18", "2025-11-25")
    assert "2026-07-28" in found["supportedVersions"] and "tools" in found["capabilities"]
    assert stateless["tools"] == listed["tools"] and stateless["ttlMs"] > 0
    tools = {entry["name"]: entry for entry in listed["tools"]}
    assert tools["diff"]["annotations"]["readOnlyHint"] and tools["cancel"]["annotations"]["destructiveHint"]
    assert tools["comment"]["inputSchema"]["required"] == ["id", "text"]


def test_a_bad_message_gets_an_error_and_the_next_is_served(home):
    *faults, pong = talk(home, "{", "7", "[" * 10000, "x" * 9 * 2**20, request("nothing"),
                         request("tools/call", name="save_settings"),
                         request("tools/list", _meta={VERSION: "2099-01-01"}), request("ping"))

    codes = [fault["error"]["code"] for fault in faults]
    assert codes == [-32700, -32600, -32700, -32600, -32601, -32602, -32022]
    assert pong["result"] == {}
    assert "id: expected text" in tool(home, "show", fails=True, id=7)
    assert "no job or task" in tool(home, "cancel", fails=True, id="nothing")
    spec = pre(None, task("a"), env={"A": "${HOME}"})
    assert "cannot name a secret" in tool(home, "submit", fails=True, spec=spec)


def test_an_assistant_submits_answers_and_reads_the_diff(home, origin):
    script = by_attempt("echo thinking; loops-guest blocked 'Metres or feet?'", "echo metres > a.txt")
    submitted = tool(home, "submit", spec=json.dumps(pre(origin, task("a", script))))
    assert "No daemon" in submitted["warning"]
    home.start()
    home.wait(submitted["id"], "blocked")

    [card] = tool(home, "status")["tasks"]
    assert "Metres or feet?" in card["reason"] and "thinking" in tool(home, "logs", id=card["id"])["text"]
    tool(home, "unblock", id=card["id"], message="Metres.")

    home.wait(submitted["id"])
    assert "+metres" in tool(home, "diff", id=submitted["id"])["patch"]
    start = tool(home, "diff", id=submitted["id"], bytes=4)
    assert start == {"patch": "diff", "truncated": True, "live": False}
