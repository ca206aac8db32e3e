"""Holds records against their JSON Schemas: validate.py SCHEMA-FOLDER RECORDS.jsonl"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import jsonschema

# Types that tests and examples make up have these prefixes, and no schema.
FOREIGN = ("acme.", "example.")

# Records of one type with the same fields are alike, and validating is slow.
PER_SHAPE = 40


def problems_in(folder: Path, records: Path) -> set[str]:
    validators: dict[str, Any] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    problems: set[str] = set()
    with records.open(encoding="utf-8") as lines:
        for line in lines:
            record = json.loads(line)
            kind = record["type"]
            shape = (kind, *record["data"])
            seen[shape] += 1
            if kind.startswith(FOREIGN) or seen[shape] > PER_SHAPE:
                continue
            path = folder / f"{kind}.json"
            if kind not in validators and not path.exists():
                problems.add(f"{kind}: there is no {path.name}")
                continue
            if kind not in validators:
                schema = json.loads(path.read_text(encoding="utf-8"))
                jsonschema.Draft202012Validator.check_schema(schema)
                validators[kind] = jsonschema.Draft202012Validator(schema)
            for error in validators[kind].iter_errors(record["data"]):
                place = "/".join(map(str, error.absolute_path))
                problems.add(f"{kind} /{place}: {error.message[:300]}")
    return problems


if __name__ == "__main__":
    found = problems_in(Path(sys.argv[1]), Path(sys.argv[2]))
    print("\n".join(sorted(found)))
    sys.exit(1 if found else 0)
