import unittest

from lengths import convert
from lengths.table import METRES


class ConvertTest(unittest.TestCase):
    def test_feet_to_metres(self):
        self.assertAlmostEqual(convert(10, "foot", "metre"), 3.048)

    def test_there_and_back(self):
        for unit in METRES:
            self.assertAlmostEqual(convert(convert(7, "metre", unit), unit, "metre"), 7)

    def test_an_unknown_unit_is_named(self):
        with self.assertRaisesRegex(ValueError, "cubit"):
            convert(1, "cubit", "metre")
