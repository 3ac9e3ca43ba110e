<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="6"
	failures="2"
	disabled="1"
	skipped="2"
	hostname=""
	time="0"
	timestamp="2027-01-02T05:56:23"
	>
	<testcase name="adds" classname="adds" time="0.00796224" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="wrong" classname="wrong" time="0.00471929" status="fail">
		<failure message=""/>
		<system-out>not ok 1
</system-out>
	</testcase>
	<testcase name="missing" classname="missing" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out>Unable to find executable: nope</system-out>
	</testcase>
	<testcase name="later" classname="later" time="0.00139737" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="off" classname="off" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="crash" classname="crash" time="0.00315473" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
</testsuite>
