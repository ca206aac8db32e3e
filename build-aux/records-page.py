#!/usr/bin/env python3
"""Prints docs/records.md, the reference of record types, from the schemas in sdk/schemas.

Usage: build-aux/records-page.py > docs/records.md
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

INTRODUCTION = """\
# Record types

Each step of a run stores what it learns as records. This page lists the fields in the `data` of every
bundled record type. [Runs](runs.md#the-format) describes the members that surround `data`.

A field in **bold** is required. Any other field is left out when its value is not known. In a field's
name, `[]` stands for each element of an array, and `*` for each member of an object. The schemas also
give the patterns that dates and digests must match.

This page is generated from [the schemas](../sdk/schemas). To change it, edit a schema and run
`build-aux/records-page.py > docs/records.md`.
"""


def escape(text: str) -> str:
    """Keeps a description from being read as Markdown."""
    return re.sub(r"([\\`*<|\[\]])", r"\\\1", text)


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        path = schema["$ref"].removeprefix("#/properties/").replace("/items", "[]")
        return f"same as `{path.replace('/properties/', '.')}`"
    if "enum" in schema:
        values = (value if isinstance(value, str) else json.dumps(value) for value in schema["enum"])
        return ", ".join(f"`{value}`" for value in values)
    if "items" in schema:
        return f"array ({type_of(schema['items'])})"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map ({type_of(schema['additionalProperties'])})"
    types = schema.get("type", "any")
    return types if isinstance(types, str) else " or ".join(types)


def field_rows(schema: Schema, path: str = "") -> Iterator[str]:
    """Gives a table row for each field below a schema, at any depth."""
    for name, field in schema.get("properties", {}).items():
        inner = f"{path}.{name}" if path else name
        label = f"**`{inner}`**" if name in schema.get("required", []) else f"`{inner}`"
        yield f"| {label} | {type_of(field)} | {escape(field.get('description', ''))} |"
        yield from field_rows(field, inner)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from field_rows(schema[key], path + suffix)


def page(schemas: list[Schema]) -> Iterator[str]:
    yield INTRODUCTION
    yield "| Type | What it records |\n| --- | --- |"
    for schema in schemas:
        title, summary = schema["title"], schema["description"].split(". ")[0].rstrip(".")
        yield f"| [`{title}`](#{title.replace('.', '')}) | {escape(summary)} |"
    for schema in schemas:
        yield f"\n## {schema['title']}\n\n{escape(schema['description'])}\n"
        yield "| Field | Type or values | Meaning |\n| --- | --- | --- |"
        yield from field_rows(schema)


def main() -> None:
    files = sorted((Path(__file__).parents[1] / "sdk/schemas").glob("*.json"), key=lambda file: file.stem)
    schemas = [json.loads(file.read_bytes()) for file in files]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in page(schemas)).encode())


if __name__ == "__main__":
    main()
