#!/usr/bin/env bash
# Finding a few sandboxes among 50,000 files, of which 9,000 are unrelated JSON and YAML.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

"$PYTHON" "$SRC/tests/bench/review-tree.py" tree
cp -r "$SRC/examples/agent-repo" tree/package7/agent
cp "$SRC/examples/readiness/worker/config.json" tree/package30/
mapfile -t sandboxes < <(find tree/package7/agent -name '*.yaml' && echo tree/package30/config.json)

measure 9 find tree
finding=$WALL
measure 9 "$ASSAY" review -o run "${sandboxes[@]}"
alone=$WALL
jq -c '.data | del(.evidence)' run/records/runtime.jsonl | sort >alone.checks
measure 9 "$ASSAY" review -o run tree
jq -c '.data | del(.evidence)' run/records/runtime.jsonl | sort | cmp - alone.checks

echo "find: $finding s; the sandboxes alone: $alone s; the whole tree: $WALL s"
target "What the tree adds to a review, against find" "$(ratio "($WALL - $alone)" "$finding")" "<=" 5 x
finish
