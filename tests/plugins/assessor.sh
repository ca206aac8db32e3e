#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

TABLE=$SRC/tests/fuzz/cases/assessor/findings.csv
REPORTERS='"terminal", "markdown", "html", "xlsx", "sarif", "junit", "oscal",'

# review SETTINGS: a review in which the one requirement is demonstrated.
review() {
	require r 'check = "c";'
	result c holds configured | supply facts
	collector "plugin = \"assessor\"; by = \"Lead assessor\"; $1"
	judge 0 --fail-on open
}

test_every_report_shows_the_words_as_the_assessors() {
	local file
	cp "$TABLE" f.csv
	printf 'The design is\r\nsound.\r\n\r\nIts operation is not:\r\n- accounts\r\n' >summary.txt
	review 'path = "f.csv"; summary_file = "summary.txt";'
	same "$(records assessor.summary '.[0].paragraphs')" '["The design is sound.","Its operation is not:","- accounts"]'
	statuses r=demonstrated
	cp out terminal.txt
	python3 -m zipfile -e run/report.xlsx book
	assay report run terminal brief=true >brief.txt
	assay report run markdown brief=true -o short
	for file in terminal.txt brief.txt run/{report.md,report.html,report.sarif,junit.xml,result.json} run/*assessment-results*.json \
		short/*.md book/xl/sharedStrings.xml; do
		has "$file" 'The design is sound'
		has "$file" 'Operators share an account'
		has "$file" 'Lead assessor'
		[ "$file" = run/result.json ] || has "$file" 'the assessor reports 1 open finding'
	done
	same "$(grep -o '^| [^|]* | A-[0-9]' run/report.md | paste -sd' ')" '| **High** | A-2 | Medium, accepted | A-1 | Critical, fixed | A-3'
	same "$(jq -c '.runs[0].results | map([.level, has("suppressions")])' run/report.sarif)" '[["error",false],["warning",true]]'
	has run/junit.xml 'name="assessor" tests="3" failures="1" errors="0" skipped="1"'
}

test_text_stays_text() {
	local words='<script>x</script> [a](https://example.org) | \x1b[2J'
	review "summary = \"# $words\"; findings = ( { title = \"=1+1 $words\"; severity = \"low\";
		recommendation = \"$words\"; evidence = \"https://admin:hunter2hunter2@example.org\"; } );"
	lacks run/report.html '<script>x'
	lacks out $'\x1b[2J'
	lacks run/report.html hunter2
	cmark-gfm --unsafe -e table -e autolink run/report.md >rendered.html
	lacks rendered.html '<script>'
	lacks rendered.html '<a '
	same "$(grep -c '<h1>' rendered.html)" 1
	python3 -m zipfile -e run/report.xlsx book
	cat book/xl/worksheets/*.xml >sheets.xml
	lacks sheets.xml '<f>'
}

test_words_from_an_imported_run_say_so() {
	review 'summary = "All is well.";'
	mv run theirs
	cat >e.cfg <<-EOF
		schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );
		collectors = ( { plugin = "run"; path = "theirs"; source = { supplied_by = "Client"; }; } );
		mappers = [ "gap-map" ];
		reporters = [ "terminal" ];
	EOF
	engage 0 e.cfg --as-of 2026-12-01
	has out 'by Lead assessor (imported from step "assessor" in theirs)'
}

test_an_incomplete_finding_is_refused() {
	local settings message
	printf 'Finding,Risk,Remediation,Evidence,Ref\nA,Severe,B,C,1\nA,Low,B,,2\nA,Low,B,C,3\nA,Low,B,C,3\n' >f.csv
	head -c 70000 /dev/zero | tr '\0' a >long.txt
	{ echo title,severity,recommendation,evidence && seq -f '%g,low,a,b' 1001; } >many.csv
	while IFS='|' read -r settings message; do
		echo "collectors = ( { plugin = \"assessor\"; $settings } );" >e.cfg
		exits 2 assay check e.cfg
		has err "$message"
	done <<-'EOF'
		summary = "A";|needs "by"
		by = "A";|give a "summary"
		by = "A"; summary = " ";|is blank
		by = "A"; summary_file = "long.txt";|long.txt: a summary is at most 64 KiB
		by = "A"; findings = ( { title = "A"; severity = "low"; evidence = "B"; } );|finding 1: a finding needs "recommendation"
		by = "A"; path = "f.csv";|cannot be "severe"
		by = "A"; path = "f.csv";|f.csv:3: a finding needs "evidence"
		by = "A"; path = "f.csv";|f.csv:5: duplicate id "3"
		by = "A"; path = "many.csv";|at most 1000 findings
	EOF
}

run_tests
