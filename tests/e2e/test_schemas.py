"""The JSON Schemas for editors: they take what the parsers take, and flag what the parsers refuse."""

import functools
import json
import os
import random
import re
import subprocess

import jsonschema
import pytest
import yaml

from harness.home import LOOPS, SOURCE

KINDS = ("spec", "settings", "role")
TASK = {"title": "A task"}


@functools.cache
def schema(kind):
    return json.loads(subprocess.run([LOOPS, "schema", kind], capture_output=True, check=True).stdout)


def flagged(kind, document):
    return [error.message for error in jsonschema.Draft7Validator(schema(kind)).iter_errors(document)]


def refusal(home, kind, document):
    """What the program says against a file, or "" if it takes it."""
    if kind == "role":
        home.write("roles/tried.yaml", document)
        return json.loads(home.loops("status", "--json").stdout)["settings_error"] or ""
    if kind == "settings":
        home.write("config/loops.yaml", document)
        return home.loops("settings", code=None).stderr
    done = home.loops("check", home.write("tried.json", document), code=None)
    return done.stderr if done.returncode else ""


def alternatives(node, top):
    if "$ref" in node:
        return alternatives(top["definitions"][node["$ref"].rsplit("/", 1)[1]], top)
    if "type" in node or "enum" in node:
        return [node]
    return [each for choice in node["anyOf"] for each in alternatives(choice, top)]


def keys_under(node, top, path=()):
    """Each key's path and schema. In a path, `*` stands for a name of the user's."""
    found = {}
    for choice in alternatives(node, top):
        for key, value in choice.get("properties", {}).items():
            found |= {(*path, key): value} | keys_under(value, top, (*path, key))
        if isinstance(choice.get("additionalProperties"), dict):
            found |= keys_under(choice["additionalProperties"], top, (*path, "*"))
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_a_schema_is_valid_and_describes_each_key(kind):
    jsonschema.Draft7Validator.check_schema(schema(kind))
    keys = keys_under(schema(kind), schema(kind))

    assert ("sandbox", "memory") in keys
    assert [path for path, value in keys.items() if not value["description"]] == []


def test_an_unknown_kind_is_refused(home):
    assert "spec, settings and role" in home.loops("schema", "specs", code=2).stderr


def test_the_shipped_files_are_valid():
    files = {"spec": ["examples/*.json", "examples/*/*.json"],
             "settings": ["config/loops.yaml", "examples/*/loops.yaml"],
             "role": ["roles/*.yaml", "examples/**/roles/*.yaml"]}
    for kind, patterns in files.items():
        for pattern in patterns:
            faults = {path: flagged(kind, yaml.safe_load(path.read_text())) for path in SOURCE.glob(pattern)}
            assert faults and not any(faults.values()), faults


def test_the_defaults_are_those_that_the_shipped_settings_show(home):
    shown = (SOURCE / "config/loops.yaml").read_text().split("\n\n", 1)[1]
    assert flagged("settings", yaml.safe_load(re.sub(r"(?m)^# ", "", shown))) == []

    defaults = {}
    for path, value in keys_under(schema("settings"), schema("settings")).items():
        if "default" in value and "*" not in path and path[0] != "notify":
            section = functools.reduce(lambda outer, key: outer.setdefault(key, {}), path[:-1], defaults)
            section[path[-1]] = value["default"]
    home.write("config/loops.yaml", "")
    in_force = home.loops("settings").stdout
    home.write("config/loops.yaml", defaults)

    assert defaults["max_parallel"] == 3 and defaults["sandbox"]["timeout"] == "30m"
    assert flagged("settings", defaults) == []
    assert home.loops("settings").stdout == in_force


# How results, presets, prices and the files of other programs begin.
NO_SCHEMA = re.compile(
    r'\{"(status|mcpServers|runtimes)"|layer:|\w+/\S+: \{input|apiVersion:|services:\s+loops:')


def test_the_samples_in_the_manual_are_valid():
    checked = 0
    for page in [SOURCE / "README.md", SOURCE / "skill/SKILL.md", *SOURCE.glob("docs/*.md")]:
        for text in re.findall(r"(?ms)^```(?:yaml|json)\n(.*?)^```", page.read_text()):
            sample = next(yaml.safe_load_all(text))
            if NO_SCHEMA.match(text):
                continue
            faults = [flagged("spec", TASK | sample), flagged("settings", sample), flagged("role", sample)]
            assert [] in faults, f"{page.name}: {text}"
            checked += 1
    assert checked > 30


LENIENT = [
    ("spec", {"$schema": "../schemas/spec.json", "_note": [1], "// why": 2, "title": "T", "body": None}),
    ("spec", {"Title": "T", "priority": "High", "after": [], "allow": "example.com", "verify": ""}),
    ("spec", {"tasks": TASK | {"files": "a.c", "metadata": {"ticket": 7}}, "checks": "off", "proof": False}),
    ("spec", TASK | {"sandbox": {"memory": "1.5 GB", "timeout": "1h30m", "idle": 0}, "env": {"N": 1}}),
    ("spec", TASK | {"repo": "/a", "services": ["ci.yml", {"db": {"image": "pg", "ports": 80}, "a": "off"}]}),
    ("settings", "# Only a comment.\n"),
    ("settings", "web: off\nretry_model: off\nbudget: {job_usd: none}\nsnapshot_space: 0\nsafe_mode: yes\n"),
    ("settings", "_base: &base {verify: true}\nrepos:\n  /a: {<<: *base}\n  /b:\nnotify: {command: cat}\n"),
    ("settings", "git: {author: {name: A, email: a@example.com}}\nkeep_results: 2 days\nnetwork:\n"),
    ("role", "command: [sleep, 1]\nkind: Checker\nfallback_models: off\nmatch: {keywords: one}\n"),
]

WRONG = [
    ("spec", {"body": "No title"}),
    ("spec", TASK | {"verfy": "make"}),
    ("spec", TASK | {"verify": ["make", "make test"]}),
    ("spec", TASK | {"mode": "manual"}),
    ("spec", TASK | {"metadata": {"priority": "urgent"}}),
    ("spec", TASK | {"sandbox": {"memory": 512}}),
    ("spec", TASK | {"services": {"db": {"imgae": "pg"}}}),
    ("spec", TASK | {"services": "postgres"}),
    ("spec", {"title": 12}),
    ("spec", {"tasks": [{"body": "No title"}]}),
    ("spec", {"tasks": [TASK | {"depend_on": []}]}),
    ("settings", {"max_paralel": 2}),
    ("settings", {"max_parallel": 0}),
    ("settings", {"max_parallel": 1.5}),
    ("settings", {"poll_interval": "30"}),
    ("settings", {"model": "sonnet"}),
    ("settings", {"daily_notice": "25:00"}),
    ("settings", {"git": {"author": "Nobody"}}),
    ("settings", {"notify": [{"format": "slack"}]}),
    ("settings", {"providers": {"openai": {"free": "maybe"}}}),
    ("settings", {"repos": {"/a": {"title": "T"}}}),
    ("settings", {"repos": {"/a": {"acceptance_criteria": ["It works"]}}}),
    ("role", {"kind": "reviewer"}),
    ("role", {"match": ["*.c"]}),
    ("role", {"env": {"A": ["b"]}}),
    ("role", {"sandbox": {"timeout": "1 week"}}),
]


def test_the_lenient_forms_pass_both(home):
    home.configure(runtime="docker")  # Services are refused on `local`. No engine is asked.
    for kind, document in LENIENT:
        assert refusal(home, kind, document) == ""
        assert flagged(kind, yaml.safe_load(document) if isinstance(document, str) else document) == []


def test_wrong_files_fail_both(home):
    for kind, document in WRONG:
        home.configure()
        assert refusal(home, kind, document) and flagged(kind, document), document


VALUES = [None, "", True, False, "off", "None", "yes", "word", "High", "a.yaml", "openai/m", "07:30", "2g",
          "1.5 GB", "10m", "1h 30m", "2 days", "3 weeks", 0, 1, -1, 2.5, 10**16, [], ["word"], [["word"]],
          [1], {}, {"_note": 1}, {"unknown": 1}]

# The faults that a schema must flag too. The forms of names and the rules that span keys are the parser's.
WRONG_TYPE = re.compile("unknown key|expected (true or|one of|a (number|whole|plain|size|time)|text|an obj)")

# What an object needs so that its other keys can be tried.
NEEDED = {("spec",): TASK | {"mode": "loop", "completion_promise": "Done"}, ("spec", "tasks"): TASK,
          ("settings", "notify"): {"command": "cat"}}
NAMES = {"providers": "openai", "forges": "github.com", "repos": "/a", "services": "db"}


def document_with(kind, path, value):
    for depth in reversed(range(len(path))):
        key = NAMES[path[depth - 1]] if path[depth] == "*" else path[depth]
        value = NEEDED.get((kind, *path[:depth]), {}) | {key: value}
    return value | {"mode": "pre", "completion_promise": None} if path[0] == "tasks" else value


def edges_of(node, top):
    """The words that a key takes, and the numbers on both sides of its bounds."""
    for choice in alternatives(node, top):
        yield from choice.get("enum", [])
        if "minimum" in choice:
            yield from (choice["minimum"] - 1, choice["minimum"], choice["maximum"], choice["maximum"] + 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_schema_and_the_parser_agree_on_random_values(home, kind):
    top, verdicts, disagreements = schema(kind), [], []
    cases = [(path, value) for path, node in keys_under(top, top).items()
             for value in (*VALUES, *edges_of(node, top))]
    random.Random(1).shuffle(cases)
    for path, value in cases[:40 * int(os.environ.get("LOOPS_TEST_SEEDS", 3))]:
        document = document_with(kind, path, value)
        refused, flags = refusal(home, kind, document), flagged(kind, document)
        verdicts.append(bool(refused))
        if (flags and not refused) or (not flags and WRONG_TYPE.search(refused)):
            disagreements.append(f"{'.'.join(path)}: {json.dumps(value)}: {refused.strip() or 'taken'}")

    assert not disagreements, "\n".join(disagreements)
    assert len(verdicts) / 5 < sum(verdicts) < len(verdicts) * 4 / 5


def test_a_home_has_current_schemas_where_its_files_look_for_them(home, tmp_path):
    def named_by(file):
        line = re.match(r"# yaml-language-server: \$schema=(\S+)", file.read_text())
        return json.loads((file.parent / line[1]).read_text())

    home.loops("init", tmp_path / "new")
    role = tmp_path / "new/roles/qa.yaml"
    role.write_text((SOURCE / "roles/qa.yaml").read_text())
    assert named_by(tmp_path / "new/config/loops.yaml") == schema("settings")
    assert named_by(role) == schema("role")

    outdated = home.write("schemas/spec.json", "{}")
    home.start()
    assert json.loads(outdated.read_text()) == schema("spec")


def test_the_daemon_serves_even_if_it_cannot_write_the_schemas(home):
    (home.root / "schemas/role.json").unlink()
    (home.root / "schemas/role.json").mkdir()

    home.start()

    assert "the schemas for editors may be outdated" in home.daemon_log.read_text()


def test_the_settings_in_force_show_a_providers_keys_but_no_headers_value(home):
    home.configure(providers={"openai": {"max_output": 99, "headers": {"x-team": "hidden-value"}}})

    shown = home.loops("settings", "--json").stdout

    provider = json.loads(shown)["providers"]["openai"]
    assert provider.keys() == {path[2] for path in keys_under(schema("settings"), schema("settings"))
                               if path[:2] == ("providers", "*")}
    assert provider["max_output"] == 99 and "hidden-value" not in shown
