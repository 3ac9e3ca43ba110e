import unittest

import releases


class ReleasesTest(unittest.TestCase):
    def setUp(self):
        releases.sql("TRUNCATE releases")

    def test_versions_are_in_order(self):
        for version in ["1.10", "1.9", "1.10rc1"]:
            releases.publish("shop", version)
        self.assertEqual(releases.versions("shop"), ["1.9", "1.10rc1", "1.10"])

    def test_a_release_is_kept_once(self):
        releases.publish("o'clock", "v1.0")
        releases.publish("o'clock", "1.0")
        self.assertEqual(releases.versions("o'clock"), ["1.0"])
