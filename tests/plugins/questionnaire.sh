#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sheets.sh
. "$SRC/tests/lib/sheets.sh"

# load STATUS FILE [SETTINGS]
load() {
	cat >pod.yaml <<-'EOF'
		{ apiVersion: v1, kind: Pod, metadata: { name: p },
		  spec: { containers: [ { name: c, image: i, securityContext: { privileged: true, runAsUser: 7 } } ] } }
	EOF
	cat >e.cfg <<-EOF
		schemes = ( { plugin = "scheme-file"; path = "$2"; scheme = "q"; copy = true; ${3:-} } );
		collectors = ( { plugin = "runtime-config"; path = "pod.yaml";
		                 source = { owner = "Ops"; revision = "1"; date = "2026-11-02"; }; } );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "questionnaire" ];
	EOF
	engage "$1" e.cfg --as-of 2026-12-01
}

ids() { records requirement 'map(.id) | join(" ")'; }

test_several_sheets_with_headings_and_unnumbered_rows_are_one_scheme() {
	workbook q.xlsx 'Cover=Supplier review
Reference|SQ-7' 'Isolation=Part one
No.|Question|Answer
1|Workloads
|Answer for production only.
1.1|Is code isolated?|Yes
|If yes, describe how
|If no, why not?
2.0|Hosts
2.1|Are hosts patched?' 'Network=Response|Ref|Question
|N1|Is egress limited?
Response|Ref|Question|Notes
|1.1|Is code isolated?' 'History=No|Description
1|First issue'
	load 0 q.xlsx
	same "$(ids)" "1.1 1.1-a 1.1-b 2.1 N1"
	same "$(records requirement '.[1] | [.sheet, .text]')" '["Isolation","It follows the question: Is code isolated?"]'
	same "$(records unexamined 'map(.what | select(startswith("q.xlsx"))) | sort | join(", ")')" \
		"q.xlsx[Cover], q.xlsx[History], q.xlsx[Isolation]:3: Workloads, q.xlsx[Isolation]:4: Answer for production only., q.xlsx[Isolation]:8: Hosts"
	load 0 q.xlsx 'sheet = "Network";'
	same "$(ids)" "N1 1.1"
}

test_sheets_that_each_count_from_one_get_their_names_in_their_ids() {
	workbook q.xlsx $'Data safety=#|Question\n1|Is it encrypted?\n2|Is it kept?' $'Hosts=#|Question\n1|Are they patched?' \
		$'Other=Question|Answer\nAnything else?'
	load 0 q.xlsx
	same "$(ids)" "data-safety:1 data-safety:2 hosts:1 row-2"
}

test_a_control_with_others_under_it_stays_a_requirement() {
	printf 'id,title\nAC-2,Account management\nAC-2.1,Automated accounts\n' >q.csv
	load 0 q.csv
	same "$(ids)" "AC-2 AC-2.1"
	printf 'id,title,answer\n1,Encryption,\n1.1,At rest?,\n2,Backups,Yes\n2.1,Daily?,\n3,Logs,\n30,Kept?,\n' >q.csv
	load 0 q.csv
	same "$(ids)" "1.1 2 2.1 3 30"
	printf 'id,needs\n1,document: architecture\n' >m.csv
	load 0 q.csv 'mapping = "m.csv";'
	same "$(ids)" "1 1.1 2 2.1 3 30"
}

test_ticked_columns_and_columns_without_headings() {
	workbook q.xlsx 'Ticks=Control ID|Question ID|Question|Answers|||Notes
|||Yes|No|Not applicable
A-01|A-01.1|Is it signed?|x
|A-01.2|Is it scanned?||x||Soon' 'Bare=General
GNRL-01|Your name
Hosting||Answer
HOST-01|Where is it?|Yes
HOST-02|Is it shared?
People||Answer
PEOP-01|Are they vetted?|#N/A
#REF!'
	load 0 q.xlsx
	same "$(records requirement 'map(.id + "=" + .answer) | join(" ")')" "A-01.1=Yes A-01.2=No GNRL-01= HOST-01=Yes HOST-02= PEOP-01=#N/A"
}

test_all_of_a_files_problems_are_reported_at_once() {
	workbook q.xlsx $'A=id|question|needs\n1|One?|architecture\n1|Again?\n2|#REF!' $'B=id|question|needs\n3||test: a'
	load 2 q.xlsx
	has err 'q.xlsx has 4 problems'
	has err 'q.xlsx[A]:2: "architecture" is not a need'
	has err 'q.xlsx[A]:3: duplicate id "1"'
	has err 'q.xlsx[A]:4: "question" holds #REF!'
	has err 'q.xlsx[B]:2: this requirement has no title'
	printf 'id,question\n1,One?\n' >q.csv
	printf 'id,needs,expected answer\n2,test: a,\n1,b,\n1,test: a,perhaps\n' >m.csv
	load 2 q.csv 'mapping = "m.csv";'
	has err 'm.csv has 3 problems'
}

test_an_answer_that_the_evidence_contradicts_is_logged_and_changes_nothing() {
	local answer number=0
	echo id,question,answer >q.csv
	echo id,needs,expected answer >m.csv
	for answer in Yes y '"Yes, always"' No Yes/No 'Yesterday it was' ''; do
		echo "$((++number)),Unprivileged?,$answer" >>q.csv
		echo "$number,check: runtime.not-privileged," >>m.csv
	done
	printf '%s\n' '8,Privileged?,No' '9,Privileged?,Yes' '10,Privileged?,N/A' '11,Not root?,Yes' '12,A design?,Yes' >>q.csv
	printf '%s\n' {8,9,10}',check: runtime.not-privileged,No' '11,check: runtime.non-root,' '12,document: architecture,' >>m.csv
	load 0 q.csv 'mapping = "m.csv";'
	same "$(records disagreement 'map(.kind + " " + .requirement) | join(", ")')" "answer q/1, answer q/2, answer q/3, answer q/8"
	same "$(finding q/1) $(finding q/11) $(finding q/12)" "control-gap demonstrated evidence-gap"
}

test_it_is_given_back_with_its_rows_where_they_were() {
	workbook q.xlsx $'Cover=\nSupplier|=1+1' 'Questions=Title

Ref|Question|Answer|needs
1|Workloads
1.1|Unprivileged?|Yes|check: runtime.not-privileged
1.2|Is there a design?|Yes|document: architecture
|If so, is it current?'
	load 0 q.xlsx
	same "$(sheets run/questionnaire.xlsx 'map(.name)')" '["Cover","Questions","About this assessment"]'
	same "$(sheets run/questionnaire.xlsx '.[0].rows')" '{"2":["Supplier","=1+1"]}'
	same "$(sheets run/questionnaire.xlsx '.[1].rows | map_values(.[4])')" \
		'{"1":null,"3":"Assessed status","4":null,"5":"Control gap","6":"Evidence gap","7":"Evidence gap"}'
	sheets run/questionnaire.xlsx '.[1].rows[] | join("|")' >given
	has given '1.1|Unprivileged?|Yes|check: runtime.not-privileged|Control gap|pod.yaml:2|The evidence contradicts this answer.'
	has given "|Evidence gap||A description of the sandbox's boundary."
	rm q.xlsx
	exits 0 assay verify run --recompute
}

test_a_copy_is_kept_only_on_request_and_within_limits() {
	printf 'id,question,comment\n1,One?,confidential\n' >q.csv
	load 0 q.csv
	sed -i 's/copy = true;//' e.cfg
	engage 0 e.cfg
	has err "set copy = true"
	lacks run/records confidential
	printf 'id,question%s,far\n1,One?\n' "$(printf ',%.0s' {1..250})" >q.csv
	load 2 q.csv
	has err "a copy holds at most"
	"$PYTHON" "$SRC/tests/lib/workbook.py" q.xlsx "S=<sheetData>$(printf '<row><c t="str"><v>%s</v></c><c t="str"><v>%s</v></c></row>' \
		id question 1 One)</sheetData><mergeCell ref=\"B2:ZZ9999\"/>"
	load 2 q.xlsx
	has err "a copy holds at most"
}

run_tests
