"""Holds what assay reads from systemd's services against "systemd-analyze security".

The services are the given files, or else random ones with drop-ins. Each fact is compared where
both programs state it. A fact that is seldom compared, or only with one value, is a failure too.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FOLDERS = ["etc/systemd/system", "run/systemd/system", "usr/lib/systemd/system"]
CAPABILITIES = ["SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO", "SYS_TIME", "NET_ADMIN", "KILL", "MKNOD", "SYSLOG"]
FLAGS = ["yes", "no", "true", "Off", "1", "0", "on", "Y"]
SWITCHES = [
    "DynamicUser",
    "NoNewPrivileges",
    "PrivateNetwork",
    "PrivateUsers",
    "PrivateDevices",
    "ProtectClock",
    "ProtectKernelLogs",
    "ProtectKernelModules",
    "ProtectKernelTunables",
]
CHOICES = {
    "User": ["", "root", "0", "900", "agent"],
    "ProtectSystem": ["strict", "full", "yes", "no"],
    "RootDirectory": ["", "/srv/jail", "/"],
    "IPAddressDeny": ["", "any", "any", "10.0.0.0/8", "0.0.0.0/0", "::/0 multicast"],
    "IPAddressAllow": ["", "localhost", "192.0.2.1"],
    "SystemCallFilter": ["", "~", "@system-service", "~@mount", "~@swap @reboot", "@mount", "~@raw-io:EPERM"],
}


def directive(chance: random.Random) -> str:
    kind = chance.random()
    if kind < 0.3:
        key = chance.choice(["CapabilityBoundingSet", "CapabilityBoundingSet", "AmbientCapabilities"])
        names = [f"CAP_{name}" for name in chance.sample(CAPABILITIES, chance.randrange(4))]
        words = [chance.choice([name, name.lower(), f'"{name}"']) for name in names]
        value = chance.choice(["", "~"]) + chance.choice([" ", " \\\n  ", " \\\n# a note\n"]).join(words)
    elif kind < 0.6:
        key = chance.choice(SWITCHES)
        value = chance.choice(FLAGS) if chance.random() < 0.97 or key == "DynamicUser" else "yes # sure"
    else:
        key = chance.choice(list(CHOICES))
        value = chance.choice(CHOICES[key])
    before = chance.choices(["", "  ", "; ", "# a note \\\n", "SyslogIdentifier=a \\\n"], [20, 2, 1, 1, 1])[0]
    return before + key + chance.choice(["=", "=", " = "]) + value


def write(path: Path, chance: random.Random, start: str, most: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [directive(chance) for _ in range(chance.randrange(most))]
    path.write_text("\n".join([start, *lines, ""]))


def make_units(root: Path, seed: int, count: int) -> list[Path]:
    chance = random.Random(seed)
    units = [root / FOLDERS[-1] / f"unit{number}-main.service" for number in range(count)]
    for number, unit in enumerate(units):
        write(unit, chance, "[Service]\nExecStart=/bin/true", 12)
        for _ in range(chance.randrange(6)):
            owner = chance.choice([unit.name, unit.name, f"unit{number}-.service"])
            name = chance.choice(["10-a.conf", "9-b.conf", "Z.conf", "override.conf", "old.conf.bak"])
            write(root / chance.choice(FOLDERS) / f"{owner}.d" / name, chance, "[Service]", 6)
    write(root / FOLDERS[0] / "service.d" / "9-b.conf", chance, "[Service]\nProtectClock=no", 1)
    return units


def output_of(command: list[str]) -> list[Any]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line]


def pairs(ours: dict[str, Any], theirs: dict[str, Any]) -> Iterator[tuple[str, object, object]]:
    """Gives a name, assay's value and systemd's, for each fact that both state."""
    doubts = ours.get("unknown", {})

    def is_set(name: str) -> bool:
        return bool(theirs[name]["set"])

    def says(name: str, words: str) -> bool:
        return words in (theirs[name]["description"] or "")

    facts = {
        "root": says("UserOrDynamicUser", "as root"),
        "no_new_privileges": is_set("NoNewPrivileges"),
        "network": "closed" if is_set("PrivateNetwork") else "host",
        "user_namespace": is_set("PrivateUsers"),
        "read_only_root": says("ProtectSystem", "strict"),
        "writable_kernel_settings": not is_set("ProtectKernelTunables"),
        "syscall_filter": any(is_set(name) for name in theirs if name.startswith("SystemCallFilter_")),
    }
    for name, value in facts.items():
        if name in ours:
            yield name, ours[name], value
    if "mounts" not in doubts:
        sees_host = any(mount["source"] == "/" for mount in ours["mounts"])
        yield "host's root", sees_host, not is_set("RootDirectoryOrRootImage")
    if ours.get("network") == "host" and "egress" not in doubts:
        places = [each["to"] for each in ours["egress"]["destinations"]]
        yield "no address", not places, says("IPAddressDeny", "blocks all")
    held = ours.get("capabilities", [])
    if "capabilities" not in doubts and ours["root"]:
        for name in CAPABILITIES:
            bounded = is_set(f"CapabilityBoundingSet_CAP_{name}")
            yield f"CAP_{name}", name in held or "ALL" in held, not bounded
    elif "capabilities" not in doubts and (held or is_set("AmbientCapabilities")):
        yield "ambient capabilities", bool(held), not is_set("AmbientCapabilities")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assay")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=0)
    options = parser.parse_args()
    root = Path("root")
    (root / FOLDERS[-1]).mkdir(parents=True)
    units = [Path(shutil.copy(file, root / FOLDERS[-1])) for file in options.files]
    for unit in units:  # systemd refuses a command that still has its installer's placeholder
        unit.write_text(unit.read_text().replace(":TARGET:", "/usr/bin"))
    units = units or make_units(root, options.seed, options.count)

    paths = [f"path={path}" for path in root.rglob("*") if path.is_file()]
    records = output_of([options.assay, "collect", "runtime-config", *paths])
    read = {each["data"]["name"]: each["data"] for each in records if each["type"] == "runtime.container"}
    analyze = ["systemd-analyze", "security", "--offline=true", "--json=short", f"--root={root.resolve()}"]
    reports = output_of([*analyze, *(unit.name for unit in units)])

    seen: Counter[tuple[str, object]] = Counter()
    faults = []
    for unit, report in zip(units, reports, strict=True):
        for name, ours, theirs in pairs(read[str(unit)], {row["json_field"]: row for row in report}):
            seen[name, ours] += 1
            if ours != theirs:
                faults.append(f"{unit}: {name} is {ours} for assay and {theirs} for systemd")
    values = Counter(name for name, _ in seen)
    if not options.files:
        faults += [f"{name} had only one value" for name, count in values.items() if count < 2]
    if seen.total() < 6 * len(units):
        faults.append("too few facts were compared")
    print(f"{seen.total()} facts of {len(units)} services were compared")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
