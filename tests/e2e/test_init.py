"""`loops init` as a guide: on a terminal, and by flags."""

import json
import re

import pytest

from harness.forge import TOKEN, Forge
from harness.guide import Terminal
from harness.home import KEYS
from harness.model_server import Reply, bash, finish, plan
from harness.server import Server

KEY = KEYS["ANTHROPIC_API_KEY"]
WRONG_KEY = "sk-ant-wrong-90b2c7d1"
TESTS = {"tests/__init__.py": "", ".gitignore": "__pycache__\n", "tests/test_shop.py": (
    "import unittest\nclass Shop(unittest.TestCase):\n    def test_sum(self):\n"
    "        self.assertEqual(1 + 1, 2)\n")}
OWN_LINES = "# My keys.\nANTHROPIC_API_KEY=\nCOLOUR=green\n"


class Webhook(Server):
    def answer(self, request, handler):
        handler.send_json(200 if request.path == "/hook-61c9" else 404, {})


@pytest.fixture
def home(home, model, origin):
    """A home with no key, whose provider takes only the right one."""
    def reply(request):
        offered = request.headers.get("x-api-key", request.headers.get("Authorization"))
        if offered not in (KEY, f"Bearer {KEY}"):
            return Reply(status=401, error_type="authentication_error", text="invalid x-api-key")
        return Reply(calls=[("ping", {"text": "ok"})])

    model.otherwise = reply
    home.write("config/.env", OWN_LINES).chmod(0o644)
    origin.commit(TESTS)
    return home


def secrets(home):
    file = home.root / "config/.env"
    assert file.stat().st_mode & 0o777 == 0o600
    return file.read_text()


def finish_first_job(home, model):
    model.script(plan({"title": "Add a price", "body": "Add it.", "assignee": "backend"}),
                 bash("echo 'PRICE = 3' > shop.py"), finish())
    [job] = home.status()["jobs"]
    home.start()
    return home.wait(job["id"])


def test_a_person_is_led_from_no_key_to_a_branch(home, origin, model):
    with Forge("gitea", origin) as forge, Webhook() as webhook:
        with Terminal(home) as first:
            first.answer("[anthropic]: ", "\r")
            first.answer("skips): ", WRONG_KEY + "\r")
            first.see("refused")
            assert (home.root / "config/.env").read_text() == OWN_LINES
            first.answer("skips): ", f' "{KEY}" \r\n')
            first.answer("repository (Enter skips): ", forge.repo + "\r")
            first.answer("[gitea]: ", "\r")
            first.answer("Token (hidden; Enter skips): ", "half-a-tok\x03")
            first.end("goes on from there", code=1)
        assert secrets(home) == OWN_LINES.replace("KEY=", "KEY=" + KEY)

        with Terminal(home) as second:
            second.answer("repository (Enter skips): ", forge.repo + "\r")
            second.answer("[gitea]: ", "\r")
            second.answer("skips): ", "wrong-token-17c4\r")
            second.see("Authentication failed")
            second.answer("skips): ", TOKEN + "\r")
            second.answer("pull request? [Y/n] ", "\r")
            second.answer("Webhook URL (hidden; Enter skips): ", webhook.url + "/hook-61c9\r")
            second.answer("[json]: ", "\r")
            second.answer("one line (Enter skips): ", "Add a price\r")
            second.answer("> ", "It is 3.\r\rPut it in shop.py.\r.\r")
            second.end("No daemon is running")
        for secret in (KEY, WRONG_KEY, TOKEN, "half-a-tok", "hook-61c9"):
            assert secret not in first.shown + second.shown + (home.root / "config/loops.yaml").read_text()

        job = finish_first_job(home, model)

        assert "shop.py" in origin.files(job["branch"]) and forge.described(0)["title"] == "Add a price"
        assert r"It is 3.\n\nPut it in shop.py." in json.dumps(model.requests[-3].body)
        home.wait_until(lambda: len(webhook.requests) == 2, "the job's notice has come")
        assert [request.body["kind"] for request in webhook.requests] == ["test", "done"]
        with Terminal(home) as third:
            third.end("The daemon is running")
        assert len(home.status()["jobs"]) == 1


def test_every_step_can_be_skipped_and_the_end_of_input_stops_it(home):
    before = (home.root / "config/loops.yaml").read_text()
    with Terminal(home) as terminal:
        terminal.answer("[anthropic]: ", "antropic\r")
        terminal.see("not a provider")
        for question in ("[anthropic]: ", "skips): ", "skips): ", "skips): "):
            terminal.answer(question, "\r")
        terminal.end("loops add")
    with Terminal(home, "--provider", "anthropic") as terminal:
        terminal.answer("skips): ", "\x04")
        terminal.end("goes on from there", code=1)
    with Terminal(home, "--no-questions") as terminal:
        terminal.end("loops image build")

    assert (home.root / "config/loops.yaml").read_text() == before and not home.status()["jobs"]
    assert (home.root / "config/.env").read_text() == OWN_LINES


def test_a_failed_trial_asks_for_the_commands(home, origin):
    with Terminal(home, "--repo", origin.url, "--verify", "false") as terminal:
        terminal.answer("[anthropic]: ", "\r")
        terminal.answer("skips): ", WRONG_KEY + "\r")
        terminal.answer("skips): ", "\r")
        terminal.answer("although it failed? [y/N] ", "\r")
        terminal.answer("commands? [Y/n] ", "\r")
        terminal.answer("tests [false]: ", "python3 -m unittest\r")
        terminal.answer("need: ", "\r")
        terminal.answer("them in: ", "\r")
        terminal.answer("Webhook URL (hidden; Enter skips): ", "\x04")
        terminal.end("goes on from there", code=1)

    assert "verify: python3 -m unittest\n" in (home.root / "config/loops.yaml").read_text()
    assert (home.root / "config/.env").read_text() == OWN_LINES


def test_flags_take_the_same_steps_and_may_be_given_twice(home, origin, model):
    home.environment["MY_TOKEN"] = TOKEN
    with Forge("github", origin) as forge, Webhook() as webhook:
        hook = home.write("hook", webhook.url + "/hook-61c9\n")
        words = ["init", "--key-from", "-", "--repo", forge.repo, "--webhook-from", hook,
                 "--job", "Add a price"]
        pasted = f"export ANTHROPIC_API_KEY='{KEY}'\r\n"
        assert "--token-from" in home.loops(*words, stdin=pasted, code=1).stderr and not home.status()["jobs"]

        words += ["--token-from", "env:MY_TOKEN", "--forge", "github", "--json"]
        queued = json.loads(home.loops(*words, stdin=pasted).stdout)["job"]
        saved = secrets(home), (home.root / "config/loops.yaml").read_text()
        assert json.loads(home.loops(*words, stdin=pasted).stdout)["job"] == queued
        assert (secrets(home), (home.root / "config/loops.yaml").read_text()) == saved

        assert "shop.py" in origin.files(finish_first_job(home, model)["branch"])

        def token_findings():
            findings = json.loads(home.loops("doctor", "--json", code=None).stdout)["findings"]
            return [finding["severity"] for finding in findings if finding["topic"] == "tokens"]

        assert token_findings() == ["ok"]
        home.write("config/.env", secrets(home).replace(TOKEN, "expired-token-3e81"))
        assert token_findings() == ["critical"]


def test_another_providers_key_changes_the_model(home):
    home.loops("init", "--provider", "openai/scripted", "--key-from", "-", stdin=KEY)

    assert secrets(home) == f"{OWN_LINES}OPENAI_API_KEY={KEY}\n"
    assert "openai/scripted" in (home.root / "config/loops.yaml").read_text()


def test_bad_flags_save_nothing_and_show_no_key(home):
    for words, stdin, code, cause in [
            (["--key-from", "-"], WRONG_KEY, 1, "refused"),
            (["--key-from", KEY], "", 2, "never the secret itself"),
            (["--key-from", "env:" + KEY], "", 2, "not set"),
            (["--key-from", "-"], f"{KEY}\nOTHER=1\n", 2, "one line"),
            (["--key-from", "-"], f"OPENAI_API_KEY={KEY}", 2, "another variable"),
            (["--provider", KEY], "", 2, "not a provider"),
            (["--key-from", "-", "--webhook-from", "-"], KEY, 2, "only one"),
            (["--verify", "true"], "", 2, "belongs to --repo"),
            (["--job", "Add a price"], "", 2, "needs a repository")]:
        done = home.loops("init", *words, stdin=stdin, code=code)
        assert cause in done.stderr and "sk-ant" not in done.stdout + done.stderr

    assert (home.root / "config/.env").read_text() == OWN_LINES and not home.status()["jobs"]


def test_a_key_of_another_provider_is_not_sent_unasked(home, model):
    other = "sk-proj-51d0a7c3e9"
    assert "--provider openai" in home.loops("init", "--key-from", "-", stdin=other, code=2).stderr
    with Terminal(home) as terminal:
        terminal.answer("[anthropic]: ", "\r")
        terminal.answer("skips): ", other + "\r")
        terminal.answer("Send it to anthropic? [y/N] ", "\r")
        terminal.answer("skips): ", "\r")
        terminal.answer("repository (Enter skips): ", "\x04")
        terminal.end("goes on from there", code=1)

    assert model.requests == [] and (home.root / "config/.env").read_text() == OWN_LINES


@pytest.mark.parametrize("before, after", [
    ("\ufeffANTHROPIC_API_KEY=old # Work\r\nA=1", "\ufeffANTHROPIC_API_KEY={} # Work\r\nA=1"),
    ('export ANTHROPIC_API_KEY="o # d" # Work\n', "export ANTHROPIC_API_KEY={} # Work\n"),
    ("A=1\r\n", "A=1\r\nANTHROPIC_API_KEY={}\r\n"),
    ('A="\nANTHROPIC_API_KEY=x\n"\n', 'A="\nANTHROPIC_API_KEY=x\n"\nANTHROPIC_API_KEY={}\n')])
def test_a_new_key_leaves_the_rest_of_its_file_alone(home, before, after):
    file = home.write("config/.env", before)
    file.chmod(0o640)

    home.loops("init", "--key-from", "-", stdin=f"ANTHROPIC_API_KEY={KEY}  # New")

    assert file.read_bytes().decode() == after.format(KEY) and file.stat().st_mode & 0o777 == 0o640


def test_no_two_forges_get_the_same_variable(home, origin):
    with Forge("gitea", origin) as forge:
        taken = "FORGE_TOKEN_" + re.sub(r"\W", "_", forge.repo.split("/")[2])
        home.configure(forges={"other.invalid": {"kind": "gitea", "token_env": taken}})
        home.loops("init", "--repo", forge.repo, "--token-from", "-", "--verify", "false",
                   stdin=TOKEN, code=1)

    assert secrets(home) == f"{OWN_LINES}{taken}_2={TOKEN}\n"


def test_settings_named_yml_get_no_twin(home):
    (home.root / "config/loops.yaml").rename(home.root / "config/loops.yml")

    assert "kept  config/loops.yml" in home.loops("init").stdout
    assert "anthropic/scripted" in home.loops("settings").stdout


def test_a_project_is_not_made_a_home_unasked(home, tmp_path):
    project = tmp_path / "project"
    (project / "src").mkdir(parents=True)
    del home.environment["LOOPS_HOME"]
    with Terminal(home, folder=project) as terminal:
        terminal.answer("keys and results [", "~/mine\r")
        terminal.answer("[anthropic]: ", "\x04")
        terminal.end("goes on from there", code=1)

    assert [*project.iterdir()] == [project / "src"] and (tmp_path / "mine/config/loops.yaml").exists()
