<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE testsuites SYSTEM "junit.dtd">
<testsuites tests="3" failures="1">
  <testsuite name="isolation" tests="3" skipped="1" timestamp="2026-11-02T10:00:00">
    <testcase classname="net" name="caf&#233;"><flakyFailure message="once"/></testcase>
    <testcase name="files"><rerunError><![CDATA[<denied>]]></rerunError></testcase>
    <testcase name="later" status="notrun"/>
  </testsuite>
</testsuites>
