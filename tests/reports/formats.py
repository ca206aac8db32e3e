"""Reads reports as other programs do.

formats.py words RUN           writes what each report says, as plain text, to words/FORMAT
formats.py elements FILE       lists the elements and the links in a page of HTML
formats.py cases FILE          lists the cases of a JUnit file, having checked its totals
formats.py valid SCHEMA FILE...
"""

import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsonschema


class Page(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.elements: list[str] = []
        self.words: list[str] = []
        self._unseen = False
        self.feed(markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen = tag in ("style", "script")
        outward = [
            f"{name}={value}"
            for name, value in attrs
            if name.startswith("on") or (name in ("href", "src") and not f"{value}".startswith("#"))
        ]
        self.elements.append(" ".join([tag, *outward]))

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.words.append(data)


def render(markdown: str) -> str:
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "footnotes"]
    command = ["cmark-gfm", "--unsafe", *extensions]
    return subprocess.run(command, input=markdown, capture_output=True, text=True, check=True).stdout


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def json_text(path: Path) -> str:
    return "\n\n".join(strings(json.loads(path.read_text())))


def xml_text(markup: bytes) -> str:
    nodes = ElementTree.fromstring(markup).iter()
    return " ".join(" ".join([*node.attrib.values(), node.text or ""]) for node in nodes)


def write_words(run: Path) -> None:
    with zipfile.ZipFile(run / "report.xlsx") as workbook:
        cells = xml_text(workbook.read("xl/sharedStrings.xml"))
    reports = {
        "terminal": (run / "terminal.txt").read_text(),
        "markdown": "".join(Page(render((run / "report.md").read_text())).words),
        "html": " ".join(Page((run / "report.html").read_text()).words),
        "xlsx": cells,
        "oscal": "".join(Page(render(json_text(run / "assessment-results.json"))).words),
        "poam": "".join(Page(render(json_text(run / "poam.json"))).words),
        "sarif": json_text(run / "report.sarif"),
        "junit": xml_text((run / "junit.xml").read_bytes()),
    }
    Path("words").mkdir(exist_ok=True)
    for name, text in reports.items():
        Path("words", name).write_text(re.sub(r"[ \n]+", " ", text))


def list_cases(path: Path) -> None:
    root = ElementTree.parse(path).getroot()
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for suite in [root, *root]:
        for total, element in totals.items():
            assert suite.attrib[total] == str(len(list(suite.iter(element)))), suite.attrib
    for case in root.iter("testcase"):
        print(case.attrib["name"].split(":")[0], case[0].attrib.get("type", case[0].tag))


def validate(schema_path: Path, paths: list[str]) -> None:
    # NIST's patterns use Unicode classes that Python's own expressions lack.
    text = schema_path.read_text().replace(r"\\p{L}", r"[^\\W\\d_]").replace(r"\\p{N}", r"\\d")
    schema = json.loads(text)
    validator = jsonschema.validators.validator_for(schema)(schema)
    for path in paths:
        for error in validator.iter_errors(json.loads(Path(path).read_text())):
            worst = jsonschema.exceptions.best_match([error])
            sys.exit(f"{path}: {list(worst.absolute_path)}: {worst.message[-500:]}")


def main(command: str, first: str, *others: str) -> None:
    if command == "words":
        write_words(Path(first))
    elif command == "elements":
        print("\n".join(Page(Path(first).read_text()).elements))
    elif command == "cases":
        list_cases(Path(first))
    else:
        validate(Path(first), list(others))


if __name__ == "__main__":
    main(*sys.argv[1:])
