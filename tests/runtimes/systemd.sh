#!/usr/bin/env bash
# Holds the reading of services against systemd's own programs. None of them starts a service.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

SYSTEMD=$PEERS/systemd

# The unpacked programs have their libraries beside them.
use_systemd() {
	need_peer "$SYSTEMD/usr/bin/systemd-analyze"
	LD_LIBRARY_PATH=$(echo "$SYSTEMD"/usr/lib/*/systemd)
	export LD_LIBRARY_PATH PATH=$SYSTEMD/usr/bin:$PATH
}

test_the_table_has_every_directive() {
	use_systemd
	"$SYSTEMD/lib/systemd/systemd" --dump-configuration-items |
		awk '/^\[/ { on = /^\[(Unit|Service|Install)\]/ } on { sub(/=.*/, "="); print }' >all.service
	[ "$(wc -l <all.service)" -gt 300 ] || fail "systemd lists too few directives"
	collect 0 runtime-config path=all.service
	same "$(records runtime.container length)" 1
	lacks records.jsonl "does not know"
}

test_random_units_agree_with_systemd_analyze() {
	use_systemd
	"$PYTHON" "$SRC/tests/runtimes/random-units.py" "$ASSAY" --seed "${SEED:-1}" --count "${COUNT:-300}"
}

test_the_samples_agree_with_systemd_analyze() {
	need_shared
	use_systemd
	"$PYTHON" "$SRC/tests/runtimes/random-units.py" "$ASSAY" "$SHARED"/public/sandboxes/systemd/*.service
}

run_tests
