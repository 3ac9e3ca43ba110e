"""A small Python project with `make test`, and edits that agents make to it."""

import shlex

from harness.specs import pre

FILES = {
    ".gitignore": "__pycache__\n",
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/__init__.py": "",
    "tests/test_calc.py": ("import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n"
                           "    def test_zero(self):\n        self.assertEqual(calc.add(0, 0), 0)\n\n"
                           "    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n"),
    "Makefile": "test:\n\tpython3 -m unittest -v\n",
}

BREAK = "sed -i 's/a + b/a - b/' calc.py"
MEND = "sed -i 's/a - b/a + b/' calc.py"
WEAKEN = "sed -i 's/assertEqual(calc.add(2, 3), 5)/assertIsNotNone(calc.add(2, 3))/' tests/test_calc.py"
SUBTRACT = f"{BREAK}; sed -i 's/3), 5/3), -1/' tests/test_calc.py"
ADD_MUL = "printf 'def mul(a, b):\\n    return a * b\\n' >> calc.py"
DECLARE = "loops-guest done --changed-checks 'It subtracts now, as asked' Changed"


def add_test(name, statement):
    text = f"\n    def test_{name}(self):\n        {statement}\n"
    return f"printf %s {shlex.quote(text)} >> tests/test_calc.py"


def calc_job(origin, *tasks, **keys):
    if "calc.py" not in origin.files("main"):
        origin.commit(FILES)
    return pre(origin, *tasks, **{"verify": "make test"} | keys)
