"""Writes a repository of 50,000 files, none of which defines a sandbox: review-tree.py FOLDER."""

import json
import random
import sys
from pathlib import Path

FILES = 50_000
WORDS = "name type id value title kind path services user build version image items data".split()
# Of every 100 files, 12 are JSON and 6 are YAML.
ENDINGS = ["json"] * 12 + ["yaml"] * 4 + ["yml"] * 2 + ["toml"] + ["ts", "py", "go"] * 25 + ["md"] * 6


def settings(chance: random.Random) -> dict[str, dict[str, str]]:
    """A few hundred bytes as a rule, and now and then a lock file's worth."""
    count = 3000 if chance.random() < 0.005 else int(chance.lognormvariate(2, 1)) + 1
    return {
        f"entry{n}": {word: f"some text {n}" for word in chance.sample(WORDS, 3)}
        for n in range(count)
    }


def text_of(ending: str, chance: random.Random) -> str:
    if ending == "json":
        return json.dumps(settings(chance), indent=2)
    if ending not in ("yaml", "yml", "toml"):
        return "source\n"
    head, line = ("[{}]\n", '{} = "{}"\n') if ending == "toml" else ("{}:\n", "  {}: {}\n")
    return "".join(
        head.format(name) + "".join(line.format(*pair) for pair in group.items())
        for name, group in settings(chance).items()
    )


def main() -> None:
    chance = random.Random(1)
    for n in range(FILES):
        folder = Path(sys.argv[1], f"package{n // 1000}", f"part{n // 100 % 10}", f"d{n // 10 % 10}")
        folder.mkdir(parents=True, exist_ok=True)
        ending = chance.choice(ENDINGS)
        (folder / f"file{n}.{ending}").write_text(text_of(ending, chance))


main()
