"""Follows the remedies for a sandbox's failing checks as they are worded, knowing no format.

    follow_remedies.py ASSAY FORMAT FILE TEXT [FILE TEXT]...

The first file is judged, and its records are left in first.jsonl; it may name the others.
TEXT is JSON, which is written as TOML if the file's name ends in .toml, or the directives of a
unit. Each failing check is taken by itself, from the original files. A remedy may uncover another
cause, whose remedy is then followed too.

Prints the name of each of those checks: alone if it ends up holding, with "?" if it ends up
unknown, and with "!" if the remedy says that the product has no setting for it.
"""

import copy
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

ROUNDS = 4
NAME = r'[A-Za-z_][\w.":-]*'
VALUE = r'"[^"]*"|\[.*?\]|\{.*?\}|true|false|\d+|[A-Z]{4,}'
Steps = list[Any]


@dataclass
class Subject:
    files: dict[str, Any]
    permitted: list[str] = field(default_factory=list)


def toml_lines(value: Any, path: Steps) -> Iterator[str]:
    if not isinstance(value, dict):
        yield ".".join(json.dumps(key) for key in path) + " = " + json.dumps(value)
        return
    for key, member in value.items():
        yield from toml_lines(member, [*path, key])


def text_of(name: str, content: Any) -> str:
    if name.endswith(".service"):
        return "\n".join(content) + "\n"
    if name.endswith(".toml"):
        return "\n".join(toml_lines(content, [])) + "\n"
    return json.dumps(content, indent=1)


class Judge:
    def __init__(self, program: str, format_name: str) -> None:
        self.program, self.format = program, format_name
        self.known: dict[str, dict[str, Any]] = {}

    def checks(self, subject: Subject) -> dict[str, Any]:
        key = repr(subject)
        if key not in self.known:
            self.known[key] = self.run(subject)
        return self.known[key]

    def run(self, subject: Subject) -> dict[str, Any]:
        for name, content in subject.files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text_of(name, content))
        layers = sorted(name for name in subject.files if name.endswith(".toml"))
        given = f"layers = {json.dumps(layers)}" if layers else f'path = "{next(iter(subject.files))}"'
        Path("follow.cfg").write_text(
            f'collectors = ( {{ plugin = "runtime-config"; format = "{self.format}";'
            f" {given}; }} ); reporters = ( );"
            f' mappers = ( {{ plugin = "runtime"; permitted = {json.dumps(subject.permitted)}; }} );'
        )
        shutil.rmtree("run", ignore_errors=True)
        subprocess.run([self.program, "run", "-o", "run", "follow.cfg"], check=True, stdout=subprocess.DEVNULL)
        text = "".join(path.read_text() for path in Path("run/records").iterdir())
        if re.search("cannot be read as|not know|not understand", text):
            sys.exit(f"a setting or its value is not understood in {subject}")
        if not self.known:
            Path("first.jsonl").write_text(text)
        records = [json.loads(line) for line in text.splitlines()]
        return {each["data"]["check"]: each["data"] for each in records if each["type"] == "check"}


def locate(value: Any, name: str) -> Steps:
    """The steps to a cited field, whose keys may hold dots, as far as it exists."""
    if isinstance(value, list) and (index := re.match(r"\[(\d+)\]\.?", name)):
        return [int(index[1]), *locate(value[int(index[1])], name[index.end() :])]
    for key in sorted(value, key=len, reverse=True) if isinstance(value, dict) else []:
        if re.match(re.escape(key) + r"($|[.\[])", name):
            return [key, *locate(value[key], name[len(key) :].removeprefix("."))]
    return []


def holder_of(document: Any, steps: Steps) -> Any:
    for step in steps[:-1]:
        if isinstance(document, dict) and not isinstance(document.get(step), (dict, list)):
            document[step] = {}
        document = document[step]
    return document


def steps_to(document: Any, name: str, cited: str, remedy: str) -> Steps:
    """A bare name is the cited field if that ends with it, and otherwise a path from the top."""
    if "in the Compose service" in remedy:
        return ["services", "app", name]
    if cited.endswith("." + name) and "." not in name:
        return [*locate(document, cited.removesuffix("." + name)), name]
    return [step.strip('"') for step in name.split(".")]


def remove_option(words: list[str], option: str) -> None:
    words[:] = [word for word in words if word.split("=")[0] != option]


def remove(document: Any, cited: str, remedy: str) -> None:
    if cited.startswith("-"):
        remove_option(document if isinstance(document, list) else document["runArgs"], cited)
        return
    steps = locate(document, cited)
    if re.match("Remove the (rule|mount entry)", remedy) and isinstance(steps[-2], int):
        steps.pop()
    if steps:
        del holder_of(document, steps)[steps[-1]]


def follow_in_document(document: Any, cited: str, remedy: str) -> None:
    if remedy.startswith("Remove"):
        remove(document, cited, remedy)
    if "in place of" in remedy and cited.startswith("-"):
        remove_option(document["runArgs"], cited)
    for name, value in re.findall(rf"(?:[Ss]et|and|,) ({NAME}) to ({VALUE})", remedy):
        steps = steps_to(document, name, cited, remedy)
        holder_of(document, steps)[steps[-1]] = value if value.isupper() and value.isalpha() else json.loads(value)
    for values, name in re.findall(rf'[Aa]dd ((?:"[^"]*"(?:, | and )?)+) to ({NAME})', remedy):
        steps = steps_to(document, name, "", remedy)
        holder_of(document, steps).setdefault(steps[-1], []).extend(re.findall('"(.*?)"', values))
    if ending := re.match(r"End both (\S+) and (\S+) with a rule that has only (\w+): (\w+)", remedy):
        for steps in (ending[1].split("."), ending[2].split(".")):
            holder_of(document, steps).setdefault(steps[-1], []).append({ending[3]: ending[4]})
    if option := re.match(r"Give the \w+ (--\w+) (\w+)", remedy):
        document[document.index(option[1]) + 1] = option[2]


def follow_in_unit(lines: list[str], line: int, remedy: str) -> None:
    if remedy.startswith('Remove the "+"'):
        lines[:] = [re.sub("=[+!]", "=", each) for each in lines]
    elif remedy.startswith(("Remove", "Change")):
        lines[line - 1] = ""
    lines.extend(re.findall(r"\b[A-Z]\w+=[^\s,]*", remedy))


def follow(subject: Subject, fix: dict[str, Any]) -> None:
    remedy, place = fix["remedy"], fix["place"]
    name = list(subject.files)[-1] if "Compose service" in remedy else place["file"]
    if other := re.search(r" in (\w+\.toml)", remedy):
        name = other[1]
        subject.files.setdefault(name, {})
    subject.permitted += re.findall(r'name (/\S+) under "permitted"', remedy)
    if name.endswith(".service"):
        follow_in_unit(subject.files[name], place["line"], remedy)
    else:
        follow_in_document(subject.files[name], place["field"], remedy)


def outcome_after_remedies(judge: Judge, original: Subject, name: str) -> str:
    subject = copy.deepcopy(original)
    for _ in range(ROUNDS):
        check = judge.checks(subject)[name]
        if check["outcome"] != "fails":
            return "" if check["outcome"] == "holds" else "?"
        if "remedy" not in check:
            sys.exit(f"there is only the general remedy for {check}")
        fixes = [check, *check.get("other_fixes", [])]
        settings = [fix for fix in fixes if "has no setting" not in fix["remedy"]]
        if not settings:
            return "!"
        before = repr(subject)

        # From the end, so that removing an item leaves the others where they were cited.
        for fix in sorted(settings, key=lambda fix: -int(fix["place"]["line"])):
            follow(subject, fix)
        if repr(subject) == before:
            sys.exit(f"following the remedy changes nothing: {check}")
    sys.exit(f"it still fails: {check}")


def main() -> None:
    program, format_name, *pairs = sys.argv[1:]
    judge = Judge(program, format_name)
    subject = Subject(
        {
            name: ["[Service]", *text.split()] if name.endswith(".service") else json.loads(text)
            for name, text in zip(pairs[::2], pairs[1::2])
        }
    )
    print(
        *(
            name.removeprefix("runtime.") + outcome_after_remedies(judge, subject, name)
            for name, check in judge.checks(subject).items()
            if check["outcome"] == "fails"
        )
    )


if __name__ == "__main__":
    main()
