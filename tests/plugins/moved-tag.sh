#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

open_findings() {
	records finding 'map(select(.status | IN("demonstrated", "documented") | not) |
		"\(.requirement)=\(.status)") | sort | join(" ")'
}

links() { records chain.link 'map(.status) | join(" ")'; }

# No link is verified unless its findings are demonstrated, nor contradicted unless one is a control gap.
agrees() {
	same "$(jq -c '(.findings | map({("image." + .requirement): .status}) | add) as $of |
		[.links[] | [$of[.checks[]] | values] as $found | select(
			(.status == "verified" and any($found[]; . != "demonstrated")) or
			(.status == "contradicted" and all($found[]; . != "control-gap"))).from]' run/result.json)" '[]'
}

test_the_example_shows_the_whole_chain_and_its_variant_closes_the_gaps() {
	need_program busybox openssl
	exits 0 "$SRC/examples/moved-tag/prepare" 'an example'
	engage 1 'an example/engagement.cfg' --fail-on open
	same "$(open_findings)" "$(echo change-approved=control-gap change-retested=evidence-gap \
		{deployed-is-reviewed,inputs-verified,inventory-accurate,pinned,provenance-bound}=control-gap)"
	same "$(links)" "claimed contradicted missing verified missing contradicted contradicted"
	agrees
	lacks run/report.md "| Passed"
	same "$(records request '.[0].blocks[0]')" image-supply-chain/deployed-is-reviewed
	has out "not the reviewed image"
	has run/report.md net-helper
	has run/report.md /usr/local/bin/sandbox-helper
	grep -qE '^\| [0-9]+ \| Generate the SBOM.*found/sbom.cdx.json' run/report.md
	lacks 'an example' 'PRIVATE KEY'

	engage 0 'an example/closed.cfg'
	same "$(open_findings)" deployed-is-reviewed=control-gap
	same "$(links)" "$(echo verified{,,,} claimed contradicted verified)"
	agrees
	has run/report.md "| Passed"
	lacks run/report.md "| Open"
	lacks run/report.md "Checks to repeat"

	sed -i '/id = "reviewed"/s/images:reviewed.*/images:stable"; digest = "'"$(
		records change '.[0].target')"'"; },/' 'an example/closed.cfg'
	engage 0 'an example/closed.cfg' --fail-on open
	same "$(links)" "$(echo verified{,,,} claimed verified{,})"
	agrees

	exits 2 "$SRC/examples/moved-tag/prepare" 'an example'
	has err "is not empty"
}

run_tests
