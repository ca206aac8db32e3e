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

test_the_reference_of_record_types_is_current() {
	exits 0 python3 "$SRC/build-aux/records-page.py"
	diff "$SRC/docs/records.md" out || fail "run build-aux/records-page.py > docs/records.md"
}

test_the_tables_of_plugins_and_checks_are_whole() {
	local name
	exits 0 assay plugins --json
	for name in $(jq -r '.[].name' out); do has "$SRC/docs/plugins.md" "[\`$name\`]"; done
	for name in $(jq -r '.[] | select(.kind != "scheme").checks | keys[]' out); do
		has "$SRC/docs/checks.md" "\`$name\`"
	done
}

test_every_link_leads_somewhere() {
	local page target
	cd "$SRC"
	while IFS=: read -r page target; do
		target=${target#](}
		[ -e "$(dirname "$page")/${target%%[#)]*}" ] || fail "$page links to $target"
	done < <(grep -roE --include='*.md' '\]\([^):]+\)' README.md docs examples plugins schemes)
}

run_tests
