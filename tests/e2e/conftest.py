"""Fixtures: `home` (the real programs in a temporary folder), `origin`, `model` and `kube`."""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import engine  # noqa: E402
from harness.browser import chromium, page  # noqa: E402, F401
from harness.home import LOOPS, Home  # noqa: E402
from harness.kube.cluster import Cluster, can_run  # noqa: E402
from harness.kube.faults import seeded_cuts  # noqa: E402
from harness.model_server import ModelServer  # noqa: E402
from harness.origin import Origin  # noqa: E402
from harness.providers import StrictServer  # noqa: E402

CUT_SEED = os.environ.get("LOOPS_TEST_CUT_SEED", "1")


def pytest_addoption(parser):
    parser.addoption("--agents", action="store_true", help="run the real agent programs, and nothing else")
    parser.addoption("--upgrade", action="store_true", help="upgrade a running release, and nothing else")
    parser.addoption("--cheats", action="store_true", help="run the whole table of cheats, and nothing else")
    parser.addoption("--compose", action="store_true", help="test the package and image, and nothing else")
    parser.addoption("--cluster", action="store_true", help="test on real Kubernetes, and nothing else")
    parser.addoption("--vm", action="store_true", help="run the package in qemu, and nothing else")
    parser.addoption("--pods", action="store_true", help="run each home's sandboxes on the scripted cluster")
    parser.addoption("--store-home", action="store_true", help="with --upgrade: write format_1/ again")


def pytest_collection_modifyitems(config, items):
    for suite in ("agents", "upgrade", "cheats", "cluster", "compose", "vm"):
        items[:] = [item for item in items if bool(item.get_closest_marker(suite)) == config.getoption(suite)]


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("contract"):
        metafunc.parametrize("in_pods", [False, True], ids=["here", "in-pods"], indirect=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("docker") and item.config.getoption("pods"):
        pytest.skip("it is about Docker")
    if item.get_closest_marker("docker") and engine.runtime() != "docker":
        pytest.skip("no Docker engine answers")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    for name in ("home", "vps"):
        if report.when == "call" and report.failed and name in item.funcargs:
            report.sections.extend(item.funcargs[name].evidence())


def pytest_terminal_summary(terminalreporter, config):
    used = "local" if config.getoption("cheats") else engine.runtime()
    used = "kubernetes" if config.getoption("pods") else used
    if not config.getoption("vm"):
        terminalreporter.write_line(f"Runtime of the sandboxes: {used or 'none works here'}")
    for report in terminalreporter.stats.get("skipped", []):
        terminalreporter.write_line(f"Left out: {report.nodeid} ({report.longrepr[2].split(': ', 1)[-1]})")


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    """The name of the runtime that the tests use, with its image made."""
    assert LOOPS.exists(), f"{LOOPS} is missing: run ./run build, or set LOOPS_BUILD"
    if engine.runtime() is None:
        pytest.skip("no Docker engine answers, and bubblewrap cannot make namespaces")
    if engine.runtime() == "docker":
        folder = tmp_path_factory.mktemp("image")
        subprocess.run([LOOPS, "init", folder], check=True, stdout=subprocess.DEVNULL)
        with open(Path(tempfile.gettempdir()) / f"agent-loops-image-{os.getuid()}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            subprocess.run([LOOPS, "--home", folder, "image", "build", "base", "--bootstrap", "--missing"],
                           check=True)
    return engine.runtime()


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def strict():
    """A second provider's server. What it had to refuse fails the test."""
    with StrictServer() as server:
        yield server
    assert server.complaints == []


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path / "origin.git", {"README.md": "# Example\n"})


@pytest.fixture
def kube(tmp_path):
    """The scripted cluster. The `home` of a test that asks for it runs its sandboxes there."""
    if not can_run():
        pytest.skip("bubblewrap cannot make namespaces")
    with Cluster(tmp_path / "kube") as made:
        yield made


@pytest.fixture
def in_pods(request):
    return getattr(request, "param", False) or "kube" in request.fixturenames or request.config.option.pods


@pytest.fixture
def home(request, tmp_path, runtime, model, in_pods):
    kube = request.getfixturevalue("kube") if in_pods else None
    contract = request.node.get_closest_marker("contract")
    if kube and contract and contract.kwargs.get("cut", True):
        kube.fault_for = seeded_cuts(f"{CUT_SEED} {request.node.name}")
    made = Home(tmp_path / "home", runtime, model, kube)
    yield made
    made.close()
