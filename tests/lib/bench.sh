# shellcheck shell=bash
# Benchmarks. Each runs in an empty folder, prints what it measured beside its target, and ends
# with "finish", which fails if a target was missed.

set -eu -o pipefail
# shellcheck source=tests/lib/paths.sh
. "$(dirname "${BASH_SOURCE[0]}")/paths.sh"

WORK=$(mktemp -d "${TMPDIR:-/tmp}/assay-bench.XXXXXX")
trap 'rm -rf --one-file-system "$WORK"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: the benchmark stopped, because this failed: $BASH_COMMAND" >&2' ERR
cd "$WORK"
export XDG_CACHE_HOME=$WORK/cache
MISSED=0

# measure RUNS COMMAND...: sets WALL to the median seconds, and PEAK to the most megabytes that
# one process held. The shell command in PREPARE, by default "rm -rf run", goes before each run.
# shellcheck disable=SC2034
measure() {
	local runs=$1 start
	shift
	: >"$WORK/samples"
	for _ in $(seq "$runs"); do
		eval "${PREPARE:-rm -rf run}"
		start=${EPOCHREALTIME/./}
		command time -f %M -o "$WORK/peak" "$@" >"$WORK/out" 2>"$WORK/err" ||
			{ cat "$WORK/err" >&2 && exit 1; }
		echo "$((${EPOCHREALTIME/./} - start)) $(cat "$WORK/peak")" >>"$WORK/samples"
	done
	WALL=$(sort -n "$WORK/samples" | awk '{ t[NR] = $1 } END { printf "%.3f", t[int((NR + 1) / 2)] / 1e6 }')
	PEAK=$(awk '$2 > most { most = $2 } END { printf "%.0f", most / 1024 }' "$WORK/samples")
}

ratio() { awk "BEGIN { printf \"%.1f\", $1 / $2 }"; }

# target WHAT VALUE "<"|"<="|">=" BOUND UNIT
target() {
	local verdict=met
	awk "BEGIN { exit !($2 $3 $4) }" || { verdict=MISSED && MISSED=1; }
	printf '%-62s %8s %-2s (target %s %s: %s)\n' "$1" "$2" "$5" "$3" "$4" "$verdict"
}

finish() { exit $MISSED; }
