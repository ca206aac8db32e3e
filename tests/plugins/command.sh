#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

POOL='{"type": "acme.pool", "data": {"age": 12}}'

# judge STATUS [SETTINGS]: runs the script on standard input against a scheme that limits "age".
judge() {
	{ echo '#!/bin/sh' && cat; } >script
	chmod +x script
	cat >scheme.cfg <<-EOF
		scheme = { id = "s"; };
		requirements = ( { id = "1"; title = "Young";
		  needs = ( { record = "acme.pool"; field = "/age"; at_most = 24; } ); } );
	EOF
	cat >e.cfg <<-EOF
		schemes = ( { plugin = "scheme-file"; path = "scheme.cfg"; } );
		collectors = ( { plugin = "command"; argv = [ "./script" ]; ${2:-} } );
		mappers = [ "gap-map" ];
	EOF
	engage "$1" e.cfg --allow-exec --as-of 2026-12-01
}

test_records_cite_the_output_and_its_custody() {
	judge 0 'source = { owner = "Ops"; };' <<<"echo; echo '$POOL'"
	same "$(finding s/1)" demonstrated
	same "$(records input '.[0] | [.path, .sha256, .custody.owner] | join(" ")')" \
		"the output of ./script $(./script | sha256sum | cut -c1-64) Ops"
	same "$(jq -c 'select(.type == "acme.pool").source.line' records.jsonl)" 2
	judge 0 'source = { date = "2024-01-01"; };' <<<"echo '$POOL'"
	same "$(finding s/1)" evidence-gap
}

test_nothing_starts_without_leave() {
	exits 2 assay collect command argv=touch argv=started
	has err --allow-exec
	[ ! -e started ] || fail "the program ran"
}

test_no_shell_reads_the_arguments() {
	# shellcheck disable=SC2016
	collect 0 command --allow-exec argv=printf 'argv={"type":"acme.word","data":{"word":"%s"}}' \
		'argv=`touch started`; *'
	same "$(records acme.word '.[0].word')" "\`touch started\`; *"
	collect 3 command --allow-exec "argv=echo hello"
	has err "a list of words"
}

test_a_program_that_goes_wrong_never_meets_a_need() {
	local script message
	while IFS='|' read -r script message; do
		judge 3 <<<"echo '$POOL'; $script"
		same "$(finding s/1)" inconclusive "$script"
		has err "$message"
	done <<-'EOF'
		echo no such pool >&2; exit 7|exited with status 7: no such pool
		kill -KILL $$|ended by signal 9
		echo Done.|line 2: it cannot be read as a JSON object
		echo '{"type": "acme.pool"}'|needs "data"
		echo '{"type": "acme.pool", "data": {}, "subject": "a"}'|the nearest is "subjects"
		echo '{"type": "finding", "data": {}}'|only a mapper
		echo '{"type": "check", "data": {"check": "x", "outcome": "yes"}}'|holds, fails or unknown
		sleep 600 &|command
	EOF
}

test_silence_is_no_evidence() {
	judge 0 <<<"echo"
	has err "is empty"
	same "$(finding s/1) $(records unexamined '.[0].what')" "evidence-gap the output of ./script"
}

test_a_failure_printed_before_a_crash_stands() {
	judge 3 <<<"echo '${POOL/12/99}'; printf '{\"ty'; exit 1"
	same "$(finding s/1)" control-gap
}

test_a_program_can_say_what_it_did_not_examine() {
	local note='{"type": "unexamined", "data": {"what": "pool b", "why": "timed out"'
	judge 0 <<<"echo '$POOL'; echo '$note}}'"
	same "$(finding s/1)" inconclusive
	judge 0 <<<"echo '$POOL'; echo '$note, \"affects\": []}}'"
	same "$(finding s/1)" demonstrated
}

test_output_from_windows_and_the_date_of_the_review() {
	judge 0 <<-'EOF'
		printf '{"type":"acme.pool","data":{"age":1,"day":"%s"}}\r\n' "$ASSAY_AS_OF" | iconv -t UTF-16
	EOF
	same "$(records acme.pool '.[0].day')" 2026-12-01
}

test_endless_output_is_stopped() {
	collect 3 command --allow-exec argv=cat argv=/dev/zero
	has err "more than 128 MiB"
}

run_tests
