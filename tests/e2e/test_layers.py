"""A folder of orchestrator/ includes only from the rows above its own in LOOPS_LAYERS."""

import re

from harness.home import SOURCE

ORCHESTRATOR = SOURCE / "orchestrator"


def allowed_includes():
    listing = re.search(r"set\(LOOPS_LAYERS(.*?)\)", (ORCHESTRATOR / "CMakeLists.txt").read_text(), re.S)[1]
    # The guest is a program of its own, and shares only what links statically.
    allowed = {"guest": {"guest", "base", "model", "llm", "net", "sandbox"}}
    lower = set()
    for row in re.findall(r'"(.*?)"', listing):
        allowed |= {folder: lower | {folder} for folder in row.split()}
        lower |= set(row.split())
    return allowed


def sources():
    return [file for file in ORCHESTRATOR.glob("*/**/*") if file.suffix in (".h", ".cpp")]


def folder_of(file):
    return file.relative_to(ORCHESTRATOR).parts[0]


def test_every_folder_has_a_layer():
    assert {folder_of(file) for file in sources()} <= allowed_includes().keys()


def test_includes_go_only_to_lower_layers():
    allowed = allowed_includes()
    includes = [(file, path) for file in sources()
                for path in re.findall(r'^#include "(.*?)"', file.read_text(), re.M)]
    assert includes
    assert [f"{file.relative_to(SOURCE)} includes {path}" for file, path in includes
            if path.split("/")[0] not in allowed[folder_of(file)]] == []


def test_only_one_module_knows_where_an_attempts_files_are():
    owners = {"attempts", "sandbox", "guest", "model"}
    finds_them = re.compile(r"\.attempts\(\)|sandbox::Folder|sandbox\.folder|folder_of\(")
    touching = {folder_of(file) for file in sources() if finds_them.search(file.read_text())}
    assert "attempts" in touching
    assert touching <= owners
