"""Random RBAC, and what kubectl says that it allows.

random_rights.py make SEED   prints a List of namespaces, accounts, pods, roles and bindings
random_rights.py ask FILE    applies it, and prints "WORKLOAD holds" or "WORKLOAD fails" for each pod
"""

import json
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

RBAC = "rbac.authorization.k8s.io"
ACCOUNTS = 7
HARMLESS: list[dict[str, list[str]]] = [
    {"verbs": ["get"], "nonResourceURLs": ["/version", "/apis/*"]},
    {"verbs": ["create"], "apiGroups": ["authorization.k8s.io"], "resources": ["selfsubjectaccessreviews"]},
]
HARMFUL: list[dict[str, list[str]]] = [
    {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]},
    {"verbs": ["get"], "apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["one"]},
    {"verbs": ["create"], "apiGroups": [""], "resources": ["pods/exec"]},
    {"verbs": ["update"], "apiGroups": ["*"], "resources": ["*/scale"]},
    {"verbs": ["create"], "apiGroups": ["authorization.k8s.io"], "resources": ["*"]},
    {"verbs": ["create"], "apiGroups": ["authorization.k8s.io"], "resources": ["subjectaccessreviews"]},
    {"verbs": ["get"], "nonResourceURLs": ["/metrics"]},
    {"verbs": ["get"], "nonResourceURLs": ["/api*"]},
    {"verbs": ["post"], "nonResourceURLs": ["/version"]},
]


def make(seed: int) -> list[Any]:
    dice = random.Random(seed)
    spaces = [f"s{seed}-a", f"s{seed}-b"]
    names = [f"n{number}" for number in range(ACCOUNTS)]
    shared = [f"s{seed}-{number}" for number in range(10)]
    items: list[Any] = []

    def add(kind: str, space: str | None, name: str, tier: str = "", **fields: Any) -> None:
        metadata = {"name": name, "labels": {f"tier-{seed}": tier}} | ({"namespace": space} if space else {})
        version = f"{RBAC}/v1" if "Role" in kind else "v1"
        items.append({"apiVersion": version, "kind": kind, "metadata": metadata, **fields})

    def rules(namespaced: bool) -> list[Any]:
        chosen = dice.sample(HARMLESS, dice.randrange(3)) + dice.sample(HARMFUL, dice.randrange(2))
        return [rule for rule in chosen if not namespaced or "resources" in rule]

    def subject(home: str | None) -> dict[str, str]:
        space, name = dice.choice(spaces), dice.choice(names)
        account = {"kind": "ServiceAccount", "name": name}
        choices = {
            12: account | {"namespace": space},
            6: account if home else account | {"namespace": "elsewhere"},
            5: {"kind": "User", "name": f"system:serviceaccount:{space}:{name}"},
            3: {"kind": "User", "name": dice.choice([name, "*", f"system:serviceaccount:{space}:*"])},
            2: {"kind": "Group", "name": f"system:serviceaccount:{space}:{name}"},
        }
        return dice.choices(list(choices.values()), list(choices))[0]

    def bind(home: str | None, name: str, kind: str, role: str, subjects: list[Any]) -> None:
        reference = {"apiGroup": RBAC, "kind": kind, "name": role}
        add("RoleBinding" if home else "ClusterRoleBinding", home, name, roleRef=reference, subjects=subjects)

    for space in spaces:
        add("Namespace", None, space)
        for name in names:
            add("ServiceAccount", space, name)
            box = {"name": "box", "image": "registry.example/box:1"}
            add("Pod", space, name, spec={"serviceAccountName": name, "containers": [box]})
        for name in shared[:3]:
            add("Role", space, name, rules=rules(True))
    for name in shared[:6]:
        add("ClusterRole", None, name, dice.choice("wxyz"), rules=rules(False))
    for name, tier in zip(shared[6:9], "ppq"):
        wanted = ["p"] if tier == "q" else dice.sample("vwxyz", dice.randint(1, 2))
        selector = {"matchExpressions": [{"key": f"tier-{seed}", "operator": "In", "values": wanted}]}
        add("ClusterRole", None, name, tier, aggregationRule={"clusterRoleSelectors": [selector]})
    for number in range(12):
        home = dice.choice([*spaces, None])
        own = home is not None and dice.random() < 0.4
        role = dice.choice(shared[:4] if own else [*shared, "view", "system:discovery"])
        subjects = [subject(home) for _ in range(dice.randint(1, 2))]
        bind(home, f"s{seed}-{number}", "Role" if own else "ClusterRole", role, subjects)

    # A group takes in many accounts, so each seed has just one.
    group = [f"system:serviceaccounts:{spaces[0]}", "system:serviceaccounts", "system:authenticated"][seed % 3]
    role = dice.choice(shared) if seed % 2 else "view"
    bind(dice.choice([*spaces, None]), f"s{seed}-group", "ClusterRole", role, [{"kind": "Group", "name": group}])
    return items


def kubectl(*words: str) -> str:
    done = subprocess.run(["kubectl", *words], stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0 or done.stdout.startswith("no"), words
    return done.stdout


def rights(user: str, space: str) -> set[tuple[str, str, str]]:
    """Each resource or URL with each of its verbs."""
    table = kubectl("auth", "can-i", "--list", "--no-headers", "--as", user, "-n", space)
    rows = re.findall(r"^(\S*) +\[(.*?)\] +\[.*?\] +\[(.*?)\]", table, re.MULTILINE)
    assert len(rows) == len(table.splitlines()) > 0, table
    return {(resource, url, verb) for resource, url, verbs in rows for verb in verbs.split()}


def is_aggregated(roles: list[Any]) -> bool:
    for role in roles:
        for selector in role.get("aggregationRule", {}).get("clusterRoleSelectors", []):
            wanted = {key: [value] for key, value in selector.get("matchLabels", {}).items()}
            wanted |= {each["key"]: each["values"] for each in selector.get("matchExpressions", [])}
            for other in roles:
                labels = other["metadata"].get("labels", {})
                if all(labels.get(key) in values for key, values in wanted.items()):
                    if any(rule not in (role.get("rules") or []) for rule in other.get("rules") or []):
                        return False
    return True


def ask(path: str) -> None:
    items = json.loads(Path(path).read_text())["items"]
    spaces = [item["metadata"]["name"] for item in items if item["kind"] == "Namespace"]
    usual = rights("system:serviceaccount:nowhere:nobody", "default")
    kubectl("create", "--validate=false", "-f", path)
    deadline = time.time() + 120
    while not is_aggregated(json.loads(kubectl("get", "clusterroles", "-o", "json"))["items"]):
        assert time.time() < deadline, "the roles were not aggregated"
        time.sleep(0.2)

    def verdict(pod: Any) -> str:
        space, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        user = f"system:serviceaccount:{space}:{name}"

        # The list also shows URLs that a RoleBinding names, which the server does not allow.
        more = any(
            resource or kubectl("auth", "can-i", verb, url, "--as", user).startswith("yes")
            for where in spaces
            for resource, url, verb in rights(user, where) - usual
        )
        return f"{space}/{name}/box {'fails' if more else 'holds'}"

    with ThreadPoolExecutor(2) as pool:
        print("\n".join(sorted(pool.map(verdict, [item for item in items if item["kind"] == "Pod"]))))


if sys.argv[1] == "make":
    json.dump({"apiVersion": "v1", "kind": "List", "items": make(int(sys.argv[2]))}, sys.stdout)
else:
    ask(sys.argv[2])
