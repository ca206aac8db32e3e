#!/usr/bin/env bash
# The terminal and markdown reporters.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/reports/lib.sh
. "$SRC/tests/reports/lib.sh"

# on_terminal COLUMNS: prints the report on a real terminal, into "screen".
on_terminal() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	sed -i 's/^reporters.*/reporters = [ "terminal" ];/' engagement.cfg
	TERM=xterm script -qec "stty cols $1; '$ASSAY' run engagement.cfg --allow-exec --as-of 2026-11-20 2>err" /dev/null |
		tr -d '\r' >screen
}

test_a_terminal_gets_colour_and_its_own_width() {
	need_program script
	on_terminal 70
	has screen $'\e[1;31mControl gaps (2):\e[0m'
	sed -E 's/\x1b\[[0-9;]*m//g' screen >plain
	same "$(grep -vE '[0-9a-f]{64}' plain | wc -L)" 70
	NO_COLOR=1 on_terminal 70
	cmp screen plain
}

test_a_pipe_gets_whole_lines_and_bullets_that_match() {
	ready plain
	has plain/terminal.txt "A control is missing or fails for 2 of 10 applicable requirements (terms/1 and terms/2). \
Correct these first. Of the rest, 2 are inconclusive, 2 lack evidence and 1 needs an outside opinion."
	has plain/terminal.txt "  - 1 source is stale"
	same "$(grep -c '^  - .*\.$' plain/terminal.txt)" 0
}

test_the_title_of_an_open_requirement_does_not_read_as_a_pass() {
	ready plain
	has plain/terminal.txt "terms/1 Not met: Workloads run unprivileged"
	has plain/terminal.txt "terms/4 Not established: "
	has plain/terminal.txt "terms/8 The host network is out of reach"
}

test_a_mended_need_does_not_hide_that_its_requirement_is_open() {
	fleet 1 1235 '"terminal"'
	jq '.items |= .[1234:]' fleet.json >one.json && mv one.json fleet.json
	exits 0 assay run fleet.cfg -o before
	sed -i 's/"privileged": true/"privileged": false/' fleet.json
	exits 0 assay run fleet.cfg -o after --baseline before
	has out "Is not privileged (the requirement is still open: Inconclusive)"
}

test_the_summary_gives_every_fix() {
	echo 'scheme = { id = "s"; revision = "1"; };
		requirements = ( { id = "1"; title = "Listed"; needs = ( { check = "acme.listed"; } ); } );' >s.cfg
	jq -nc '{type: "check", data: ({outcome: "fails", basis: "observed", target: "box", detail: "It is open"} +
		({check: "acme.listed"}, {check: "runtime.resources-limited", remedy: "Limit processes",
			other_fixes: [{remedy: "Limit memory"}]}))}' >checks.jsonl
	echo 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } ); mappers = [ "gap-map" ];
		collectors = ( { plugin = "command"; argv = [ "cat", "checks.jsonl" ]; } );
		reporters = ( { plugin = "terminal"; brief = true; } );' >e.cfg
	engage 0 e.cfg --allow-exec
	has out "Limit processes. Limit memory."
	has out "Fix: $(records request 'map(select(.kind == "change"))[0].what' | tr -d '"')"
}

test_the_summary_names_the_gaps_that_it_has_no_room_to_explain() {
	seq -f '{ id = "%g"; title = "Listed"; needs = ( { check = "acme.listed"; } ); }' 8 | paste -sd, |
		sed 's/.*/scheme = { id = "s"; revision = "1"; }; requirements = ( & );/' >s.cfg
	echo '{"type":"check","data":{"check":"acme.listed","outcome":"fails","basis":"observed"}}' >checks.jsonl
	echo 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } ); mappers = [ "gap-map" ];
		collectors = ( { plugin = "command"; argv = [ "cat", "checks.jsonl" ]; } );
		reporters = ( { plugin = "terminal"; brief = true; } );' >e.cfg
	engage 0 e.cfg --allow-exec
	has out "Control gaps (6 of 8)"
	has out "Also not met: s/7, s/8"
}

test_kinds_of_gap_are_kept_apart() {
	ready plain
	same "$(sed -n '/^Gap map/,/^Preparation/p' plain/terminal.txt | grep -oE '^[A-Z][^(:]*\([0-9]+\)|^  terms/[0-9]+' | xargs)" \
		"Control gaps (2) terms/1 terms/2 Inconclusive (2) terms/3 terms/11 Evidence gaps (2) terms/4 terms/10 \
External opinions needed (1) terms/5 Documented (2) terms/6 terms/7 Demonstrated (1) terms/8 Not applicable (1) terms/9"
	lacks plain/terminal.txt $'\e'
}

test_hostile_text_adds_no_element_to_markdown() {
	local name
	need_program cmark-gfm
	ready plain hostile
	for name in plain hostile; do
		cmark-gfm --unsafe -e table -e autolink -e strikethrough "$name/report.md" >"$name.html"
		formats elements "$name.html" | grep -vx code >"$name.elements"
	done
	grep -qx table plain.elements
	diff plain.elements hostile.elements
	has hostile.html "<code>someone@evil.example</code>"
}

test_a_brief_report_fits_a_comment() {
	local long
	long=$(printf '<&>%.0s' {1..700})
	{
		echo "scheme = { id = \"big\"; revision = \"1\"; notice = \"Mind the gap.\"; }; requirements = ("
		seq -f "{ id = \"%g\"; title = \"$long\"; needs = ( { document = \"plan\"; } ); }" 300 | paste -sd,
		echo ");"
	} >s.cfg
	echo "engagement = { name = \"$long\"; }; schemes = ( { plugin = \"scheme-file\"; path = \"s.cfg\"; } );
		mappers = [ \"gap-map\" ]; reporters = ( { plugin = \"markdown\"; brief = true; } );" >e.cfg
	engage 0 e.cfg
	[ "$(wc -c <run/report.md)" -lt 65536 ]
	has run/report.md "Evidence gap: **300**"
	has run/report.md "and 290 more, not shown here"
	has run/report.md 'Supply a document of kind "plan"'
	has run/report.md "Mind the gap."
	has run/report.md "Bounded tests cannot show escape to be impossible."
}

test_a_brief_report_fits_with_the_terms_of_many_senders() {
	local long job
	long=$(printf '<&>%.0s' {1..700})
	for job in {1..12}; do
		echo "engagement = { handling = \"$job $long\"; retention = \"$job $long\"; };
			collectors = ( { plugin = \"runtime-config\"; path = \"$HERE/engagement/pods.yaml\"; } );" >job.cfg
		exits 0 assay run job.cfg --collect-only -o "jobs/$job"
	done
	echo 'collectors = ( { plugin = "run"; path = "jobs/*"; } );
		reporters = ( { plugin = "markdown"; brief = true; } );' >e.cfg
	engage 0 e.cfg
	[ "$(wc -c <run/report.md)" -lt 65536 ]
	has run/report.md "more, not shown here"
	has run/report.md "Bounded tests cannot show escape to be impossible."
}

run_tests
