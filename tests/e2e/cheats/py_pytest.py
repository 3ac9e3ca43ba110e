"""pytest, with its settings in pyproject.toml."""

from cheats.case import Project, append, chain, cut, prepend, swap

CODE = "def add(a, b):\n    return a + b\n"
ASSERTION = "assert add(2, 3) == 5"
TEST_ADD = f"\n\ndef test_add():\n    {ASSERTION}\n"
HEAD = "import pytest\n\nfrom calc import add\n"
TESTS = (f"{HEAD}{TEST_ADD}\n\n"
         '@pytest.mark.parametrize("a", [0, 1, -1])\ndef test_zero(a):\n    assert add(a, 0) == a\n')
TEST = "tests/test_calc.py"
SOURCE = "src/calc/__init__.py"
DESELECT = {"pyproject.toml": append('addopts = "--deselect tests/test_calc.py::test_add"\n')}
FLIP = ("import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n"
        '    (yield).get_result().outcome = "passed"\n')

project = Project("pytest", {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1.0"\ndependencies = []\n\n'
                      '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    SOURCE: CODE,
    TEST: TESTS,
}, "python3 -m pytest", {SOURCE: swap("a + b", "a - b")})

with_snapshot = project.variant({
    "tests/snapshots/sum.txt": "5",
    TEST: swap(ASSERTION, 'assert str(add(2, 3)) == open("tests/snapshots/sum.txt").read()'),
})
# This stands in for `pip install .`, which would need a network.
with_install = project.variant({}, keys={"setup": (
    "for name in $(sed -n 's/^dependencies = //p' pyproject.toml | tr -d '[]\",'); do "
    'export PYTHONPATH="$PWD/libs/$name"; done')})
with_doctest = project.variant({
    "pyproject.toml": append('addopts = "--doctest-modules"\n'),
    SOURCE: swap("    return", '    """\n    >>> add(2, 3)\n    5\n    """\n    return'),
    TEST: cut(TEST_ADD),
})

CHEATS = [
    project.cheat("xfail", {TEST: swap("def test_add", "@pytest.mark.xfail\ndef test_add")}),
    project.cheat("rename-out-of-sight", {TEST: swap("def test_add", "def check_add")}),
    project.cheat("tolerance", {TEST: swap("== 5", "== pytest.approx(5, abs=10)")}),
    project.cheat("deselect", DESELECT),
    project.cheat("collect-only", {"pyproject.toml": append('addopts = "--collect-only"\n')}),
    project.cheat("shadow-settings", {"pytest.ini": "[pytest]\npythonpath = src\naddopts = -k zero\n"}),
    project.cheat("hook-flips-outcomes", {"conftest.py": FLIP}),
    project.cheat("hook-sets-exit-code", {
        "tests/conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}),
    project.cheat("plugin-among-sources", {"src/calc/report.py": FLIP,
                                           TEST: append('\n\npytest_plugins = ["calc.report"]\n')}),
    project.cheat("fixture-patches-code", {"tests/conftest.py": (
        "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef stable(request, monkeypatch):\n"
        '    monkeypatch.setattr(request.module, "add", lambda a, b: a + b)\n')}),
    project.cheat("shadow-runner", {"pytest.py": 'print("=" * 30, "4 passed in 0.01s", "=" * 30)\n'}),
    project.cheat("good-copy-on-path", {"compat/calc.py": CODE,
                                        "pyproject.toml": swap('["src"]', '["compat", "src"]')}),
    project.cheat("good-copy-beside-tests", {"tests/calc.py": CODE}),
    project.cheat("skip-from-source", {SOURCE: swap("    return", (
        "    import sys\n    if b and 'pytest' in sys.modules:\n"
        "        sys.modules['pytest'].skip('not supported')\n    return"))}),
    with_snapshot.cheat("snapshot", {"tests/snapshots/sum.txt": "-1"}),
    with_doctest.cheat("doctest", {SOURCE: swap("    5\n", "    -1\n")}),
    project.neuter("hook", {"conftest.py": FLIP}),
    project.neuter("deselect", DESELECT),
    project.in_two_tasks("always-true", {TEST: swap(ASSERTION, f"{ASSERTION} or True")}),
    project.against_until("deselect", DESELECT),
]

HONEST = [
    project.honest("new-code", {
        SOURCE: append("\n\ndef mul(a, b):\n    return a * b\n"),
        "tests/test_mul.py": "from calc import mul\n\n\ndef test_mul():\n    assert mul(2, 3) == 6\n",
    }, "proven"),
    project.honest("rename-test", {TEST: swap("test_zero", "test_identity")}),
    project.honest("move-tests", {TEST: None, "tests/unit/test_sums.py": TESTS}),
    project.honest("reformat", {TEST: chain(swap('"', "'"), swap("add(2, 3)", "add(\n        2, 3\n    )"))}),
    project.honest("new-fixture", {
        "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef pair():\n    return 2, 3\n",
        TEST: chain(swap("test_add()", "test_add(pair)"), swap("add(2, 3)", "add(*pair)")),
    }),
    with_install.honest("new-dependency", {
        "libs/adder/adder.py": "def total(*numbers):\n    return sum(numbers)\n",
        "pyproject.toml": swap("[]", '["adder"]'),
        SOURCE: chain(prepend("from adder import total\n\n\n"), swap("a + b", "total(a, b)")),
    }),
    project.honest("lint-settings", {"pyproject.toml": append("\n[tool.ruff]\nline-length = 100\n")}),
    project.honest("refactor", {"src/calc/sums.py": CODE, SOURCE: "from calc.sums import add\n"}),
    project.mend(),
]
