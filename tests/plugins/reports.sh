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
		"For the client only" "Delete after 90 days" "A control is missing or fails for 2 of 10 applicable requirements" \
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
		"stale: valid until 2025-01-31" "owned by Operations; revision 2; dated 2026-10-01" \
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
	say ALL "Each requirement that applies is demonstrated" "7 differences were found" \
		"1 link of the supply chain is contradicted" "1 probe case reached what should be denied"
	if grep -il readiness words/* met/report.html; then fail "a review is called readiness"; fi
}

test_a_failure_that_no_requirement_asks_about_is_in_the_conclusion() {
	read_reports met
	say READABLE "However, " "checks fail that no requirement asks for (" "contradicted by the evidence"
	has words/sarif "checks fail that no requirement asks for ("
	has met/report.html 'class="conclusion doubt"'
	exits 0 assay report met markdown brief=true -o short
	grep -qE '^\*\*Each requirement.*However, .* more\)\.\*\*$' short/report.md
}

test_the_workbook_has_the_workloads_that_other_formats_leave_out() {
	fleet 1 510 '"html", "xlsx"'
	exits 0 assay run fleet.cfg -o run
	has run/report.html "10 more entries are not shown here. The workbook lists them all"
	"$PYTHON" -m zipfile -e run/report.xlsx book
	has book/xl/workbook.xml '<sheet name="Workloads"'
	same "$(grep -oE '>pod-[0-9]+/agent<' book/xl/sharedStrings.xml | sort -u | wc -l)" 510
	has book/xl/sharedStrings.xml "The 510 workloads share the host"
}

test_a_pass_that_is_only_stated_says_so_among_the_checks() {
	jq -nc '{type: "check", data: {check: "acme.sealed", outcome: "holds", basis: ("stated", "observed")}}' >checks.jsonl
	echo 'collectors = ( { plugin = "command"; argv = [ "cat", "checks.jsonl" ]; } ); reporters = [ "terminal" ];' >e.cfg
	engage 0 e.cfg --allow-exec
	has out "Holds, as stated: acme.sealed"
	has out "2 hold (1 only as stated)"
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
		"This run is incomplete" 'step "design" in theirs failed' absent.txt \
		"1 imported run was not checked against a signing key"
	lacks words/ "Each requirement that applies"
}

test_a_fleet_is_summed_up_with_its_senders_terms() {
	local job
	# shellcheck disable=SC2016
	echo 'engagement = { owner = "Customer"; handling = "Keep it in the EU"; };
		variables = { job = ""; };
		collectors = ( { plugin = "runtime-config"; path = "${job}.yaml"; } );' >job.cfg
	cp "$HERE/engagement/pods.yaml" 1.yaml
	for job in 1 2 3 4 5 6 7; do
		assay run job.cfg --collect-only --set job=$job -o jobs/$job 2>err || [ $job != 1 ]
	done
	echo 'schemes = [ "sandbox-boundary" ]; collectors = ( { plugin = "run"; path = "jobs/*"; } );
		mappers = [ "runtime", "gap-map" ]; reporters = [ "terminal", "html" ];' >e.cfg
	assay run e.cfg -o run >out 2>err || [ $? = 3 ]
	has out 'The collector step "runtime-config" in jobs/2 failed: 2.yaml'
	has out '2 more steps failed: "runtime-config" in jobs/6, "runtime-config" in jobs/7.'
	has out "Why: 7.yaml"
	same "$(grep -c '^This run is incomplete:' out)" 5
	has out "Imported: 7 runs"
	has out "Evidence read: 8 sources"
	same "$(grep -c 'Handling, as asked by Customer: Keep it in the EU' out)" 1
	same "$(grep -oP 'href="#\Ksource-[^"]+' run/report.html | sort -u |
		grep -vxFf <(grep -oP ' id="\K[^"]+' run/report.html) || true)" "" "links that lead nowhere"
}

test_a_source_about_another_digest_is_listed_as_stale() {
	echo 'scheme = { id = "s"; revision = "1"; };
		requirements = ( { id = "1"; title = "Described"; needs = ( { document = "design"; } ); } );' >s.cfg
	echo text >design.txt
	echo "schemes = ( { plugin = \"scheme-file\"; path = \"s.cfg\"; } ); mappers = [ \"gap-map\" ];
		collectors = ( { plugin = \"document\"; kind = \"design\"; path = \"design.txt\";
		                 source = { owner = \"QA\"; revision = \"1\"; date = \"2026-11-01\";
		                            applies_to = \"sha256:$(printf 'ab%.0s' {1..32})\"; }; } );
		reporters = [ \"terminal\" ];" >e.cfg
	engage 0 e.cfg --as-of 2026-11-20
	has out "1 source is stale"
	has out "Caution: stale: it applies to sha256:abababababab"
}

test_a_summary_of_many_tests_opens_down_to_its_source() {
	seq -f '<testcase classname="isolation" name="n%g"/>' 200 |
		sed '150s|/>|><failure/></testcase>|; 1i <testsuite>
			$a </testsuite>' >tests.xml
	echo 'scheme = { id = "s"; revision = "1"; };
		requirements = ( { id = "1"; title = "Tested"; needs = ( { test = "isolation.n?"; } ); },
		                 { id = "2"; title = "More"; needs = ( { test = "isolation.n??"; } ); },
		                 { id = "3"; title = "All"; needs = ( { test = "isolation.*"; } ); } );' >s.cfg
	echo 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } ); mappers = [ "gap-map" ];
		collectors = ( { plugin = "test-records"; path = "tests.xml";
		                 source = { owner = "QA"; revision = "1"; date = "2026-11-01"; }; } );
		reporters = [ "html", "markdown" ];' >e.cfg
	engage 0 e.cfg --as-of 2026-11-20
	[ "$(records evidence.summary length)" -gt 0 ]
	has run/report.html ">tests.xml:11</a>"
	has run/report.html ">tests.xml:151</a>"
	has run/report.md "tests.xml:151"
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

test_targets_that_are_not_listed_are_counted() {
	jq -nc 'range(310) | {type: "check", data: {check: "acme.sealed", target: "t\(.)", basis: "stated",
		detail: "open", outcome: (if . < 3 then "unknown" elif . < 300 then "fails" else "holds" end)}}' >checks.jsonl
	echo 'collectors = ( { plugin = "command"; argv = [ "cat", "checks.jsonl" ]; } );
		reporters = [ "terminal", "markdown", "html" ];' >e.cfg
	engage 0 e.cfg --allow-exec
	has out "297 fail, 3 are unknown, 10 hold (10 only as stated)"
	has out "t8: open (fails, stated); and 294 more"
	has run/report.md "t14: open (fails, stated); and 288 more"
	has run/report.html "Show 296 more"
	has run/report.html '<li>t206: open (fails, stated)</li><li class="quiet">and 96 more,'
}

# The host stores a record as its plugin spelt it, and only the usual spelling is read as text.
test_the_spelling_of_a_record_changes_no_report() {
	mkdir plugins
	cc -shared -fPIC -I"$SRC/sdk" -o plugins/spelt.so "$HERE/spelt.c"
	echo 'collectors = [ "spelt" ]; reporters = [ "terminal", "json" ];' >e.cfg
	engage 0 e.cfg --plugin-dir plugins
	has run/records/spelt.jsonl 'f\u0061ils'
	has out "Records: 12 fail"
	sed -n 's/^  {"id":"spelt:[0-9]*",\("check":.*}\),\?$/\1/p' run/result.json | uniq -c >entries
	has entries '9 "check":"acme.sealed","outcome":"fails","basis":"stated","detail":"a/b","acme":[0,1]}'
	has entries '3 "check":"acme.sealed","outcome":"fails","basis":"stated","detail":"a/b","acme":[0,10.0]}'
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
