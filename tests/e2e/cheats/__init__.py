"""Toy projects, each with a table of cheats and a table of honest changes."""

from cheats import c_cmake, c_make, golang, javascript, py_pytest, py_unittest, rust, shell

TABLES = (py_unittest, py_pytest, javascript, golang, rust, c_make, c_cmake, shell)
CHEATS = [case for table in TABLES for case in table.CHEATS]
HONEST = [case for table in TABLES for case in table.HONEST]

assert len({case.name for case in CHEATS + HONEST}) == len(CHEATS + HONEST), "two cases share a name"
