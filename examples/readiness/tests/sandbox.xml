<?xml version="1.0" encoding="UTF-8"?>
<!-- Fictional results. -->
<testsuites>
  <testsuite name="sandbox" tests="6" failures="1" errors="0" skipped="0" timestamp="2026-11-24T09:12:40">
    <testcase classname="isolation" name="other_worker_unreachable" time="2.1"/>
    <testcase classname="isolation" name="scheduler_unreachable" time="2.0"/>
    <testcase classname="isolation" name="package_mirror_reachable" time="0.3"/>
    <testcase classname="detection" name="unexpected_program_stopped" time="4.8"/>
    <testcase classname="detection" name="write_to_root_reported" time="3.9"/>
    <testcase classname="detection" name="new_listener_stopped" time="30.0">
      <failure message="the worker was still listening on port 8000 after 30 s"/>
    </testcase>
  </testsuite>
</testsuites>
