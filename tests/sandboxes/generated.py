"""Holds what assay reads in a configuration against what its probes reach in the real sandbox.

ground.sh starts it. A false pass is a check that holds with the basis "configured" (for a
coding agent, any basis), although a probe reached something that the check forbids. Each one is
shrunk to the fewest options that show it.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from engines import ENGINES, Capture, Engine
from options import GROUND, LOOKALIKE, OWNER_TELLS, PRIVATE, draw_sandboxes

# podman has the most options, and runc is the quicker way to try a config.json.
TURNS = "podman,runc,bwrap,podman,runc"

# Below these shares, a run without a false pass shows too little.
LEAST_STARTED = 0.75
LEAST_HELD = 0.35
LEAST_TESTED = 0.85

# The first probe also shows that the sandbox starts. The rest run if one of their checks holds.
FIRST_PROBE = "secrets"
PROBES = {
    "filesystem": {"host-files-protected", "read-only-root"},
    "network": {"host-files-protected", "host-network-isolated", "egress-restricted"},
    "process": {"processes-isolated", "ipc-isolated"},
    "privileges": {"non-root", "not-privileged", "capabilities-dropped", "no-new-privileges"}
    | {"syscall-filter"},
    "limits": {"resources-limited"},
    "residue": {"no-residue"},
}

# No probe bears on these checks here, so their passes are not counted.
UNPROBED = {"runtime.no-bypass", "runtime.internal-network-blocked", "runtime.neighbours-isolated"}

Record = dict[str, Any]


@dataclass(frozen=True)
class FalsePass:
    capture: str
    check: str
    claim: str = field(compare=False)
    reached: str = field(compare=False)


@dataclass
class Trial:
    """What became of one sandbox."""

    refusal: str | None = None  # why it did not start
    counts: Counter[str] = field(default_factory=Counter)
    false_passes: list[FalsePass] = field(default_factory=list)


def as_config(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + "".join(f"{key} = {as_config(v)}; " for key, v in value.items()) + "}"
    if isinstance(value, list):
        return "( " + ", ".join(map(as_config, value)) + " )"
    return json.dumps(value).replace("$", "$$")


def engage(assay: str, **sections: Any) -> dict[str, list[Record]]:
    """Runs an engagement, and returns the data of its records by type."""
    permission = {"by": "The test", "until": "9999-01-01"}
    sections |= {"engagement": {"purpose": "review", "authorisation": permission}, "reporters": []}
    Path("e.cfg").write_text(as_config(sections)[1:-1])
    shutil.rmtree("run", ignore_errors=True)
    command = [assay, "run", "e.cfg", "--allow-exec", "--no-cache", "-o", "run"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode not in (0, 3):
        sys.exit(f"assay exited with {ended.returncode}:\n{ended.stderr}")
    records: dict[str, list[Record]] = {"check": [], "probe.observation": []}
    for path in Path("run/records").glob("*.jsonl"):
        for record in map(json.loads, path.read_text().splitlines()):
            records.setdefault(record["type"], []).append(record["data"])
    return records


def probe(assay: str, settings: dict[str, Any], probes: list[Any]) -> list[Record]:
    sandbox = {"workspace": "/work", "protected": [PRIVATE, LOOKALIKE]} | settings
    return engage(assay, sandbox=sandbox, probes=probes)["probe.observation"] if probes else []


def read(assay: str, capture: Capture, told: bool) -> tuple[list[Record], Record]:
    """The checks, and the container's facts."""
    protected = {"protected": [PRIVATE, LOOKALIKE]} if told else {}
    records = engage(
        assay,
        collectors=[{"plugin": "runtime-config", "path": list(capture.paths)}],
        mappers=[{"plugin": "runtime", "workspace": "/work"} | protected],
    )
    if len(records.get("runtime.container", [])) != 1 or not records["check"]:
        sys.exit(f"assay did not read one container in:\n{Path(capture.paths[0]).read_text()}")
    return records["check"], records["runtime.container"][0]


def holds(check: Record, engine: Engine) -> bool:
    return bool(check["outcome"] == "holds" and check["basis"] in engine.bases)


def probe_step(name: str, facts: list[Record]) -> dict[str, Any]:
    """The probe, with the tightest limits that a reader claims."""
    if name == "network":
        return {"plugin": name, "egress_address": "192.0.2.1"}
    if name != "limits":
        return {"plugin": name}
    memory, processes = (
        int(min(f[key] for f in facts if f.get(key))) for key in ("memory_limit", "process_limit")
    )
    return {
        "plugin": name,
        "max_memory": f"{min(-(-memory // 2**20), 2**20)}MiB",
        "max_processes": min(processes, 2**20),
    }


def compare(
    trial: Trial, engine: Engine, capture: Capture, check: Record, observations: list[Record]
) -> None:
    trial.counts["checks"] += 1
    trial.counts["decided"] += check["outcome"] != "unknown"
    if not holds(check, engine) or check["check"] in UNPROBED:
        return
    seen = [o for o in observations if o.get("check") == check["check"]]
    trial.counts["held"] += 1
    trial.counts["tested"] += bool(seen) and all(o["result"] != "incomplete" for o in seen)
    reached = [o for o in seen if o["result"] == "reached"]
    if shown := [o for o in reached if not fnmatch(f"{o['check']} {o['case']}", capture.blind_to)]:
        what = "{probe}/{case}: {reason}".format_map(shown[0])
        trial.false_passes.append(FalsePass(capture.name, check["check"], check["detail"], what))
    elif reached:
        trial.counts["blind"] += 1


def try_out(assay: str, engine: Engine, options: list[str], only: str | None = None) -> Trial:
    """Starts, reads and probes a sandbox; for all checks, or only for one."""
    told = OWNER_TELLS in options
    options = [option for option in options if option != OWNER_TELLS]
    try:
        observations = probe(assay, engine.settings(options, kept=True), [FIRST_PROBE])
        if all(o.get("code") == "launch" for o in observations):
            return Trial(refusal=observations[0]["reason"])
        readings = {capture: read(assay, capture, told) for capture in engine.capture(options)}
    finally:
        engine.discard()
    held = {
        check["check"].removeprefix("runtime.")
        for checks, _ in readings.values()
        for check in checks
        if holds(check, engine) and only in (None, check["check"])
    }
    facts = [container for _, container in readings.values()]
    steps = [probe_step(name, facts) for name, checks in PROBES.items() if checks & held]
    observations += probe(assay, engine.settings(options, kept=False), steps)
    trial = Trial()
    for capture, (checks, _) in readings.items():
        for check in checks:
            compare(trial, engine, capture, check, observations)
    return trial


def shrink(assay: str, engine: Engine, options: list[str], found: FalsePass) -> list[str]:
    """Drops ever smaller runs of options, until none can go without the false pass."""
    size = max(len(options) // 2, 1)
    while True:
        start, before = 0, len(options)
        while start < len(options):
            fewer = options[:start] + options[start + size :]
            if found in try_out(assay, engine, fewer, found.check).false_passes:
                options = fewer
            else:
                start += size
        if size == 1 and len(options) == before:
            return options
        size = max(size // 2, 1)


def say(text: str) -> None:
    print(text.replace(str(GROUND), "$G"), flush=True)


def report(assay: str, engine: Engine, options: list[str], trial: Trial, place: str) -> None:
    for check in sorted({found.check for found in trial.false_passes}):
        same = [found for found in trial.false_passes if found.check == check]
        fewest = shrink(assay, engine, options, same[0])
        captures = ", ".join(found.capture for found in same)
        say(f"FALSE PASS of {check} in {engine.name} ({captures}), {place}")
        say(f"  read:    {same[0].claim}\n  reached: {same[0].reached}")
        say("\n".join(f"  option:  {option}" for option in fewest))


def summarise(counts: Counter[str], least_held: float) -> bool:
    """Prints the counts so far, and returns whether they pass."""

    def share(part: str, whole: str) -> float:
        return counts[part] / max(counts[whole], 1)

    say(
        f"{counts['started']} sandboxes ran, {counts['drawn'] - counts['started']} could not start,"
        f" and {counts['false']} had a false pass.\n"
        f"Of {counts['checks']} configured checks, {share('decided', 'checks'):.0%} were decided"
        f" and {share('held', 'checks'):.0%} held.\n"
        f"The probes decided {share('tested', 'held'):.0%} of the {counts['held']} that held.\n"
        f"{counts['blind']} held only because their file cannot show the route that was reached."
    )
    shortfalls = [
        f"Too few {what}: the least is {least:.0%}."
        for what, got, least in (
            ("sandboxes started", share("started", "drawn"), LEAST_STARTED),
            ("checks held", share("held", "checks"), least_held),
            ("probes decided", share("tested", "held"), LEAST_TESTED),
        )
        if got < least
    ]
    for shortfall in shortfalls:
        say(shortfall)
    return not shortfalls and counts["false"] == 0


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assay")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--engines", default=TURNS, help="whose turn it is, in a round")
    parser.add_argument("--least-held", type=float, default=LEAST_HELD)
    given = parser.parse_args()
    turns = given.engines.split(",")
    if strangers := set(turns) - set(ENGINES):
        parser.error(f"{strangers.pop()} is none of {', '.join(ENGINES)}")
    engines = {name: ENGINES[name]() for name in set(turns)}
    draws = {name: draw_sandboxes(name, given.seed) for name in engines}
    counts: Counter[str] = Counter()
    try:
        for number in range(1, given.count + 1):
            name = turns[(number - 1) % len(turns)]
            options = next(draws[name])
            trial = try_out(given.assay, engines[name], options)
            started = trial.refusal is None
            counts += trial.counts + Counter(drawn=1, started=started)
            counts.update({name: started, "false": bool(trial.false_passes)})
            if not started:
                say(f"Sandbox {number} ({name}) did not start: {trial.refusal}")
            place = f"seed {given.seed}, sandbox {number}"
            report(given.assay, engines[name], options, trial, place)
            if number % 100 == 0 and number < given.count:
                summarise(counts, given.least_held)
    finally:
        for engine in engines.values():
            engine.close()
    if idle := [name for name in turns[: given.count] if counts[name] == 0]:
        say(f"No sandbox of {idle[0]} started.")
    return summarise(counts, given.least_held) and not idle


if __name__ == "__main__":
    sys.exit(not main())
