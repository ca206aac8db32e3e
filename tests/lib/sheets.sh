# shellcheck shell=bash
# Workbooks, for the tests that write or read them.

# rows FILE SHEET FILTER: a jq filter over that sheet's rows, which are objects by heading.
rows() { "$PYTHON" "$SRC/tests/lib/sheets.py" "$1" "$2" | jq -rc "$3"; }

# sheets FILE FILTER: a jq filter over all that sheets.py reads.
sheets() { "$PYTHON" "$SRC/tests/lib/sheets.py" "$1" | jq -rc "$2"; }

# workbook FILE NAME=ROWS...: the rows are lines, with a bar between cells.
workbook() {
	local sheet parts=()
	for sheet in "${@:2}"; do
		# shellcheck disable=SC2001
		parts+=("${sheet%%=*}=<sheetData>$(sed 's,|,</v></c><c t="str"><v>,g
			s,.*,<row><c t="str"><v>&</v></c></row>,' <<<"${sheet#*=}")</sheetData>")
	done
	"$PYTHON" "$SRC/tests/lib/workbook.py" "$1" "${parts[@]}"
}
