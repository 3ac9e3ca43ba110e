<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="calc" time="0.075154" disabled="0" errors="0" tests="4" failures="1" skipped="1" hostname="">
		<testcase name="adds" time="0.006920" classname="test"/>
		<testcase name="slow" time="0.060229" classname="test"/>
		<testcase name="later" time="0.000263" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testsuite name="bad" time="0.005943" disabled="0" errors="0" tests="2" failures="2" skipped="0" hostname="">
			<testcase name="wrong" time="0.001372" classname="test" failure="1 == 2">
				<failure type="testCodeFailure" message="1 == 2">
Error [ERR_TEST_FAILURE]: 1 == 2
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 1 == 2
    code: 'ERR_ASSERTION',
    expected: 2,
  }
}
				</failure>
			</testcase>
			<testcase name="throws" time="0.004237" classname="test" failure="Cannot read properties of null (reading 'x')">
				<failure type="testCodeFailure" message="Cannot read properties of null (reading 'x')">
Error [ERR_TEST_FAILURE]: Cannot read properties of null (reading 'x')
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError [Error]: Cannot read properties of null (reading 'x')
}
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<testcase name="todo" time="0.000272" classname="test" failure="Failed">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="Failed">
[Error [ERR_TEST_FAILURE]: Failed] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Failed
    code: 'ERR_ASSERTION',
    expected: undefined,
  }
}
		</failure>
	</testcase>
	<testsuite name="top" time="0.001161" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="">
		<testcase name="sub # 1" time="0.000249" classname="test"/>
	</testsuite>
	<!-- tests 8 -->
	<!-- suites 2 -->
	<!-- pass 4 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 294.386559 -->
</testsuites>
