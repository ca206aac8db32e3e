#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sheets.sh
. "$SRC/tests/lib/sheets.sh"

export PATH=$BUILD:$PATH
EXAMPLE=$SRC/examples/rounds

look_at() {
	cat "$1"/records/*.jsonl >records.jsonl
	remember records.jsonl
}

statuses() { records finding 'map(.requirement + " " + .status) | join(", ")'; }
keys() { rows "$1/request.xlsx" Request 'map(.Request) | sort | join(" ")'; }

test_from_an_unnamed_scheme_to_a_signed_hand_over() {
	local typed
	need_program soffice openssl
	exits 0 "$EXAMPLE/walk" work
	has out "The signature is that of assessor.pub."
	cd work
	has <(keys 0-unnamed) question:scheme

	# Each need that the assessor chose was there to be copied.
	same "$(rows 1-unmapped/mapping.xlsx Mapping '.[] | .id + "|needs=" + (.suggested | split("\n")[])' |
		grep -Fxf "$EXAMPLE/assessor/mapping.txt")" "$(cat "$EXAMPLE/assessor/mapping.txt")"
	same "$(keys 2-request)" "document:architecture document:monitoring document:patch-management evidence:sandbox-configuration opinion:penetration-tester"

	has <("$PYTHON" -c 'import sys, zipfile; print(zipfile.ZipFile(sys.argv[1]).read("docProps/app.xml"))' \
		returned/1/request.xlsx) LibreOffice
	look_at 3-first-round
	same "$(statuses)" "1.1 demonstrated, 1.2 control-gap, 2.1 evidence-gap, OPS-1 evidence-gap, OPS-1-a evidence-gap, OPS-2 evidence-gap, A1 external-opinion"
	same "$(records input '.[] | select(.path == "returned/1/architecture.md").custody | [.owner, .revision, .date]')" \
		'["Platform owner","1.10","2026-11-02"]'
	same "$(keys 3-first-round)" "document:patch-management opinion:penetration-tester"

	look_at 4-hand-over
	same "$(statuses)" "1.1 demonstrated, 1.2 control-gap, 2.1 documented, OPS-1 documented, OPS-1-a documented, OPS-2 evidence-gap, A1 external-opinion"
	same "$(records baseline.change 'map(.change + " " + .requirement)')" '["mended 2.1","mended OPS-1","mended OPS-1-a"]'
	same "$(records disagreement 'map(.kind + " " + .requirement)')" '["answer questionnaire/1.2"]'
	same "$(sheets 4-hand-over/questionnaire.xlsx '.[2].rows["3"][2:5]')" '["If yes, attach the patching procedure","Attached","Documented"]'
	same "$(sheets 4-hand-over/report.xlsx 'map(.heights) | add | max <= 93')" true

	# Every line of the template that was touched, each cell of the mapping, and the decisions.
	typed=$({ diff "$SRC/templates/questionnaire/engagement.cfg" engagement.cfg || :; } | grep '^>' |
		cat - "$EXAMPLE/assessor/mapping.txt" decisions.csv | wc -l)
	[ "$typed" -lt 25 ] || fail "$typed lines were typed"
}

run_tests
