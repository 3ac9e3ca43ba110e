"""The gate reads what a check's test runners say, on its output and in the reports that they write."""

from harness.calc import ADD_MUL, BREAK, calc_job
from harness.specs import pre, task

# A runner that prints nothing: each file in cases/ is a test, and holds what goes inside its <testcase>.
WRITE_REPORT = """mkdir -p out
{
    echo '<testsuite>'
    for case in cases/*; do echo "<testcase name='${case#*/}'>$(cat "$case")</testcase>"; done
    echo '</testsuite>'
} > out/report.xml
"""
RED_REPORT = "<testsuite><testcase name='old'><failure/></testcase></testsuite>"


def reporting_job(origin, script, **keys):
    origin.commit({"report.sh": WRITE_REPORT, "cases/first": "", "cases/second": "", "old.xml": RED_REPORT})
    return pre(origin, task("a", script), **{"verify": "sh report.sh"} | keys)


def test_a_run_that_reports_a_failure_does_not_land_though_it_exits_with_0(home, origin):
    home.configure(max_strikes=1, verify_reruns=0)

    job = home.run(calc_job(origin, task("a", BREAK), verify="make test || true"), "blocked")

    assert "unittest reported that 1 test failed: tests.test_calc.Calc.test_add" in job["reason"]
    assert job["branch"] not in origin.branches()


def test_a_test_that_is_now_skipped_is_named_though_another_takes_its_place(home, origin):
    home.configure(max_strikes=1)
    script = "echo '<skipped/>' > cases/second; touch cases/third"

    job = home.run(reporting_job(origin, script), "blocked")

    assert "no longer runs 1 test: second" in job["reason"]


def test_a_failure_in_a_junit_report_does_not_land(home, origin):
    home.configure(max_strikes=1, verify_reruns=0)

    job = home.run(reporting_job(origin, "echo '<failure/>' > cases/second"), "blocked")

    assert "JUnit XML reported that 1 test failed: second" in job["reason"]


def test_only_what_the_command_itself_reports_is_read(home, origin):
    setup = "echo '1 failed in 0.01s'; sed s/old/setup/ old.xml > setup.xml; sleep 0.1"
    verify = "cp old.xml copy.xml; sed s/old/linked/ old.xml > red; ln -s red link.xml; sh report.sh"

    job = home.run(reporting_job(origin, ADD_MUL, setup=setup, verify=verify))

    assert job["verified"]
