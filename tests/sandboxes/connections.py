#!/usr/bin/env python3
"""connections.py RECORDS EXPECTED: holds the connections in a run against netpol-analyzer's list.

It prints each difference, and exits with 1 if there is one. Only connections that leave a workload
count. netpol-analyzer covers IPv4 alone, and TCP, UDP and SCTP, and does not list replicas.
"""

import ipaddress
import json
import re
import sys
from collections import defaultdict
from typing import Any, Iterator

Port = tuple[str, int, int]
Span = tuple[int, int, list[Port]]
EVERY_PORT = [(protocol, 1, 65535) for protocol in ("SCTP", "TCP", "UDP")]


def read_ports(text: str | None) -> list[Port]:
    """Both "TCP 80, TCP 90-99, UDP" and "TCP 80,90-99,UDP 1-65535"."""
    if text in (None, "every port", "All Connections"):
        return EVERY_PORT
    ports, protocol = [], ""
    for entry in str(text).split(","):
        if match := re.fullmatch(r"(TCP|UDP|SCTP)? ?(\d+)?(?:-(\d+))?", entry.strip()):
            protocol = match[1] or protocol
            ports.append((protocol, int(match[2] or 1), int(match[3] or match[2] or 65535)))
    return ports


def merged(ports: list[Port]) -> list[Port]:
    result: list[Port] = []
    for protocol, first, last in sorted(ports):
        if result and result[-1][0] == protocol and first <= result[-1][2] + 1:
            result[-1] = (protocol, result[-1][1], max(last, result[-1][2]))
        else:
            result.append((protocol, first, last))
    return result


def short_name(workload: str) -> str:
    """NAMESPACE/NAME, from [NAMESPACE/][KIND/]NAME."""
    *before, name = workload.split("/")
    return f"{before[0] if before and before[0].islower() else 'default'}/{name}"


def spans_of(destination: dict[str, str]) -> Iterator[Span]:
    block = ipaddress.ip_network(destination["to"], strict=False)
    start, ports = int(block[0]), read_ports(destination.get("ports"))
    if block.version == 6:
        return
    for hole in sorted(map(ipaddress.IPv4Network, destination.get("except", "").split())):
        yield start, int(hole[0]) - 1, ports
        start = int(hole[-1]) + 1
    yield start, int(block[-1]), ports


class Connections:
    def __init__(self) -> None:
        self.outward: dict[str, list[Span]] = defaultdict(list)
        self.between: dict[tuple[str, str], list[Port]] = defaultdict(list)

    def add_sandbox(self, data: dict[str, Any]) -> None:
        source = short_name(data["workload"].rsplit("/", 1)[0])
        for destination in data.get("egress", {}).get("destinations", []):
            if destination["kind"] == "addresses":
                self.outward[source] += spans_of(destination)
        for neighbour in data.get("neighbours", []):
            name, _, ports = neighbour.partition(" on ")
            if " " not in name:
                self.between[source, short_name(name)] += read_ports(ports)

    def add_line(self, line: str) -> None:
        match = re.fullmatch(r"(\S+)\[(\w+)\] => (\S+)\[(\w+)\] : (.*)", line)
        if match is None or match[2] == "External":
            return
        if match[4] == "External":
            first, last = (int(ipaddress.ip_address(end)) for end in match[3].split("-"))
            self.outward[match[1]].append((first, last, read_ports(match[5])))
        elif match[1] != match[3]:
            self.between[match[1], match[3]] += read_ports(match[5])

    def ports_at(self, source: str, address: int) -> list[Port]:
        spans = self.outward[source]
        return merged([port for first, last, ports in spans if first <= address <= last for port in ports])


def differences(found: Connections, wanted: Connections) -> Iterator[str]:
    for pair in sorted({*found.between, *wanted.between}):
        ours, theirs = merged(found.between[pair]), merged(wanted.between[pair])
        if ours != theirs:
            yield f"{pair[0]} => {pair[1]}: {ours}, not {theirs}"
    for source in sorted({*found.outward, *wanted.outward}):
        spans = found.outward[source] + wanted.outward[source]
        for address in sorted({edge for first, last, _ in spans for edge in (first, last + 1)}):
            ours, theirs = found.ports_at(source, address), wanted.ports_at(source, address)
            if ours != theirs:
                yield f"{source} => {ipaddress.ip_address(address)}: {ours}, not {theirs}"


def main() -> int:
    found, wanted = Connections(), Connections()
    with open(sys.argv[1], encoding="utf-8") as records:
        for record in map(json.loads, records):
            if record["type"] == "runtime.container":
                found.add_sandbox(record["data"])
    with open(sys.argv[2], encoding="utf-8") as expected:
        for line in expected:
            wanted.add_line(line.strip())
    print(len(wanted.between) + sum(map(len, wanted.outward.values())), "connections")
    problems = list(differences(found, wanted))
    print(*problems, sep="\n", end="\n" if problems else "")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
