#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

engagement() {
	cat >e.cfg <<-EOF
		schemes = [ "nist-800-190" ];
		collectors = ( { plugin = "decisions"; $1 } );
		mappers = [ "gap-map" ];
	EOF
}

test_entries_and_a_table_both_reach_the_findings() {
	cat >d.csv <<-EOF
		Scheme,ID,Decision,Approved by,Justification,Expires
		nist-800-190,4.6,N/A,CISO,No hardware of ours,
		nist-800-190,nist-800-190/4.2.1,Accepted,CISO,Internal registry,31 Jan 2027
	EOF
	engagement 'path = "d.csv"; entries = ( { requirement = "nist-800-190/4.3.1"; kind = "deficient";
		by = "Assessor"; reason = "Everyone is an administrator"; } );'
	engage 0 e.cfg --as-of 2026-12-01
	same "$(finding nist-800-190/4.6)" not-applicable
	same "$(finding nist-800-190/4.2.1 '[.status, .decision.until]')" '["evidence-gap","2027-01-31"]'
	same "$(finding nist-800-190/4.3.1)" control-gap
}

test_a_missing_table_might_hold_an_objection() {
	echo text >a.pdf
	engagement 'path = "gone.csv"; }, { plugin = "document"; kind = "access-control"; path = "a.pdf";
		source = { owner = "A"; revision = "1"; date = "2026-11-02"; };'
	engage 3 e.cfg --as-of 2026-12-01
	same "$(finding nist-800-190/4.3.1)" inconclusive
}

test_an_incomplete_entry_is_refused() {
	local entry message
	while IFS='|' read -r entry message; do
		engagement "entries = ( { $entry } );"
		exits 2 assay check e.cfg
		has err "$message"
	done <<-'EOF'
		requirement = "s/1"; kind = "accepted"; by = "A"; reason = "B";|give the last day as "until"
		requirement = "s/1"; kind = "deferred"; by = "A"; reason = "B";|give the last day as "until"
		requirement = "s/1"; kind = "disputed"; by = " "; reason = "B";|needs "by"
		requirement = "s/1"; kind = "waived"; by = "A"; reason = "B";|cannot be "waived"
		requirement = "s/1"; kind = "verified"; by = "A"; reason = "B";|needs "method"
		requirement = "s/1"; kind = "deficient"; by = "A"; reason = "B"; targets = [ " " ];|"targets" is empty or has a blank entry
		requirement = "s/1"; kind = "deficient"; by = "A"; reason = "B"; targets = [ ];|"targets"
		requirement = "nist-800-190/9.*"; kind = "deficient"; by = "A"; reason = "B";|there is no requirement
		requirement = "4.6"; kind = "disputed"; by = "A"; reason = "B";|write SCHEME/ID
	EOF
}

test_check_names_each_bad_row() {
	printf 'requirement,kind,by,reason\ns/1,not applicable,TBD,x\n\ns/2,accepted,A,x\n' >d.csv
	engagement 'path = "d.csv";'
	exits 2 assay check e.cfg
	has err 'd.csv:2: a decision needs "by"'
	has err 'd.csv:4: s/2 is accepted for no stated time'
	printf 'requirement,kind,by,reason\nnist-800-190/4.7,disputed,A,x\n' >d.csv
	exits 2 assay check e.cfg
	has err 'd.csv:2: there is no requirement "nist-800-190/4.7"'
}

run_tests
