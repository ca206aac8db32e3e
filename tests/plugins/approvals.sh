#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

A=sha256:$(printf 'a%.0s' {1..64})
B=sha256:$(printf 'b%.0s' {1..64})

rows() { records approval 'map([.row, .digest[7:8], .tag, .decision, .approver, .decided, .ticket] | map(values) | join(" ")) | join(", ")'; }

test_a_table_gives_each_decision() {
	cat >log.csv <<-END
		[Fictional] change log

		Date;Image;Digest;Decision;Approver;Ticket
		2026-03-01;box:stable;${A^^};Approved;Sécurité;CHG-1
		2 March 2026;box:stable;;approved;Security;
		2026-03-03T12:00:00+02:00;box@$B;;Rejected;Security;
		2026-03-04;;$B;pending;;
		;;box@$A;Rolled back;;
	END
	collect 0 approvals path=log.csv
	same "$(rows)" '1 a approved Sécurité 2026-03-01 CHG-1, 2 box:stable approved Security 2026-03-02, 3 b rejected Security 2026-03-03T10:00:00Z, 4 a rollback'
	same "$(jq -sc 'map(select(.type == "approval").source.line)' records.jsonl)" '[4,5,6,8]'
	same "$(records unexamined 'map(.affects)')" '[[]]'
}

test_json_in_each_shape_gives_the_same() {
	jq -n --arg a "$A" '[{Digest: $a, decision: " approved", Who: "Security", date: "2026-03-01", ticket: 7},
		{digest: $a, decision: "revoked", who: "Security", date: "03/04/2026"}]' >array.json
	jq '{title: "log", changes: .}' array.json >object.json
	jq -c '.[]' array.json | iconv -t UTF-16 >lines.json
	for file in array object lines; do
		collect 0 approvals path=$file.json columns.approver=who date_order=day-first
		same "$(rows)" '1 a approved Security 2026-03-01 7, 2 a revoked Security 2026-04-03' $file
	done
	collect 3 approvals path=array.json
	has err 'array.json:9:'
	has err 03/04/2026
}

test_a_tag_or_a_shortened_digest_names_no_image() {
	printf 'digest,decision,approver,date\n%s,approved,S,2026-03-01\nbox:stable,rejected,S,2026-03-01\n' "${A:0:19}" >log.csv
	collect 0 approvals path=log.csv
	same "$(records approval 'map(.digest)')" '[null,null]'
	same "$(records unexamined length)" 0
	printf '%s,rejected,S,2026-03-02\nbox:stable,revoked,S,2026-03-02\n' "${A:7:12}" >>log.csv
	collect 0 approvals path=log.csv
	same "$(records unexamined 'map([.what, .affects[0]])')" '[["log.csv:4","approval"],["log.csv:5","approval"]]'
}

test_a_bad_row_names_its_line_and_spares_the_rest() {
	cat >log.csv <<-END
		digest,decision,approver,date,image
		$A,not approved,S,2026-03-01,
		$A,approved?,S,2026-03-01,
		$A,revoked,S,03/04/2026,
		$A,approved,S,2026-03-01,box@$B
		$B,approved,S,2026-03-01,
	END
	collect 3 approvals path=log.csv
	has err 'log.csv:2: the decision "not approved"'
	has err 'log.csv:3: the decision "approved?"'
	has err 03/04/2026
	has err 'log.csv:5: "digest" and "image" name different digests'
	same "$(records approval 'map([.decision, .decided])')" '[["revoked",null],["approved","2026-03-01"]]'
}

test_a_file_of_another_kind_is_refused() {
	printf 'digest,verdict,approver,date\n' >log.csv
	echo '{"name": "box"}' >other.json
	collect 3 approvals path=log.csv path=other.json
	has err '"decision"'
	has err 'other.json:1: this entry has no "decision"'
	collect 0 approvals path=log.csv columns.decision=verdict
	has records.jsonl 'records no decision'
	collect 2 approvals path=log.csv columns.decison=verdict
}

run_tests
