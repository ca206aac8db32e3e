#!/usr/bin/env bash
# As tests/sandboxes/generated.sh, for the real sandboxes of Codex and of sandbox-runtime. Only their
# sandbox commands are run, which need no account.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# Nearly half of the checks can never hold for these sandboxes.
LEAST_HELD=0.2

# The summary is shown when the test passes too.
exec 4>&1

test_no_setting_that_holds_is_reached_by_a_probe() {
	need_root
	need_program bwrap busybox ip unshare
	need_peer codex srt node rg socat
	local apart=(unshare --mount --net --ipc --uts --pid --fork --mount-proc --kill-child) status=0
	"${apart[@]}" true 2>start.log || skip "cannot make namespaces: $(tail -n 1 start.log)"
	mkdir "$SUITE/ground"
	PEERS=$PEERS "${apart[@]}" bash "$SRC/tests/sandboxes/ground.sh" "$SUITE/ground" \
		"$PYTHON" "$SRC/tests/sandboxes/generated.py" "$ASSAY" --seed "${SEED:-1}" \
		--count "${COUNT:-10}" --engines "${ENGINES:-codex,srt}" --least-held $LEAST_HELD 4>&- |
		sed -u 's/^/# /' >&4 || status=$?
	same $status 0 "the lines above say why"
}

run_tests
