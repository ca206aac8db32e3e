"""A Kubernetes API server on loopback, with the faults that a real one will not give on demand.

Usage: mock_cluster.py RESOURCES LOG [CERTIFICATE KEY]

RESOURCES is a JSON list of the resources to serve; their kinds are the only ones that it has. It is read
for each request. Each word that the server's URL has as its path, such as "/busy/expire", turns on
one behaviour, which is about the list of pods unless it says otherwise:

  expire     answers 410 to the second page, the first time; the first pod is gone by then
  always     does that every time
  busy       answers 429 with a Retry-After of one second, and then 503, before it serves a page
  quota      answers 429 with a Retry-After of an hour
  cut        breaks off the first answer
  circle     gives pages that never end
  revoked    answers 403 to the second page
  broken     answers 409 to the list of limit ranges
  barred     answers 403 to the lists of Cilium's policies
  partial    answers 403 to the lists of Deployments and ServiceAccounts
  quoting    answers 403 to the list of limit ranges, and quotes the credentials
  silent     answers 404 to the discovery of node.k8s.io
  hollow     gives a list without "items"
  moved      redirects to another path
  portal     answers everything with a web page
  rotate     accepts each token for five requests
"""

import json
import ssl
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

RESOURCES, LOG = Path(sys.argv[1]), Path(sys.argv[2])
asked: Counter[str] = Counter()
lock = threading.Lock()


def plural(kind: str) -> str:
    return kind.lower()[:-1] + "ies" if kind.endswith("y") else kind.lower() + "s"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def answer(self, status: int, value: Any, **headers: str) -> None:
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        usual = {"Content_Length": str(len(body)), "Content_Type": "application/json"}
        for name, text in {**usual, **headers}.items():
            self.send_header(name.replace("_", "-"), text)
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, status: int, **headers: str) -> None:
        self.answer(status, {"kind": "Status", "code": status, "message": "the mock says no"}, **headers)

    def do_GET(self) -> None:
        token = self.headers["Authorization"] or ""
        with lock, LOG.open("a") as log:
            print(json.dumps({"path": self.path, "time": time.time(), **self.headers}), file=log)
            asked.update([self.path, token])
        url = urlsplit(self.path)
        start = url.path.find("/api")
        words, parts = url.path[:start].split("/"), url.path[start:].split("/")[1:]
        everything = json.loads(RESOURCES.read_text())
        depth = 2 if parts[:1] == ["api"] else 3
        version = "/".join(parts[1:depth])
        served = [each for each in everything if each["apiVersion"] == version]
        if "portal" in words:
            self.answer(200, b"Sign in first", Content_Type="text/plain")
        elif "rotate" in words and asked[token] > 5:
            self.refuse(401)
        elif parts == ["apis"]:
            pairs = {tuple(each["apiVersion"].split("/")) for each in everything} - {("v1",)}
            groups = [{"name": name, "versions": [{"version": number}]} for name, number in pairs]
            self.answer(200, {"kind": "APIGroupList", "groups": groups})
        elif not served or ("silent" in words and version.startswith("node")):
            self.refuse(404)
        elif len(parts) == depth:
            names = [{"name": plural(each["kind"])} for each in served]
            self.answer(200, {"kind": "APIResourceList", "resources": names})
        elif "broken" in words and parts[-1] == "limitranges":
            self.refuse(409)
        elif "partial" in words and parts[-1] in ("deployments", "serviceaccounts"):
            self.refuse(403)
        elif "quoting" in words and parts[-1] == "limitranges":
            self.answer(403, {"kind": "Status", "message": f"{token} is refused"})
        elif "barred" in words and version.startswith("cilium"):
            self.refuse(403)
        else:
            items = [each for each in served if plural(each["kind"]) == parts[-1]]
            self.give_page(words if parts[-1] == "pods" else [], items, parse_qs(url.query))

    def give_page(self, words: list[str], items: list[Any], query: dict[str, list[str]]) -> None:
        times = asked[self.path]
        kind = items[0]["kind"] + "List"
        items = items[1:] if asked["expired"] and "expire" in words else items
        start = int(query.get("continue", ["0"])[0].split("+")[0])
        end = start + (int(query["limit"][0]) or len(items))
        token = "1+/=" if "circle" in words else f"{end}+/=" if end < len(items) else ""
        bare = [{key: each[key] for key in each.keys() - {"kind", "apiVersion"}} for each in items]
        page = {"kind": kind, "metadata": {"continue": token}, "items": bare[start:end]}
        if "expire" in words and start > 0 and (not asked["expired"] or "always" in words):
            asked["expired"] += 1
            self.refuse(410)
        elif "busy" in words and times < 3:
            self.refuse(429 if times == 1 else 503, Retry_After=str(2 - times))
        elif "quota" in words:
            self.refuse(429, Retry_After="3600")
        elif "revoked" in words and start > 0:
            self.refuse(403)
        elif "moved" in words:
            self.refuse(302, Location="/elsewhere")
        elif "hollow" in words:
            self.answer(200, {"kind": kind, "metadata": {}})
        elif "cut" in words and times == 1:
            self.answer(200, b'{"kind": "PodList", "items": []}', Content_Length="99999")
            self.close_connection = True
        else:
            self.answer(200, page)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3], sys.argv[4])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
