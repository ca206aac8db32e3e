#!/usr/bin/env bash
# The readiness example, with its four reports.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

measure 11 "$ASSAY" run -o run --as-of 2026-12-01 "$SRC/examples/readiness/engagement.cfg"
target "The readiness example" "$WALL" "<" 0.2 s
finish
