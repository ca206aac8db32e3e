# shellcheck shell=bash
# Whole-program tests. A test file sources this, defines test_* functions and ends with run_tests.
# Each function runs in an empty folder of its own, with its own home and cache, under "set -eu".
# "bash FILE PATTERN" runs only the functions that match. KEEP=1 keeps the folders.
# The file exits with 1 if a test fails or none matches.

# shellcheck source=tests/lib/paths.sh
. "$(dirname "${BASH_SOURCE[0]}")/paths.sh"

SKIPPED=77
FAILURES=0
ONLY=${1:-}

# A folder that lasts for the whole file, for what is slow to make.
SUITE=$(mktemp -d "${TMPDIR:-/tmp}/assay-test.XXXXXX")
chmod 755 "$SUITE"
trap '[ -n "${KEEP:-}" ] || { chmod -R u+rwX "$SUITE"; rm -rf --one-file-system "$SUITE"; }' EXIT

# Bash drops the status of a substitution among a command's arguments, so a failure also leaves a file.
fail() {
	local depth=${#BASH_LINENO[@]}
	echo "FAILED at line ${BASH_LINENO[depth < 4 ? depth - 2 : depth - 4]}: $*" | tee -a "$SUITE/.failed" >&2
	exit 1
}

# An error of jq fails the test wherever it happens; "command jq" is for a test that expects one.
# jq 1.6 exits with the status of its last input, so its messages count too. Statuses 1 and 4 are the
# answers of -e, and 141 is a reader that had read enough.
jq() {
	local status=0 messages=$SUITE/.jq.$BASHPID
	command jq "$@" 2>"$messages" || status=$?
	if [[ $status != @(0|1|4|141) ]] || { [ -s "$messages" ] && grep -qE '^(jq: |parse )error' "$messages"; }; then
		fail "jq $*"$'\n'"$(head -c 2000 "$messages")"
	fi
	[ ! -s "$messages" ] || cat "$messages" >&2
	return $status
}

# Under CI everything is provided, so a skip is a failure.
skip() {
	[ -z "${CI:-}" ] || fail "cannot skip under CI: $*"
	echo "$*" >"$SUITE/.skipped"
	exit $SKIPPED
}

need_shared() { [ -d "$SHARED/public" ] || skip "the shared folder is not beside the project"; }
need_root() { [ "$(id -u)" = 0 ] || skip "needs root"; }
need_program() {
	local program
	for program; do type -P "$program" >/dev/null || skip "$program is not installed"; done
}
# For a program that build-aux/peers installs, so that the skip can say so.
need_peer() {
	local program
	for program; do
		type -P "$program" >/dev/null || skip "without build-aux/peers, $program is not installed"
	done
}

# So that nothing which a test starts can be led to the machine's own proxies.
clear_proxies() {
	local name
	for name in $(compgen -e); do [[ ${name,,} != *_proxy ]] || unset "$name"; done
}

# Runs a command when the test ends, however it ends; the last one deferred runs first.
defer() { DEFERRED="$(printf '%q ' "$@") || :; $DEFERRED"; }

# exits STATUS COMMAND...: leaves its output in the files "out" and "err".
exits() {
	local wanted=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	[ "$status" = "$wanted" ] || fail "exit $status, not $wanted: $*"$'\n'"$(head -c 4000 err)"
}

same() {
	[ ! -e "$SUITE/.failed" ] || exit 1
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'${3:+ ($3)}"
}
has() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -c 2000 "$1")"; }
lacks() {
	[ -e "$1" ] || fail "there is no $1"
	if grep -rqF -- "$2" "$1"; then fail "$1 holds '$2'"; fi
}

# Sets records aside, to be held against their schemas when the file ends.
remember() { cat "$@" >>"$SUITE/.records"; }

# collect STATUS PLUGIN [NAME=VALUE...]: leaves the records in "records.jsonl".
collect() {
	exits "$1" "$ASSAY" collect "${@:2}"
	mv out records.jsonl
	remember records.jsonl
}

# engage STATUS FILE [OPTION...]: leaves the run in "run", and its records in "records.jsonl".
engage() {
	rm -rf run records.jsonl
	exits "$1" "$ASSAY" run -o run "${@:2}"
	if [ -d run/records ]; then
		cat run/records/*.jsonl >records.jsonl
		remember records.jsonl
	fi
}

# records TYPE [FILTER]: a jq filter over the array of that type's data, with their subjects.
records() {
	jq -rcn --arg type "$1" "[inputs | select(.type == \$type) |
		(if .subjects then {subjects} else {} end) + .data] | ${2:-.}" records.jsonl
}

# The distinct outcomes of a check, and the status of the finding SCHEME/ID.
outcome() { records check "map(select(.check == \"$1\").outcome) | unique | join(\",\")"; }
finding() { records finding ".[] | select(.scheme + \"/\" + .requirement == \"$1\") | ${2:-.status}"; }

report_case() {
	local number=$1 name=${2//_/ } status=$3 log=$4
	if [ "$status" = 0 ]; then
		echo "ok $number - $name"
	elif [ "$status" = $SKIPPED ] && [ -s "$SUITE/.skipped" ]; then
		echo "ok $number - $name # SKIP $(cat "$SUITE/.skipped")"
	else
		FAILURES=$((FAILURES + 1))
		echo "not ok $number - $name"
		tail -n 60 "$log" | sed 's/^/# /'
	fi
}

run_tests() {
	local number=0 name status
	[ ! -e "$SUITE/.failed" ] || report_case $((++number)) "the file sets itself up" 1 "$SUITE/.failed"
	for name in $(compgen -A function test_ | grep -e "$ONLY"); do
		mkdir -p "$SUITE/$name" "$SUITE/$name.home"
		rm -f "$SUITE/.skipped" "$SUITE/.failed"
		(
			set -Eeu -o pipefail
			shopt -s inherit_errexit
			DEFERRED=:
			trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
			trap 'eval "$DEFERRED"' EXIT
			export HOME=$SUITE/$name.home
			export XDG_CACHE_HOME=$HOME/.cache XDG_CONFIG_HOME=$HOME/.config
			export XDG_STATE_HOME=$HOME/.local/state
			cd "$SUITE/$name"
			"$name"
		) >"$SUITE/$name.log" 2>&1 </dev/null
		status=$?
		if [ -e "$SUITE/.failed" ]; then
			status=1
			grep -qF -- "$(head -n 1 "$SUITE/.failed")" "$SUITE/$name.log" ||
				cat "$SUITE/.failed" >>"$SUITE/$name.log"
		fi
		report_case $((++number)) "${name#test_}" $status "$SUITE/$name.log"
	done
	[ $number -gt 0 ] || report_case $((++number)) "no test matches '$ONLY'" 1 /dev/null
	if [ -s "$SUITE/.records" ]; then
		"$PYTHON" "$SRC/tests/lib/validate.py" "$SRC/sdk/schemas" "$SUITE/.records" \
			>"$SUITE/.log" 2>&1
		status=$?
		report_case $((++number)) "records match their schemas" $status "$SUITE/.log"
	fi
	[ -z "${KEEP:-}" ] || echo "# kept in $SUITE"
	echo "1..$number"
	[ $FAILURES = 0 ]
}
