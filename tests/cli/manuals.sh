#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

test_every_option_and_check_is_in_its_manual() {
	local name kind words word manual count=0
	exits 0 assay plugins --json
	while read -r name kind words; do
		manual=$SRC/plugins/${kind}s/$name/README.md
		[ "$kind" != scheme ] || manual=$SRC/schemes/$name/README.md
		has "$manual" "# $name"
		for word in $words; do
			grep -qF "\`$word\`" "$manual" ||
				{ [ "$kind" = probe ] && has "$SRC/docs/probes.md" "\`$word\`"; } ||
				fail "$manual lacks $word"
		done
		count=$((count + 1))
	done < <(jq -r '.[] | [.name, .kind, .options[].name, (.checks // {} | keys[])] | join(" ")' out)
	same $count "$(find "$BUILD/plugins/.libs" -name '*.so' | wc -l)"
}

test_every_record_type_has_a_schema() {
	local type
	exits 0 assay plugins --json
	for type in $(jq -r '[.[].produces[]] - ["*"] | unique[]' out); do
		has "$SRC/sdk/schemas/$type.json" "\"$type\""
	done
}

run_tests
