#!/usr/bin/env bash
# Each reporter alone, on a stored run of 1,000 requirements and 10,000 containers.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/reports/lib.sh
. "$SRC/tests/reports/lib.sh"

fleet 1000 10000 '"json"'
assay run fleet.cfg -o stored 2>err
for reporter in terminal markdown html xlsx oscal sarif junit; do
	measure 3 "$ASSAY" report stored $reporter -o run
	# Only the workbook lists every target of every check.
	[ $reporter = xlsx ] && bound=4 || bound=2
	target "$reporter: 1,000 requirements, 10,000 containers ($PEAK MB)" "$WALL" "<" "$bound" s
done
finish
