<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="4" skipped="2" tests="13" time="0.073" timestamp="2027-01-02T06:13:32.952338+00:00" hostname=""><testcase classname="tests.test_a" name="test_ok" time="0.000" /><testcase classname="tests.test_a" name="test_p[a b]" time="0.001" /><testcase classname="tests.test_a" name="test_p[c - d]" time="0.000" /><testcase classname="tests.test_a" name="test_skip" time="0.000"><skipped type="pytest.skip" message="later">/workspace/tests/test_a.py:5: later</skipped></testcase><testcase classname="tests.test_a" name="test_xf" time="0.000"><skipped type="pytest.xfail" message="known" /></testcase><testcase classname="tests.test_a" name="test_xp" time="0.000" /><testcase classname="tests.test_a" name="test_flaky" time="0.002" /><testcase classname="tests.test_a" name="test_flaky" time="0.000" /><testcase classname="tests.test_a" name="test_nested" time="0.000" /><testcase classname="tests.test_b" name="test_assert" time="0.001"><failure message="assert 1 == 2">&gt;   def test_assert(): assert 1 == 2
                       ^^^^^^^^^^^^^
E   assert 1 == 2

tests/test_b.py:2: AssertionError</failure></testcase><testcase classname="tests.test_b" name="test_with_a_name_so_long_that_no_message_fits_after_it" time="0.000"><failure message="AttributeError: module 'os' has no attribute 'nope'">&gt;   def test_with_a_name_so_long_that_no_message_fits_after_it(): os.nope
                                                                  ^^^^^^^
E   AttributeError: module 'os' has no attribute 'nope'

tests/test_b.py:3: AttributeError</failure></testcase><testcase classname="tests.test_b" name="test_attr" time="0.000"><failure message="AttributeError: module 'os' has no attribute 'nope'">&gt;   def test_attr(): os.nope
                     ^^^^^^^
E   AttributeError: module 'os' has no attribute 'nope'

tests/test_b.py:4: AttributeError</failure></testcase><testcase classname="tests.test_b" name="test_raises" time="0.000"><failure message="Failed: DID NOT RAISE ValueError">def test_raises():
&gt;       with pytest.raises(ValueError): pass
E       Failed: DID NOT RAISE ValueError

tests/test_b.py:6: Failed</failure></testcase><testcase classname="tests.test_b" name="test_fix" time="0.000"><error message="failed on setup with &quot;OSError: x&quot;">@pytest.fixture
&gt;   def bad(): raise OSError("x")
               ^^^^^^^^^^^^^^^^^^
E   OSError: x

tests/test_b.py:8: OSError</error></testcase></testsuite></testsuites>