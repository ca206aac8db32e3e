#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

test_every_fuzzer_survives_its_seeds_and_a_short_run() {
	need_shared
	FUZZ_WORK=$PWD "$SRC/tests/fuzz/run" -seed=1 -runs=600 | tee out
	same "$(grep -cE 'DONE +cov: [0-9]{2}' out)" "$(grep -vc '^#' "$SRC/tests/fuzz/targets")"
}

run_tests
