#!/usr/bin/env bash
# What every report format must say, and must not.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/reports/lib.sh
. "$SRC/tests/reports/lib.sh"

READABLE=(terminal markdown html xlsx)
# shellcheck disable=SC2034 # "say" takes it by name
ALL=("${READABLE[@]}" oscal poam sarif junit)

read_reports() {
	need_program cmark-gfm
	ready "$1"
	formats words "$1"
}

# say FORMATS TEXT...: each format in the named list says each text.
say() {
	local -n names=$1
	local name text
	for name in "${names[@]}"; do
		for text in "${@:2}"; do has "words/$name" "$text"; done
	done
}

# comes_first FORMAT TEXT LATER
comes_first() { grep -qF -- "$2" < <(sed "s/$3.*//" "words/$1") || fail "$1: '$2' is not before '$3'"; }

test_every_format_gives_the_limits_notices_and_terms() {
	read_reports plain
	say ALL "Acceptance is the assessor's decision" "Untested surfaces are outside the conclusion" \
		"Bounded tests cannot show escape to be impossible" "These terms are fictional." \
		"For the client only" "Delete after 90 days" "supports a decision to correct them" \
		"1 source is stale" "1 source is sanitised"
	if grep -iE '[0-9] ?%|per ?cent|score|\bgrade' words/*; then fail "a report gives a score"; fi
}

test_every_format_leads_to_file_line_and_digest() {
	local line
	read_reports plain
	line=$(jq -r 'select(.data.name // "" | test("builder")).source.line' plain/records/runtime-config.jsonl)
	say ALL terms/1 "Workloads run unprivileged" "Runs in privileged mode" "pods.yaml:$line" \
		"$(sha256sum <"$HERE/engagement/pods.yaml" | cut -c 1-64)"
}

test_readable_formats_have_every_section() {
	read_reports plain
	say READABLE "Whether to book the assessment" "A customer asked for evidence" "not stated" \
		"Supply a current version of design.txt" "sanitised: host names removed" \
		"stale: valid until 2025-01-31" "owner Operations; revision 2; dated 2026-10-01" \
		"The diagram omits the proxy" "Accepted by Platform lead until 2027-03-31" \
		"CI hosts" "No probe tests it." "The tag has moved." "Only claimed" \
		"Programs that open connections" "The signal arrived." \
		"The case was declared, but nothing was observed." \
		"Has its own process namespace (holds, configured)" "was seen. (fails, observed)"
}

test_files_fold_under_their_package_unless_they_need_a_look() {
	read_reports plain
	say READABLE "With 2 files." "It is setuid root. It belongs to netcat." /etc/git.conf
	lacks words/terminal /usr/bin/nc
	lacks words/markdown /usr/bin/nc
	has words/html "/usr/bin/nc (added)"
	has words/xlsx "/usr/bin/nc (added)"
	comes_first terminal /etc/git.conf "Kind: cache file"
	has words/terminal "Kind: cache file"
	comes_first terminal /usr/lib/netcat/helper "With 2 files"
	grep -qE 'netcat, /etc/git.conf, .* Findings to revisit: terms/8' words/terminal
}

test_a_review_is_never_called_readiness() {
	read_reports met
	say READABLE "Technical review"
	say ALL "Each requirement that applies is demonstrated" "7 changes set the deployed image apart" \
		"1 link of the supply chain is contradicted" "1 probe case reached what should be denied"
	if grep -il readiness words/* met/report.html; then fail "a review is called readiness"; fi
}

test_a_failed_step_comes_first_and_never_looks_clean() {
	local name
	read_reports met_but_failed
	same "$(jq -r '.findings[].status' met_but_failed/result.json)" demonstrated
	say ALL "This run is incomplete" 'The collector step "design" failed' absent.txt \
		"Part of the review did not run"
	lacks words/ "Each requirement that applies"
	for name in "${READABLE[@]}"; do comes_first "$name" "This run is incomplete" "Whether to book"; done
}

test_imported_evidence_is_labelled_and_its_failures_are_told() {
	read_reports imported
	say ALL "Evidence supplied by Customer was collected on their side" "supplied by Customer" \
		"This run is incomplete" 'step "run+1.design" failed' absent.txt
	lacks words/ "Each requirement that applies"
}

test_each_subject_is_named_and_drawn_apart() {
	read_reports subjects
	say ALL "For browser: Nothing was supplied"
	has words/markdown "(coder) (Demonstrated)"
	has words/markdown "(browser) (Evidence gap)"
	same "$(grep -o '<figcaption>[^<]*' subjects/report.html | sort | uniq -c | xargs)" \
		"2 <figcaption>Subject: browser 2 <figcaption>Subject: coder"
}

test_malformed_records_show_no_pass() {
	read_reports malformed
	say READABLE Incomplete Missing
	for text in Denied Verified; do lacks words/terminal "$text:"; done
}

test_a_run_without_findings_is_no_pass() {
	read_reports empty
	say ALL "This run has no findings" "That is not a pass" "supports no decision"
}

test_checks_are_shown_when_there_are_no_findings() {
	echo "collectors = ( { plugin = \"runtime-config\"; path = \"$HERE/engagement/pods.yaml\"; } );
		mappers = [ \"runtime\" ]; reporters = [ \"terminal\" ];" >e.cfg
	engage 0 e.cfg
	has out "Fails: runtime.not-privileged"
	has out "1 fails, 1 holds"
}

test_a_clarification_request_stands_alone() {
	read_reports unclear
	say ALL "Who will assess it" "Nothing has been assessed" "Acceptance is the assessor's decision"
	say READABLE "Clarification request"
	for text in "Gap map" "Control gap" "Preparation plan" terms/1 netcat "has no findings"; do
		lacks words/ "$text"
	done
}

test_hostile_text_stays_text() {
	local shown='<script>alert(1)</script><img src=//evil.example/a onerror=alert(2)> " onfocus="alert(3)'
	read_reports hostile
	say ALL "$shown" "**strong** _slant_ ~~struck~~ \`code\` | cell" 'title\x07 \x0d # heading \u202e \uffff \u009b end'
	say READABLE "[link](https://evil.example/b)" "]]> &amp; {0} {{title}}"
	if grep -lP '[\x00-\x09\x0b-\x1f\x{80}-\x{9f}\x{202e}\x{ffff}]' words/*; then fail "a control survived"; fi
}

test_the_same_records_give_the_same_bytes() {
	local file
	ready plain
	exits 0 assay report plain markdown html xlsx oscal sarif junit -o again
	for file in again/*; do cmp "$file" "plain/${file#again/}"; done
	mkdir "another place" && cd "another place"
	TZ=Asia/Tokyo review 0 -j 1
	for file in terminal.txt report.{md,html,xlsx,sarif} assessment-results.json poam.json junit.xml; do
		cmp "run/$file" "../plain/$file"
		lacks "run/$file" "$SUITE"
		lacks "run/$file" "$SRC"
	done
}

run_tests
