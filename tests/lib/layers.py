"""Writes what tar and the compilers to hand cannot: layers.py tar|go|old-go ARGUMENT... > FILE

tar ENTRY...: each is NAME[=TEXT], NAME/, NAME->TARGET or NAME=>HARD-LINK-TARGET, and then any of
,mode=OCTAL ,uid=N ,mtime=N ,type=LETTER and ,caps=HEX. The text @FILE stands for that file's bytes.

go TOOLCHAIN MODULES, old-go TOOLCHAIN MODULES: the least program that has Go's build information,
as it is since Go 1.18 or was before.
"""

import io
import os
import struct
import sys
import tarfile
from pathlib import Path

BASE = 0x400000
MAGIC = b"\xff Go buildinf:"


def add_entry(archive: tarfile.TarFile, spec: str) -> None:
    spec, *pairs = spec.split(",")
    options = dict(pair.split("=") for pair in pairs)
    entry, data = tarfile.TarInfo(), b""
    if "=>" in spec:
        entry.type = tarfile.LNKTYPE
        entry.name, entry.linkname = spec.split("=>")
    elif "->" in spec:
        entry.type, entry.mode = tarfile.SYMTYPE, 0o777
        entry.name, entry.linkname = spec.split("->")
    elif spec.endswith("/"):
        entry.type, entry.mode, entry.name = tarfile.DIRTYPE, 0o755, spec
    else:
        entry.name, _, text = spec.partition("=")
        data = Path(text[1:]).read_bytes() if text.startswith("@") else os.fsencode(text)
    entry.size = len(data)
    entry.mode = int(options.get("mode", f"{entry.mode:o}"), 8)
    entry.uid = int(options.get("uid", 0))
    entry.mtime = int(options.get("mtime", 0))
    entry.type = options.get("type", entry.type.decode()).encode()
    if "caps" in options:
        value = bytes.fromhex(options["caps"]).decode("utf-8", "surrogateescape")
        entry.pax_headers = {"SCHILY.xattr.security.capability": value}
    archive.addfile(entry, io.BytesIO(data))


def counted(text: bytes) -> bytes:
    low, high = len(text) & 0x7F, len(text) >> 7
    return (bytes([low | 0x80, high]) if high else bytes([low])) + text


def go_program(toolchain: bytes, modules: bytes, old: bool) -> bytes:
    modules = b"<" * 16 + modules + b">" * 16
    start = 8192
    if old:
        at = BASE + start
        strings = (at + 64, len(toolchain), at + 64 + len(toolchain), len(modules))
        info = struct.pack("<BB6Q", 8, 0, at + 32, at + 48, *strings) + toolchain + modules
    else:
        info = struct.pack("<BB16x", 8, 2) + counted(toolchain) + counted(modules)
    data = MAGIC + info
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")
    header += struct.pack("<HHIQQQIHHHHHH", 2, 62, 1, BASE, 64, 0, 0, 64, 56, 1, 64, 0, 0)
    header += struct.pack("<II6Q", 1, 6, start, BASE + start, BASE + start, len(data), len(data), 16)
    header += struct.pack("<III4s4s", 4, 4, 4, b"Go", b"none")
    return header.ljust(start, b"\0") + data


def main(kind: str, *arguments: str) -> None:
    if kind != "tar":
        toolchain, modules = map(os.fsencode, arguments)
        sys.stdout.buffer.write(go_program(toolchain, modules, kind == "old-go"))
        return
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|", format=tarfile.PAX_FORMAT) as archive:
        for spec in arguments:
            add_entry(archive, spec)


if __name__ == "__main__":
    main(*sys.argv[1:])
