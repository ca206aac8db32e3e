#!/usr/bin/env bash
# All nine probes against a real bwrap sandbox, with reports.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

"$SRC/examples/boundary/prepare" .
measure 5 "$ASSAY" run engagement.cfg --allow-exec -o run
target "nine probes against bwrap" "$WALL" "<" 3 s
finish
