#!/usr/bin/env bash
# Merges a fleet's 200 runs, each of 50 pods, and draws the conclusions.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

mkdir shards
cp "$SRC"/examples/fleet/{shard,merge}.cfg .
sed -i 's/expect = 3/expect = 200/' merge.cfg
for shard in {1..200}; do
	for pod in {1..50}; do
		echo "--- { apiVersion: v1, kind: Pod, metadata: { name: p$shard-$pod }, spec: { containers: [ { name: c } ] } }"
	done >"shards/$shard.yaml"
	assay run shard.cfg --collect-only --set "shard=$shard" -o "runs/$shard" 2>/dev/null
done
measure 3 "$ASSAY" run merge.cfg -o run
[ "$(grep -c '"type":"runtime.pod"' run/records/run.jsonl)" = 10000 ]
target "Merging 200 runs of 50 pods, with reports" "$WALL" "<" 10 s
finish
