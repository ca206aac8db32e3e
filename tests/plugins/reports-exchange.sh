#!/usr/bin/env bash
# The formats that other programs read: oscal, sarif, junit and xlsx.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/reports/lib.sh
. "$SRC/tests/reports/lib.sh"

RUNS=(plain hostile failed met met_but_failed imported unclear empty)

oscal() { jq -r ".[\"assessment-results\"].results[0] | $2" "$1/assessment-results.json" | xargs -d '\n'; }
sarif() { jq -r ".runs[0] | $2" "$1/report.sarif" | xargs -d '\n'; }

test_oscal_is_valid() {
	local schemas=$SHARED/public/oscal
	need_shared
	ready "${RUNS[@]}"
	formats valid "$schemas/schema-1.1.3/oscal_assessment-results_schema.json" ./*/assessment-results.json
	formats valid "$schemas/schema-1.1.3/oscal_poam_schema.json" ./*/poam.json
	formats valid "$schemas/schema-1.2.1/oscal_complete_schema.json" {hostile,empty}/{assessment-results,poam}.json
	sed 's/"terms__1"/"4.1.1"/' plain/assessment-results.json >broken.json
	exits 1 formats valid "$schemas/schema-1.1.3/oscal_assessment-results_schema.json" broken.json
}

test_oscal_is_satisfied_only_by_what_is_demonstrated_or_reviewed() {
	local name
	ready "${RUNS[@]}"
	same "$(oscal plain '.findings[].target | select(.status.state == "satisfied")["target-id"]')" "terms__6 terms__8"
	same "$(oscal plain '.findings[].props[] | select(.name == "status").value')" \
		"$(jq -r '.findings[].status' plain/result.json | xargs)"
	same "$(oscal plain '.risks[].status')" "open open open open open deviation-approved open"
	same "$(oscal met '.findings[].target.status.state')" satisfied
	for name in met_but_failed unclear empty; do
		same "$(oscal $name '.findings[0].target.status.state')" not-satisfied $name
		lacks $name/poam.json "No finding is open"
	done
}

test_oscal_uuids_are_unique_stable_and_resolve() {
	local file
	ready plain failed
	for file in {plain,failed}/{assessment-results,poam}.json; do
		same "$(jq -c '[.. | .uuid? // empty] as $own | [($own | length) - ($own | unique | length),
			[.. | (.["risk-uuid"], .["finding-uuid"], .["observation-uuid"])? // empty] - $own]' "$file")" "[0,[]]"
		same "$(jq -c '.[] | select(.risks) | [.risks[].uuid] -
			[.["poam-items"][]["related-risks"][]?["risk-uuid"]] | length' "$file" | tr -d 0)" ""
	done
	same "$(oscal failed '.findings[1:][].uuid')" "$(oscal plain '.findings[].uuid')"
	[ "$(jq '.[].uuid' plain/poam.json)" != "$(jq '.[].uuid' failed/poam.json)" ]
}

test_sarif_is_valid() {
	need_shared
	ready "${RUNS[@]}"
	formats valid "$SHARED/public/sarif/sarif-schema-2.1.0.json" ./*/report.sarif
}

test_sarif_has_a_result_at_the_place_of_each_open_finding() {
	local name
	ready "${RUNS[@]}"
	same "$(sarif plain '.results[] | .ruleId + "=" + .level + (.suppressions[0].status // "")')" \
		"terms/1=error terms/2=error terms/3=warning terms/4=warning terms/5=warning terms/10=warningaccepted terms/11=warning"
	same "$(sarif plain '.results[0].locations[].physicalLocation | .artifactLocation.uri, .region.startLine')" \
		"pods.yaml $(grep -n "privileged: true" "$SRC/tests/reports/engagement/pods.yaml" | cut -d: -f1)"
	same "$(sarif hostile '.results[0].locations[].physicalLocation.artifactLocation.uri')" "pods%20%3Cb%3E%231%20%C3%A9.yaml"
	sarif hostile '.results[1].message.text' >message
	has message '\[link\](https://evil.example/b)'
	has message '{{0}}'
	same "$(sarif met '.invocations[0].executionSuccessful, (.results | length)')" "true 0"
	for name in met_but_failed unclear empty; do
		same "$(sarif $name '.invocations[0].executionSuccessful, .results[0].level')" "false error" $name
	done
}

test_junit_passes_only_what_is_met() {
	ready "${RUNS[@]}"
	same "$(formats cases plain/junit.xml | xargs)" "terms/1 control-gap terms/2 control-gap terms/3 inconclusive \
terms/4 evidence-gap terms/5 external-opinion terms/6 system-out terms/7 system-out terms/8 system-out \
terms/9 skipped terms/10 skipped terms/11 inconclusive"
	same "$(formats cases met_but_failed/junit.xml | xargs)" "This run is incomplete (design) incomplete terms/8 system-out"
	same "$(formats cases unclear/junit.xml)" "Clarification needed (assessor-1) clarification"
	same "$(formats cases empty/junit.xml)" "This run has no findings (run) no-findings"
}

test_every_table_of_the_workbook_has_filters_and_a_frozen_header() {
	local sheet
	ready hostile met
	"$PYTHON" -m zipfile -e hostile/report.xlsx book
	for sheet in book/xl/worksheets/sheet{2..12}.xml; do
		has "$sheet" '<autoFilter ref="A1:'
		has "$sheet" 'ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"'
	done
	lacks book/xl/worksheets "<f>"
	lacks book/xl/worksheets "<hyperlink"
	"$PYTHON" -m zipfile -e met/report.xlsx clean
	for sheet in Summary "Gap map" Plan "Evidence request" Sources; do
		has clean/xl/workbook.xml "<sheet name=\"$sheet\""
	done
}

test_the_workbook_ignores_the_clock_and_cuts_long_text_visibly() {
	EPOCH=0 review 0 --set "text=$(printf 'é%.0s' {1..40000})"
	"$PYTHON" -m zipfile -e run/report.xlsx book
	has book/docProps/core.xml ">1970-01-01T00:00:01Z<"
	has book/xl/sharedStrings.xml "ééé…</t>"
}

test_libreoffice_opens_the_workbook_and_finds_only_text() {
	need_program soffice
	ready hostile
	soffice --headless --convert-to 'csv:Text - txt - csv (StarCalc):9,,76,1,,0,false,true,false,false,false,-1' \
		hostile/report.xlsx >log 2>&1
	has "report-Gap map.csv" $'terms\t1\t=HYPERLINK("https://evil.example")\tControl gap'
	has "report-Gap map.csv" $'\t<r><t>rich</t></r>\tInconclusive'
	has report-Summary.csv '{{title}} _x0041_ \x1b[31m'
	grep -qP '^Added\tnetcat.*\t/usr/bin/nc' "report-Changes between images.csv"
	has report-Plan.csv "Supply a current version of design.txt."
	has report-Sources.csv "stale: valid until 2025-01-31"
}

run_tests
