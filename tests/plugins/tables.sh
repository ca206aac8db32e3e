#!/usr/bin/env bash
# The shared table reader, seen through the decisions collector.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

HEAD='requirement,kind,by,reason,until'
ROW='s/1,accepted,Sécurité,"Slow, but safe",2026-11-25'
MEANT='{"requirement":"s/1","kind":"accepted","by":"Sécurité","reason":"Slow, but safe","until":"2026-11-25"}'

lines() { jq -sc 'map(select(.type == "decision").source.line)' records.jsonl; }
workbook() { "$PYTHON" "$SRC/tests/lib/workbook.py" "$@"; }

# refused FILE MESSAGE
refused() {
	exits 2 assay collect decisions "path=$1"
	has err "$2"
}

test_text_gives_the_same_rows_however_it_was_saved() {
	mkdir t
	printf '%s\n' "$HEAD" "$ROW" >t/plain
	printf '\xef\xbb\xbf%s\r\n%s' "$HEAD" "$ROW" >t/bom-crlf
	tr '\n' '\r' <t/plain >t/mac
	iconv -f UTF-8 -t CP1252 t/plain >t/windows
	printf 'Requirement\tKIND\tBy\tReason\tUntil\ns/1\tAccepted\tSécurité\tSlow, but safe\t46351\n' |
		iconv -f UTF-8 -t UTF-16 >t/unicode-text
	printf 'sep=;\nuntil;by;reason;kind;requirement\n25.11.2026;Sécurité;Slow, but safe;accepted;s/1\n' >t/semicolons
	printf '%s\n' 'Decisions, 2026' '' ',,,,' ",$HEAD,," ',,,,,,' ",$ROW,," '' >t/title-and-margins
	printf '%s\n' ' Requirement ID | Decision | Decided_by: | Why | Expires (UTC)' \
		$'s/1 | accepted |\xc2\xa0Sécurité\xe2\x80\x8b| Slow, but safe | 25 Nov 2026' >t/bars
	printf '%s\n' "$HEAD" "$HEAD" "$ROW" >t/heading-twice
	collect 0 decisions 'path=t/*'
	same "$(records decision '[length, unique[]]')" "[9,$MEANT]"
}

test_rows_keep_their_lines() {
	printf '%s\n' Title '' "$HEAD" 's/1,disputed,A,"two' '' 'lines"' '' 's/2,disputed,A,a 5" disk' >t.csv
	collect 0 decisions path=t.csv
	same "$(lines)" '[4,8]'
	same "$(records decision 'map(.reason)')" '["two\n\nlines","a 5\" disk"]'
}

test_text_that_would_lose_a_row_or_shift_a_cell_is_refused() {
	local text message
	while IFS='|' read -r text message; do
		printf '%b' "$text" >t.csv
		refused t.csv "$message"
	done <<-EOF
		$HEAD\ns/1,disputed,A,"open\ns/2,deficient,A,b\n|t.csv:2: a quote in this row is not closed
		$HEAD\ns/1,disputed,A,"open\ns/2,deficient,A,"b"\n|t.csv:2: a quote in this row is not closed
		$HEAD\ns/1,accepted,A,slow, but safe,2026-11-25\n|t.csv:2: this row has more cells than the 5
		$HEAD\ns/1,disputed,#N/A,b\n|t.csv:2: "by" holds #N/A
		Title\nrequirement,kind,who else,reason\n|t.csv:2: no column is headed "by" among "requirement"
		$HEAD,By\n|two columns could be "by"
		\n\n|t.csv: it is empty
		\xd0\xcf\x11\xe0|old or password-protected workbook
		PK\x03\x04 and no more|not a readable workbook
	EOF
}

test_columns_and_date_order_are_settings() {
	printf '%s\n' 'requirement,kind,by,Wer,reason,until' 's/1,accepted,x,CISO,b,03/04/2027' >t.csv
	refused t.csv 't.csv:2: the date "03/04/2027" is ambiguous'
	echo 'collectors = ( { plugin = "decisions"; path = "t.csv"; date_order = "day-first";
		columns = { by = "wer"; }; } );' >e.cfg
	engage 0 e.cfg
	same "$(records decision '.[0] | [.by, .until]')" '["CISO","2027-04-03"]'
	sed -i 's/by = "wer"/date = "Wann"/' e.cfg
	engage 2 e.cfg
	has err 'no column is headed "Wann"'
}

test_a_workbook_from_libreoffice() {
	need_program soffice
	printf '%s\n' 'Decisions' '' "$HEAD" "$ROW" >t.csv
	exits 0 soffice --headless --infilter=CSV:44,34,76 --convert-to xlsx t.csv
	collect 0 decisions path=t.xlsx
	same "$(records decision '.[]') $(lines)" "$MEANT [4]"
}

# A row of inline text, followed by any further cells as XML.
row() {
	local cell
	printf '<row>'
	for cell; do
		[[ $cell == \<* ]] || cell="<c t=\"inlineStr\"><is><t>$cell</t></is></c>"
		printf '%s' "$cell"
	done
	printf '</row>'
}

sheet() { echo "<sheetData>$(row requirement kind by reason until)$*</sheetData>"; }

test_cells_read_as_the_spreadsheet_shows_them() {
	workbook t.xlsx --1904 "Cover=<sheetData>$(row Read me)</sheetData>" "Log=$(sheet \
		"$(row s/1 accepted '<c t="s"><v>0</v></c>' '<c s="2"><v>1.1</v></c>' '<c s="1"><v>44889.5</v></c>')" \
		"$(row s/2 disputed '<c r="D3"><v>4.0999999999999996</v></c>')"
	)<mergeCells><mergeCell ref=\"C2:C3\"/></mergeCells>"
	collect 0 decisions path=t.xlsx
	same "$(records decision 'map([.by, .reason, .until])')" \
		'[["Risk owner","1.10","2026-11-25"],["Risk owner","4.1",null]]'
}

test_no_sheet_or_cell_is_passed_over_in_silence() {
	workbook t.xlsx "2025=$(sheet "$(row s/1 disputed A b)")" "2026=$(sheet "$(row s/2 disputed A b)")"
	refused t.xlsx 'the sheets "2025" and "2026" both have the columns'
	collect 0 decisions path=t.xlsx sheet=2026
	same "$(records decision 'map(.requirement)')" '["s/2"]'
	exits 2 assay collect decisions path=t.xlsx sheet=2027
	has err 'there is no sheet "2027", only "2025", "2026"'
	workbook t.xlsx "Log=$(sheet "$(row s/1 disputed A b '<c><f>TODAY()</f></c>')")"
	refused t.xlsx 't.xlsx:2: "until" holds #UNCALCULATED'
	workbook t.xlsx "Log=$(sheet "$(row s/1 disputed '<c t="s"><v>7</v></c>')")"
	refused t.xlsx "t.xlsx:2: a cell's text is missing"
}

test_a_workbook_that_swells_is_refused() {
	truncate -s 257M big.xml
	zip -q -1 big.xlsx big.xml
	refused big.xlsx "it unpacks to more than 256 MiB"
}

run_tests
