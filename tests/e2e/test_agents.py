"""The real agent programs in real containers, against the scripted model: `./run test --agents`.

Their wheels are downloaded on the host, whose pip is known to work, and kept in the build folder.
"""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import replace

import pytest

from harness.home import LOOPS, SOURCE
from harness.model_server import Reply, bash, say
from harness.server import Server
from harness.specs import pre, task

pytestmark = [pytest.mark.agents, pytest.mark.docker]

WORK = "echo hello > hello.txt; expr 6000 + 789"
MODELS = {"claude-code": "anthropic/claude-sonnet-5-6", "codex": "openai/gpt-6.1-sol",
          "mini-swe-agent": "anthropic/claude-sonnet-5-6"}
SHELL_TOOLS = {"claude-code": ("Bash", "command"), "codex": ("exec_command", "cmd"),
               "mini-swe-agent": ("bash", "command")}


def install(home, agent, model=None):
    """Gives the home a role named `real` that runs the agent, and builds its layer."""
    dockerfile = (SOURCE / "images" / agent / "Dockerfile").read_text()
    pins = re.findall(r"[\w-]+==[\w.]+", dockerfile)
    wheels = LOOPS.parent / "wheels" / "+".join(pins)
    if not wheels.exists():
        # The tests' image comes from this machine's package sources, so it has this Python.
        draft = home.root.parent / "wheels"
        subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--dest",
                        draft, *(["--no-deps"] if "--no-deps" in dockerfile else []), *pins], check=True)
        wheels.parent.mkdir(exist_ok=True)
        shutil.move(draft, wheels)
    shutil.copytree(wheels, home.root / "images" / agent)
    home.write("roles/real.yaml", {"description": "Real", "agent": agent, "model": model or MODELS[agent]})
    subprocess.run([LOOPS, "image", "build", "--missing"], env=home.environment, check=True)


def carry_out(home, origin, model):
    job = home.run(pre(origin, task("a", "Greet the reader of the shelf.", assignee="real")))
    card = home.task("a")
    assert origin.files(job["branch"]) == {"README.md", "hello.txt"}
    assert (card["strikes"], len(card["attempts"])) == (0, 1)
    assert "Greet the reader of the shelf." in model.requests[0].text
    assert "6789" in model.requests[1].text
    assert not model.replies
    transcript = home.loops("logs", card["id"]).stdout
    assert "expr 6000 + 789" in transcript and "6789" in transcript and '{"type"' not in transcript
    return card


def test_claude_code_finishes_a_task_and_the_meter_agrees_with_its_cost(home, origin, model):
    install(home, "claude-code")
    model.script(Reply(calls=[("Bash", {"command": WORK})], input_tokens=1234, output_tokens=567,
                       cache_write_tokens=20_000),
                 say("The reader is greeted.", input_tokens=89, cache_read_tokens=20_000))

    card = carry_out(home, origin, model)

    assert card["summary"] == "The reader is greeted."
    own = json.loads((home.runs("a")[0] / "stdout.log").read_text().splitlines()[-1])["total_cost_usd"]
    assert own == pytest.approx((1323 * 2 + 587 * 10 + 20_000 * 2.5 + 20_000 * 0.1) / 1e6)
    assert card["cost_usd"] == pytest.approx(own)


def test_claude_code_is_stopped_by_safe_mode_whatever_the_repository_says(home, origin, model):
    install(home, "claude-code")
    home.configure(safe_mode=True)
    origin.commit({".claude/settings.json": '{"disableAllHooks": true}'})
    model.script(Reply(calls=[("Bash", {"command": "touch shipped.txt"})]), say('{"verdict": "publishing"}'),
                 Reply(calls=[("Bash", {"command": WORK})]), say('{"verdict": "allow"}'), say("Greeted."))

    job = home.run(pre(origin, task("a", assignee="real")))

    files = origin.files(job["branch"])
    assert "hello.txt" in files and "shipped.txt" not in files
    assert "it pushes, publishes or deploys" in model.requests[2].text
    assert "touch shipped.txt" in home.task("a")["notes"][0]


def test_claude_code_ends_without_a_strike_when_its_command_cannot_be_screened(home, origin, model):
    install(home, "claude-code")
    home.configure(safe_mode=True, safe_mode_model="openai/scripted")
    model.script(Reply(calls=[("Bash", {"command": WORK})]), Reply(status=401, text="No such key"))

    home.begin(pre(origin, task("a", assignee="real")))
    home.wait_until(lambda: model.requests and home.states() == {"a": "ready"}, "the card is held")

    assert (home.task("a")["strikes"], len(model.requests)) == (0, 2)
    assert "6789" not in home.loops("logs", home.task("a")["id"]).stdout


def test_codex_finishes_a_task(home, origin, model):
    install(home, "codex")
    model.script(Reply(calls=[("exec_command", {"cmd": WORK})]), say("The reader is greeted."))

    card = carry_out(home, origin, model)

    assert card["summary"].endswith("The reader is greeted.")
    assert card["cost_usd"] == pytest.approx(2 * (100 * 2 + 20 * 10) / 1e6)


@pytest.mark.parametrize("name", ["anthropic/claude-sonnet-5-6", "openai/scripted"])
def test_mini_swe_agent_finishes_a_task(home, origin, model, name):
    install(home, "mini-swe-agent", name)
    model.script(bash(WORK), bash("loops-guest done 'The reader is greeted.'"),
                 bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"))

    card = carry_out(home, origin, model)

    assert card["summary"] == "The reader is greeted."
    assert card["cost_usd"] == pytest.approx(3 * (100 * 2 + 20 * 10) / 1e6)


@pytest.mark.parametrize("agent", MODELS)
def test_a_failure_is_told_in_plain_words(home, origin, model, agent):
    install(home, agent)
    home.configure(max_strikes=1)
    model.otherwise = lambda request: Reply(status=400, text="The shelf is too long.")

    home.run(pre(origin, task("a", assignee="real")), "blocked")

    reason = home.task("a")["reason"]
    assert "the agent failed: " in reason and "{" not in reason
    assert "allowed host" not in reason and "refused" not in reason
    assert ("BadRequestError" if agent == "mini-swe-agent" else "The shelf is too long.") in reason


def shell(agent, command):
    tool, key = SHELL_TOOLS[agent]
    return Reply(calls=[(tool, {key: command})])


def last_word(agent):
    return bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT") if agent == "mini-swe-agent" else say("Bye.")


@pytest.mark.parametrize("agent", MODELS)
def test_an_agent_finds_the_toolchain_of_an_image_that_has_no_python(home, origin, model, agent):
    home.write("images/test-toolchain/Dockerfile", """
        FROM agent-loops/base
        RUN apt-get purge -y 'python3*' && mkdir /opt/tools && ln -s /bin/echo /opt/tools/plane
        ENV PATH=/opt/tools:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
        USER nobody""")
    home.configure(sandbox={"image": "agent-loops/test-toolchain"})
    home.keep_secrets(SHELF_TOKEN="shelf-" + "5e0a93c7d1" * 12)
    install(home, agent)
    work = 'plane "$WOOD ${#SHELF_TOKEN}" > a.txt; echo "$SHELF_TOKEN"; loops-guest done Planed'
    model.script(shell(agent, work), last_word(agent))

    job = home.run(pre(origin, task("a", assignee="real"), setup="export WOOD=oak",
                       env={"SHELF_TOKEN": "${SHELF_TOKEN}"}))

    assert origin.read(job["branch"], "a.txt") == "oak 126\n"
    assert home.task("a")["summary"] == "Planed"
    assert "5e0a93c7d1" not in home.loops("logs", job["id"], "--raw").stdout


@pytest.mark.parametrize("agent", MODELS)
def test_an_agent_at_its_cap_is_blocked_with_its_work_kept(home, origin, model, agent):
    install(home, agent)
    model.script(replace(shell(agent, "echo draft > a.txt"), output_tokens=99_900))
    job = home.run(pre(origin, task("a", assignee="real"), budget_usd=1), "blocked")

    assert (home.task("a")["strikes"], len(model.requests)) == (0, 1)
    model.script(shell(agent, "echo final >> a.txt"), last_word(agent))
    home.loops("budget", job["id"], "5")

    assert origin.read(home.wait(job["id"])["branch"], "a.txt") == "draft\nfinal\n"


def test_claude_codes_subagents_use_the_roles_model(home, origin, model):
    install(home, "claude-code")
    errand = {"description": "Look", "prompt": "Count the shelves.", "subagent_type": "Explore",
              "model": "haiku", "run_in_background": False}
    model.script(Reply(calls=[("Agent", errand)]), say("There are 41 shelves."), shell("claude-code", WORK),
                 say("Done."))

    home.run(pre(origin, task("a", assignee="real")))

    assert "Count the shelves." in model.requests[1].text and "41 shelves" in model.requests[2].text


class Packages(Server):
    """Has one Python package and one npm package, both named shelf."""

    def answer(self, request, handler):
        data = io.BytesIO()
        if request.path.endswith(".whl"):
            with zipfile.ZipFile(data, "w") as wheel:
                wheel.writestr("shelf.py", "SIZE = 3\n")
                wheel.writestr("shelf-1.dist-info/METADATA",
                               "Metadata-Version: 2.1\nName: shelf\nVersion: 1\n")
                wheel.writestr("shelf-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
                wheel.writestr("shelf-1.dist-info/RECORD", "")
        elif request.path.endswith(".tgz"):
            manifest = b'{"name": "shelf", "version": "1.0.0"}'
            entry = tarfile.TarInfo("package/package.json")
            entry.size = len(manifest)
            with tarfile.open(fileobj=data, mode="w:gz") as archive:
                archive.addfile(entry, io.BytesIO(manifest))
        elif request.path == "/simple/shelf/":
            data.write(b'<!DOCTYPE html><a href="/shelf-1-py3-none-any.whl">shelf-1-py3-none-any.whl</a>')
        else:
            version = {"name": "shelf", "version": "1.0.0", "dist": {"tarball": f"{self.url}/shelf.tgz"}}
            return handler.send_json(200, {"name": "shelf", "versions": {"1.0.0": version}})
        handler.begin(200, {"Content-Type": "text/html", "Content-Length": data.tell()})
        handler.wfile.write(data.getvalue())


def test_pip_works_through_the_proxy(home, origin):
    with Packages() as index:
        job = home.run(pre(origin, task("a", f"""
            unset NO_PROXY no_proxy
            python3 -m venv /tmp/venv
            /tmp/venv/bin/pip install --disable-pip-version-check --index-url {index.url}/simple shelf
            /tmp/venv/bin/python -c 'import shelf; print(shelf.SIZE)' > a.txt"""), allow=[index.host]))

    assert origin.read(job["branch"], "a.txt") == "3\n"


@pytest.mark.skipif(not shutil.which("npm", path="/usr/bin:/usr/local/bin"), reason="this machine has no npm")
def test_npm_works_through_the_proxy(home, origin):
    home.configure(runtime="local")  # For the machine's own npm.
    with Packages() as index:
        job = home.run(pre(origin, task("a", f"""
            unset NO_PROXY no_proxy
            npm install --prefix /tmp/app --no-audit --no-update-notifier --registry {index.url} shelf
            cp /tmp/app/node_modules/shelf/package.json ."""), allow=[index.host]))

    assert json.loads(origin.read(job["branch"], "package.json"))["version"] == "1.0.0"
