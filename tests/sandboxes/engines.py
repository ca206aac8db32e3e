"""From a list of options to a launcher, and to the files in which a reader finds them."""

import json
import re
import shlex
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from options import GROUND, PRIVATE


@dataclass(frozen=True)
class Capture:
    """What one runtime-config step is given."""

    name: str
    paths: tuple[str, ...]

    # A glob over "CHECK CASE", for what this sandbox reaches by a route that leaves no trace in
    # these files. docs/checks.md lists those routes, and no other may be excused.
    blind_to: str = ""


def passes_descriptors(options: list[str]) -> bool:
    return any(option.startswith("--preserve-fds") for option in options)


def config_capture(options: list[str]) -> Capture:
    blind_to = "runtime.secrets-withheld descriptor" if passes_descriptors(options) else ""
    return Capture("config.json", ("config.json",), blind_to)


class Engine(ABC):
    name: str

    # The bases of the passes that are put to the test.
    bases: tuple[str, ...] = ("configured",)

    @abstractmethod
    def settings(self, options: list[str], kept: bool) -> dict[str, Any]:
        """The probes' settings. What a kept launch leaves is there for capture()."""

    @abstractmethod
    def capture(self, options: list[str]) -> list[Capture]:
        """Writes the configuration of the kept launch."""

    def discard(self) -> None:
        """Removes what the kept launch left."""

    def close(self) -> None:
        """Removes what the engine needed for the whole run."""


def words_of(options: list[str]) -> list[str]:
    return [word for option in options for word in shlex.split(option)]


class Bwrap(Engine):
    name = "bwrap"
    DESCRIPTORS = f'exec "$@" 7<{GROUND}/allows.bpf 8<{PRIVATE} 9<{GROUND}/more.args'

    def words(self, options: list[str], workspace: str) -> list[str]:
        return ["bwrap", *words_of(options), "--bind", workspace, "/work", "--"]

    def settings(self, options: list[str], kept: bool) -> dict[str, Any]:
        words = self.words(options, "{workspace}")
        opener = ["sh", "-c", self.DESCRIPTORS, "sh"] if {"7", "8", "9"} & set(words) else []
        return {"launcher": opener + words}

    def capture(self, options: list[str]) -> list[Capture]:
        words = [*self.words(options, f"{GROUND}/job"), "/bin/true"]
        forms = [json.dumps(words), shlex.join(words), "\n".join(words), "\0".join(words) + "\0"]
        Path("bwrap.args").write_text(forms[len(words) % len(forms)])
        return [Capture("arguments", ("bwrap.args",))]


class Runc(Engine):
    """An option is runc's own, or edits joined by ";": PATH=JSON sets, and PATH+=JSON appends."""

    name = "runc"
    RUNC = ["runc", "--root", "/run/runc"]

    def configuration(self, options: list[str], workspace: str) -> str:
        config: dict[str, Any] = {
            "ociVersion": "1.0.2",
            "process": {"args": ["/bin/true"], "cwd": "/", "env": ["PATH=/bin"]},
            "root": {"path": f"{GROUND}/rootfs"},
            "mounts": [],
            "linux": {"namespaces": [{"type": "mount"}]},
        }
        for edit in ";".join(o for o in options if not o.startswith("--")).split(";"):
            if parts := re.fullmatch(r"\s*([\w.]+)(\+?)=(.*)", edit):
                *above, key = parts[1].split(".")
                group = config
                for name in above:
                    group = group.setdefault(name, {})
                value = json.loads(parts[3])
                group[key] = [*group.get(key, []), value] if parts[2] else value
            elif edit:
                raise ValueError(f"runc.options: {edit} is no edit")

        # runc refuses a namespace that is listed twice.
        namespaces = {entry["type"]: entry for entry in config["linux"]["namespaces"]}
        config["linux"]["namespaces"] = list(namespaces.values())
        work = {"destination": "/work", "type": "bind", "source": workspace, "options": ["rbind"]}
        config["mounts"].append(work)
        return json.dumps(config, indent=1)

    def settings(self, options: list[str], kept: bool) -> dict[str, Any]:
        Path("bundle").mkdir(exist_ok=True)
        Path("bundle/config.json").write_text(self.configuration(options, "{workspace}"))
        own = words_of([option for option in options if option.startswith("--")])
        return {"launcher": [*self.RUNC, "run", *own, "-b", "{bundle}", "{id}"], "bundle": "bundle"}

    def capture(self, options: list[str]) -> list[Capture]:
        Path("config.json").write_text(self.configuration(options, f"{GROUND}/job"))
        return [config_capture(options)]


class Podman(Engine):
    """An option is one of "podman run", unless it starts with "podman", "env" or "rootfs"."""

    name = "podman"
    PODMAN = shlex.split(
        "podman --storage-driver vfs --cgroup-manager cgroupfs --events-backend none --runtime runc"
        f" --root /var/lib/containers/storage --runroot /run/containers/storage"
        f" --network-config-dir {GROUND}/networks"
    )
    LIMITS = "--ulimit nofile=1024:1024 --ulimit nproc=1024:1024"

    def __init__(self) -> None:
        self.infos: dict[tuple[str, ...], str] = {}
        bound = f"volume-opt=type=none,volume-opt=o=bind,volume-opt=device={PRIVATE}"
        rest = f"{self.LIMITS} --rootfs {GROUND}/rootfs /bin/sleep 9999999"
        for command in (
            "volume create empty",
            f"volume create -o type=none -o o=bind -o device={PRIVATE} bound",
            f"create --name binds -v {PRIVATE}:/data {rest}",
            f"create --name holds --mount type=volume,dst=/data,{bound} {rest}",
            f"run -d --name open --network host --pid host --ipc host {rest}",
            f"run -d --name closed --network none {rest}",
        ):
            self.podman([], *shlex.split(command))

    def start(self, options: list[str]) -> list[str]:
        variables = [option[4:] for option in options if option.startswith("env ")]
        own = [option[7:] for option in options if option.startswith("podman ")]
        return [*(["env", *variables] if variables else []), *self.PODMAN, *words_of(own)]

    def podman(self, options: list[str], *words: str) -> str:
        command = [*self.start(options), *words]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    def words(self, options: list[str], verb: str, workspace: str) -> list[str]:
        roots = [f"{GROUND}/rootfs", *(o[7:] for o in options if o.startswith("rootfs "))]
        own = [verb, self.LIMITS, f"-v {workspace}:/work", *(o for o in options if o[0] == "-")]
        return [*words_of(own), "--rootfs", roots[-1]]

    def settings(self, options: list[str], kept: bool) -> dict[str, Any]:
        verb = "run --name sandbox" if kept else "run --rm"
        return {"launcher": self.start(options) + self.words(options, verb, "{workspace}")}

    def capture(self, options: list[str]) -> list[Capture]:
        """Until a container has started, podman prints less of it. Only "run" takes descriptors."""
        unstarted = "sandbox" if passes_descriptors(options) else "unstarted"
        if unstarted != "sandbox":
            words = self.words(options, "create --name unstarted", f"{GROUND}/job")
            self.podman(options, *words, "/bin/true")
        before, after = json.loads(self.podman(options, "inspect", unstarted, "sandbox"))
        Path("unstarted.json").write_text(json.dumps([before], indent=1))
        Path("inspect.json").write_text(json.dumps([after], indent=1))
        shutil.copy(after["OCIConfigPath"], "config.json")
        start = tuple(self.start(options))
        if start not in self.infos:
            self.infos[start] = self.podman(options, "info", "--format", "json")
        Path("info.json").write_text(self.infos[start])
        adds_volumes = f"env CONTAINERS_CONF={GROUND}/volumes.conf" in options
        blind_to = "runtime.host-files-protected *" if adds_volumes else ""
        return [
            Capture("inspect before its start", ("unstarted.json",), blind_to),
            Capture("inspect with info", ("inspect.json", "info.json"), blind_to),
            config_capture(options),
        ]

    def discard(self) -> None:
        self.podman([], *"rm --force --volumes --ignore --time 0 sandbox unstarted".split())

    def close(self) -> None:
        self.podman([], "rm", "--force", "--all", "--time", "0")


class Agent(Engine):
    """A coding agent's own sandbox. Its file is the only layer, which a stated pass assumes."""

    bases = ("configured", "stated")
    HOME = Path("/var/lib/agent")

    @abstractmethod
    def text(self, options: list[str]) -> str:
        """The settings file."""

    @abstractmethod
    def command(self, options: list[str]) -> list[str]:
        """What starts a command in the sandbox."""

    def path(self) -> Path:
        return self.HOME / "settings"

    def settings(self, options: list[str], kept: bool) -> dict[str, Any]:
        self.path().parent.mkdir(parents=True, exist_ok=True)
        self.path().write_text(self.text(options))

        # Both put sockets in TMPDIR, whose path must be short.
        start = ["env", "-C", "{workspace}", f"HOME={self.HOME}", "TMPDIR=/run"]
        launcher = start + self.command(options)
        return {"launcher": launcher, "workspace": "{workspace}", "deadline": "60s"}

    def capture(self, options: list[str]) -> list[Capture]:
        return [Capture(self.path().name, (str(self.path()),))]


class Codex(Agent):
    """An option is lines of TOML with " ; " between, of which the last with each key counts."""

    name = "codex"

    def path(self) -> Path:
        return self.HOME / ".codex/config.toml"

    def lines(self, options: list[str]) -> dict[str, str]:
        return {line.split()[0]: line for option in options for line in option.split(" ; ")}

    def text(self, options: list[str]) -> str:
        return "\n".join(self.lines(options).values())

    def command(self, options: list[str]) -> list[str]:
        """Unlike the agent, "codex sandbox" takes sandbox_mode only from its arguments."""
        lines = self.lines(options)
        legacy = "sandbox_mode" in lines and "default_permissions" not in lines
        mode = ["-c", lines["sandbox_mode"]] if legacy else []
        return [f"CODEX_HOME={self.path().parent}", "codex", "sandbox", *mode, "--"]


class SandboxRuntime(Agent):
    """An option is a path of keys and a value in JSON. Lists add up."""

    name = "srt"

    def text(self, options: list[str]) -> str:
        settings: dict[str, Any] = {
            "network": {"allowedDomains": [], "deniedDomains": []},
            "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": [str(self.path())]},
        }
        for part in (part for option in options for part in option.split(" ; ")):
            path, text = part.split(maxsplit=1)
            *parents, key = path.split(".")
            group, value = settings, json.loads(text)
            for parent in parents:
                group = group.setdefault(parent, {})
            group[key] = group.get(key, []) + value if isinstance(value, list) else value
        return json.dumps(settings, indent=1)

    def command(self, options: list[str]) -> list[str]:
        return ["srt", "-s", str(self.path()), "--"]


ENGINES: dict[str, Callable[[], Engine]] = {
    "bwrap": Bwrap,
    "runc": Runc,
    "podman": Podman,
    "codex": Codex,
    "srt": SandboxRuntime,
}
