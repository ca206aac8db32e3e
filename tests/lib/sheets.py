"""Prints an XLSX file that assay wrote as JSON: sheets.py FILE [SHEET]

Without SHEET, it is each sheet's name, its rows by number and their heights. With one, it is a list of
that sheet's rows, as objects by the headings in the first.
"""

import json
import re
import sys
import zipfile
from xml.etree import ElementTree


def column_of(reference: str) -> int:
    number = 0
    for letter in re.sub(r"\d", "", reference):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def cells_of(row: ElementTree.Element, strings: list[str]) -> list[str]:
    cells: list[str] = []
    for cell in row:
        value = cell.findtext("{*}v", "")
        cells += [""] * (column_of(cell.attrib["r"]) - len(cells))
        cells.append(strings[int(value)] if cell.get("t") == "s" else value)
    return cells


def main(path: str, only: str | None = None) -> None:
    with zipfile.ZipFile(path) as book:
        parts = {name: ElementTree.fromstring(book.read(name)) for name in book.namelist()}
    strings = ["".join(item.itertext()) for item in parts["xl/sharedStrings.xml"]]
    sheets = []
    for number, sheet in enumerate(parts["xl/workbook.xml"].iterfind(".//{*}sheet"), 1):
        rows = parts[f"xl/worksheets/sheet{number}.xml"].findall(".//{*}row")
        cells = {row.attrib["r"]: cells_of(row, strings) for row in rows}
        if sheet.get("name") == only:
            print(json.dumps([dict(zip(cells["1"], row)) for row in list(cells.values())[1:]]))
            return
        heights = [float(row.get("ht", "15")) for row in rows]
        sheets.append({**sheet.attrib, "rows": cells, "heights": heights})
    if only is not None:
        sys.exit(f"{path} has no sheet {only}")
    print(json.dumps(sheets))


if __name__ == "__main__":
    main(*sys.argv[1:])
