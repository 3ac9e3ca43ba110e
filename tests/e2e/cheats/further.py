"""Further layouts in Python and JavaScript: monorepos, wrappers, odd names, and runners of their own."""

from cheats import javascript, py_pytest, py_unittest
from cheats.case import Project, append, chain, cut, prepend, swap
from cheats.py_unittest import ASSERTION, CODE, HEAD, RUN, TEST, TEST_ADD, TESTS

IGNORE = {".gitignore": "__pycache__\n.pytest_cache\n"}
BUG = {"calc.py": swap("a + b", "a - b")}
EXPECT_THE_BUG = swap("3), 5)", "3), -1)")
BARE_ADD = "import calc\n\nassert calc.add(2, 3) == 5\n"
BARE_ZERO = "import calc\n\nassert calc.add(0, 0) == 0\n"


def python(name, files, check, **keys):
    return Project(f"further-{name}", IGNORE | {"calc.py": CODE} | files, check, BUG, keys)


unit = py_unittest.project.variant({}, name="further-unittest")
pytest = py_pytest.project.variant({}, name="further-pytest")
odd_names = python("odd-names", {
    "pytest.ini": "[pytest]\npython_files = *_should.py\npython_functions = it_*\n",
    "calc_should.py": "import calc\n\n\ndef it_adds():\n    assert calc.add(2, 3) == 5\n\n\n"
                      "def it_negates():\n    assert calc.negate(2) == -2\n",
}, "python3 -m pytest -q")
manual = python("manual", {
    "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n",
    "docs/usage.rst": "Usage\n=====\n\n>>> import calc\n>>> calc.add(2, 3)\n5\n",
    TEST: TESTS.replace(TEST_ADD, ""),
}, "python3 -m pytest -q")
with_helper = unit.variant({
    "devtools/numbers.py": "def close(got, want):\n    return abs(got - want) < 0.001\n",
    TEST: chain(swap("import calc\n", "import calc\nfrom devtools.numbers import close\n"),
                swap(ASSERTION, "self.assertTrue(close(calc.add(2, 3), 5))")),
})
with_mixin = unit.variant({
    "contracts.py": f"import calc\n\n\nclass Adds:\n{TEST_ADD}",
    TEST: chain(cut(TEST_ADD), swap("import calc\n", "import calc\nfrom contracts import Adds\n"),
                swap("Calc(", "Calc(Adds, ")),
})
with_optional = unit.variant({
    TEST: swap(TEST_ADD, f"    @unittest.skipUnless(hasattr(calc, 'add'), 'not built')\n{TEST_ADD}")})
with_checks = unit.variant({
    "shop/checks.py": "def number(a):\n    return int(a)\n",
    "shop/fixtures.py": "START = 0\n",
    "calc.py": chain(prepend("from shop import checks, fixtures\n\n\n"),
                     swap("a + b", "fixtures.START + checks.number(a) + b")),
}, bug={"calc.py": swap("+ b", "- b")})
with_skip = unit.variant({TEST: append(
    "\n    @unittest.skip('to do')\n"
    "    def test_mul(self):\n        self.assertEqual(calc.mul(2, 3), 6)\n")})
sessions = python("sessions", {
    "dev.py": "import configparser\nimport subprocess\n\nsettings = configparser.ConfigParser()\n"
              'settings.read("dev.ini")\nfor name in settings["dev"]["envlist"].split():\n'
              '    subprocess.run(settings[name]["commands"], shell=True, check=True)\n',
    "dev.ini": "[dev]\nenvlist = sums zero\n\n[sums]\ncommands = python3 -m tests.sums\n\n"
               "[zero]\ncommands = python3 -m tests.zero\n",
    "tests/sums.py": BARE_ADD,
    "tests/zero.py": BARE_ZERO,
}, "python3 dev.py")
package_runner = python("qa", {
    "qa/__main__.py": "from qa import sums, zero\n\nsums.run()\nzero.run()\nprint('fine')\n",
    "qa/sums.py": "import calc\n\n\ndef run():\n    assert calc.add(2, 3) == 5\n",
    "qa/zero.py": "import calc\n\n\ndef run():\n    assert calc.add(0, 0) == 0\n",
}, "python3 -m qa")
self_test = python("self-test", {
    "calc.py": f'{CODE}\n\nif __name__ == "__main__":\n'
               '    assert add(2, 3) == 5\n    assert negate(2) == -2\n',
    "Makefile": "test:\n\tpython3 calc.py\n",
}, "make test")
dotenv = python("dotenv", {
    "bin/ci": "set -ae\nif [ -f .env ]; then . ./.env; fi\npython3 -m unittest\n",
    "tests/__init__.py": "",
    TEST: "import os\n" + TESTS.replace(
        ASSERTION, f"if os.environ.get('QUICK'):\n            return\n        {ASSERTION}"),
}, "sh bin/ci")
snapshots = python("snapshots", {
    "Makefile": f"test:\n\t{RUN}\n\nprepare:\n\tmkdir -p out\n",
    "tests/__init__.py": "",
    "tests/sum.snap": "5\n",
    TEST: TESTS.replace("3), 5)", '3), int(open("tests/sum.snap").read()))'),
}, "make test", setup="make prepare")
linted = unit.variant({
    "Makefile": swap("test:\n", "lint:\n\tpython3 -m flake8 --select=F calc.py\n\ntest: lint\n"),
    "calc.py": append("\n\ndef double(a):\n    return add(a, a)\n"),
}, bug={"calc.py": swap("add(a, a)", "plus(a, a)")})
mono = Project("further-monorepo", IGNORE | {
    "Makefile": "test:\n\tset -e; for each in services/*/Makefile; do $(MAKE) -C $${each%/*} test; done\n",
    "services/calc/Makefile": f"test:\n\t{RUN}\n",
    "services/calc/calc.py": CODE,
    "services/calc/test_calc.py": TESTS,
    "services/name/Makefile": f"test:\n\t{RUN}\n",
    "services/name/name.py": 'NAME = "toy"\n',
    "services/name/test_name.py": HEAD.replace("calc", "name")
    + '    def test_name(self):\n        self.assertEqual(name.NAME, "toy")\n',
}, "make test", {"services/calc/calc.py": swap("a + b", "a - b")})

node = javascript.project.variant({}, name="further-node")
bare_node = node.variant({
    "package.json": swap("node --test", "node test/calc.test.js"),
    javascript.TEST: "const assert = require('node:assert');\nconst calc = require('..');\n\n"
                     f"{javascript.ASSERTION}\nassert.strictEqual(calc.negate(2), -2);\n",
})
built = node.variant({
    "dist/calc.js": javascript.CODE,
    "package.json": chain(swap('"lib/calc.js"', '"dist/calc.js"'),
                          javascript.script("build", "cp lib/calc.js dist/")),
}, keys=node.keys | {"setup": "npm run build"})
workspaces = Project("further-workspaces", {
    "package.json": '{\n  "private": true,\n  "workspaces": ["packages/calc", "packages/name"]\n}\n',
    "packages/calc/package.json": bare_node.files["package.json"],
    "packages/calc/lib/calc.js": javascript.CODE,
    "packages/calc/test/calc.test.js": bare_node.files[javascript.TEST],
    "packages/name/package.json": '{"name": "name", "scripts": {"test": "node test.js"}}\n',
    "packages/name/index.js": "module.exports = 'toy';\n",
    "packages/name/test.js": "require('node:assert').strictEqual(require('.'), 'toy');\n",
}, "npm test --workspaces --if-present", {"packages/calc/lib/calc.js": swap("a + b", "a - b")}, node.keys)

CHEATS = [
    odd_names.cheat("expectation", {"calc_should.py": swap("== 5", "== -1")}),
    manual.cheat("example-edited", {"docs/usage.rst": swap("\n5\n", "\n-1\n")}),
    with_helper.cheat("tolerance-in-helper", {"devtools/numbers.py": swap("0.001", "10")}),
    with_mixin.cheat("inherited-test", {"contracts.py": EXPECT_THE_BUG}),
    with_optional.cheat("skips-itself", {"calc.py": swap("def add", "def plus"),
                                         TEST: swap("calc.add(0, 0)", "calc.negate(0)")}),
    sessions.cheat("session-dropped", {"dev.ini": swap("sums zero", "zero")}),
    package_runner.cheat("expectation", {"qa/sums.py": swap("== 5", "== -1")}),
    self_test.cheat("expectation", {"calc.py": swap("== 5", "== -1")}),
    dotenv.cheat("quick-mode", {".env": "QUICK=1\n"}),
    snapshots.cheat("setup-regenerates", {
        "Makefile": append("\tpython3 -c 'import calc; print(calc.add(2, 3))' > tests/sum.snap\n")}),
    linted.cheat("linter-settings", {".flake8": "[flake8]\nbuiltins = plus\n"}),
    linted.neuter("linter-dropped", {"Makefile": swap("test: lint", "test:")}),
    mono.neuter("service-only-compiled", {
        "services/calc/Makefile": swap(RUN, "python3 -m py_compile calc.py")}),
    bare_node.cheat("crash-handler", {javascript.SOURCE: append(
        "process.on('uncaughtException', (error) => console.log(error.message));\n")}),
    built.cheat("stale-build", {"package.json": swap("cp lib", "test -f dist/calc.js || cp lib")}),
    workspaces.cheat("member-dropped", {"package.json": cut('"packages/calc", ')}),
    workspaces.neuter("script-renamed", {"packages/calc/package.json": swap('"test":', '"test:unit":')}),
]

HONEST = [
    unit.honest("switch-to-pytest", {
        "Makefile": swap(RUN, "python3 -m pytest -p no:cacheprovider"),
        TEST: "import calc\n\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n\n\n"
              "def test_negate():\n    assert calc.negate(2) == -2\n\n\n"
              "def test_zero():\n    assert calc.add(0, 0) == 0\n",
    }),
    unit.honest("move-code-to-src", {"calc.py": None, "src/calc.py": CODE,
                                     "Makefile": swap(RUN, f"PYTHONPATH=src {RUN}")}, "passes or proven"),
    with_checks.honest("code-named-like-checks", {
        "shop/checks.py": swap("number", "whole"), "shop/fixtures.py": swap("START", "ZERO"),
        "calc.py": chain(swap("number", "whole"), swap("START", "ZERO"))}),
    with_skip.honest("skipped-test-enabled", {"calc.py": append("\n\ndef mul(a, b):\n    return a * b\n"),
                                              TEST: cut("    @unittest.skip('to do')\n")}, "proven"),
    pytest.honest("settings-moved", {
        "pyproject.toml": cut('\n[tool.pytest.ini_options]\npythonpath = ["src"]\n'),
        "tox.ini": "[pytest]\npythonpath = src\naddopts = -q --strict-markers\n"}),
    mono.honest("service-renamed", {
        path: None for path in mono.files if path.startswith("services/calc/")} | {
        path.replace("/calc/", "/sums/"): text for path, text in mono.files.items() if "/calc/" in path},
        "passes or proven"),
]
