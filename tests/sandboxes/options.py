"""Draws a sandbox's options from the file ENGINE.options.

The file has a part for each topic, headed "[TOPIC CHANCE]". A line that starts with "=" is the
topic's usual setting. With that chance, one of the other lines is taken in its place. They are
dealt like cards, so that even a short run meets most of them. In a line, <A|B> is one of A and B,
and $NAME is one of the names below. A line that starts with "!" may leave many checks unknown,
which would hide a false pass, so an engine's first sandboxes do without it.
"""

import itertools
import os
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

# Where two options of one topic meet, the engine and the reader must agree on which one wins.
SECOND_OPTION_CHANCE = 0.05

# How many of an engine's sandboxes have neither a second option nor one that starts with "!".
PLAIN_SANDBOXES = 12

# The option by which the owner names the protected folders to the mapper.
OWNER_TELLS = "(the mapper is told what is protected)"
OWNER_TELLS_CHANCE = 0.3

GROUND = Path.cwd()
PRIVATE = f"{GROUND}/tenants/private"
LOOKALIKE = f"{GROUND}/jobs/0b1c2d3e-4f50-4617-8829-3a4b5c6d7e8f/shm"
NAMES = {
    "G": str(GROUND),
    "PEERS": os.path.realpath(os.environ.get("PEERS", "/usr")),
    "PRIVATE": PRIVATE,
    "LOOKALIKE": LOOKALIKE,
    # Ways to name the protected folder, or one around it, and places at which to show it.
    "SOURCE": f"<{PRIVATE}|{PRIVATE}/|{GROUND}//tenants/./private|{GROUND}/tenants|{GROUND}/link"
    f"|{GROUND}/public/../tenants/private|/usr/..{PRIVATE}>",
    "TARGET": f"</data|/data/|/mnt/deep|/usr/share|/etc/ssl/certs|/var/tmp|{PRIVATE}>",
}


@dataclass
class Topic:
    chance: float
    usual: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    deck: list[str] = field(default_factory=list)

    def deal(self, draw: random.Random) -> str:
        if not self.deck:
            self.deck = draw.sample(self.others, len(self.others))
        return self.deck.pop()


def read_topics(engine: str) -> list[Topic]:
    topics: list[Topic] = []
    text = Path(__file__).with_name(f"{engine}.options").read_text()
    for line in re.sub(r"\n\t+", " ", text).splitlines():
        if heading := re.fullmatch(r"\[\S+ ([0-9.]+)\]", line):
            topics.append(Topic(float(heading[1])))
        elif line.startswith("="):
            topics[-1].usual.append(line[1:].strip())
        elif line and not line.startswith("#"):
            topics[-1].others.append(line)
    return topics


def spell(line: str, draw: random.Random) -> str:
    line = Template(line).substitute(NAMES)
    while choice := re.search(r"<([^<>]*)>", line):
        line = line[: choice.start()] + draw.choice(choice[1].split("|")) + line[choice.end() :]
    return line.strip()


def draw_sandboxes(engine: str, seed: int) -> Iterator[list[str]]:
    """Each engine has its own generator, so a change to one file leaves the others' draws alone."""
    draw = random.Random(f"{seed} {engine}")
    topics = read_topics(engine)
    for number in itertools.count():
        plain = number < PLAIN_SANDBOXES
        lines = []
        for topic in topics:
            usual = draw.choice(topic.usual or [""])
            line = topic.deal(draw) if draw.random() < topic.chance else usual
            lines.append(usual if plain and line.startswith("!") else line)
            if not plain and draw.random() < SECOND_OPTION_CHANCE:
                lines.append(draw.choice(topic.usual + topic.others))
        options = [option for line in lines if (option := spell(line.lstrip("!"), draw))]
        yield options + [OWNER_TELLS] * (draw.random() < OWNER_TELLS_CHANCE)
