"""Writes a bare XLSX file for tests: workbook.py FILE [--1904] NAME=SHEET_XML...

Cell style 1 is a date and style 2 has two decimals. Shared string 0 is rich text.
"""

import sys
import zipfile

KIND = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRINGS = (
    '<sst><si><r><t xml:space="preserve">Risk </t></r><r><t>owner_x000D_</t></r>'
    "<rPh><t>hint</t></rPh></si></sst>"
)
STYLES = (
    '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-809]dd\\ mmm\\ yyyy"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="2"/></cellXfs></styleSheet>'
)


def main(path: str, arguments: list[str]) -> None:
    sheets = [argument.split("=", 1) for argument in arguments if argument != "--1904"]
    parts = {"sharedStrings": STRINGS, "styles": STYLES}
    parts |= {f"sheet{i}": f"<worksheet>{xml}</worksheet>" for i, (_, xml) in enumerate(sheets)}
    listed = "".join(f'<sheet name="{name}" r:id="sheet{i}"/>' for i, (name, _) in enumerate(sheets))
    links = "".join(
        f'<Relationship Id="{name}" Type="{KIND}/{name}" Target="{name}.xml"/>' for name in parts
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{KIND}"><workbookPr date1904="{int("--1904" in arguments)}"/>'
            f"<sheets>{listed}</sheets></workbook>",
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, xml in parts.items():
            book.writestr(f"xl/{name}.xml", xml)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
