"""Drives a headless Chromium through its DevTools pipe. It opens no port."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import TracebackType
from typing import Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
PATIENCE = 180  # seconds; only a hung browser takes so long
KEYS = {"Enter": ("\r", 13), "Tab": ("", 9), " ": (" ", 32)}


class Browser:
    """One page. Every request that it makes, and every error, is kept."""

    def __init__(self) -> None:
        self.requests: list[str] = []
        self.errors: list[str] = []
        self._loaded = False
        self._session: dict[str, str] = {}
        self._number = 0
        self._received = b""
        self._profile = tempfile.mkdtemp(prefix="chromium.", dir=".")
        # Chromium wants its pipes as descriptors 3 and 4, and will not start its sandbox as root.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >chromium.log 2>&1', "sh"]
            + [*FLAGS, f"--user-data-dir={self._profile}"]
            + (["--no-sandbox"] if os.geteuid() == 0 else []),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> "Browser":
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            self._process.communicate(timeout=20)  # it ends when its pipe closes
        except subprocess.TimeoutExpired:
            self._process.kill()
        shutil.rmtree(self._profile, ignore_errors=True)

    def _receive(self) -> Any:
        assert self._process.stdout
        pipe = self._process.stdout.fileno()
        while b"\0" not in self._received:
            chunk = os.read(pipe, 1 << 20) if select.select([pipe], [], [], PATIENCE)[0] else b""
            if not chunk:
                raise RuntimeError(f"Chromium stopped: {Path('chromium.log').read_text()[-2000:]}")
            self._received += chunk
        text, self._received = self._received.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        if event == "Page.loadEventFired":
            self._loaded = True
        elif event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif event in ("Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening"):
            self.errors.append(json.dumps(details))
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self._process.stdin
        self._number += 1
        request = {"id": self._number, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._number:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def open(
        self,
        page: Path,
        width: int = 1280,
        height: int = 800,
        dark: bool = False,
        scripts: bool = True,
        fragment: str = "",
    ) -> None:
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.resize(width, height)
        self._load("Page.navigate", url="about:blank")  # or the page would keep its last state
        self._load("Page.navigate", url=page.resolve().as_uri() + fragment)

    def _load(self, method: str, **params: Any) -> None:
        self._loaded = False
        self.call(method, **params)
        while not self._loaded:
            self._receive()

    def resize(self, width: int, height: int = 800) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def reload(self) -> None:
        self._load("Page.reload")

    def go(self, steps: int) -> None:
        """Goes back or forward within the page, and waits until that is drawn."""
        self.evaluate(
            f"""new Promise((done) => {{
              addEventListener("popstate", () => requestAnimationFrame(done), {{ once: true }});
              history.go({steps});
            }})"""
        )

    def choose(self, name: str, value: str) -> None:
        """Picks an option of a select element, whose menu is out of the mouse's reach."""
        self.evaluate(
            f"""(() => {{
              const menu = document.querySelector("select[name={name}]");
              [...menu.options].find((e) => e.value === {json.dumps(value)}).selected = true;
              menu.dispatchEvent(new Event("input", {{ bubbles: true }}));
            }})()"""
        )

    def printed(self, path: Path) -> str:
        """Prints on A4, and gives the text with a form feed after each page."""
        self.save(path, "Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        return subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True)

    def evaluate(self, expression: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result']}")
        return answer["result"].get("value")

    def visible(self, selector: str) -> list[str]:
        """The text of each match that a reader can see."""
        return list(
            self.evaluate(
                f"[...document.querySelectorAll({json.dumps(selector)})]"
                ".filter((e) => e.checkVisibility()).map((e) => e.textContent.trim())"
            )
        )

    def click(self, selector: str) -> None:
        """Clicks with the mouse on the first match that can be seen."""
        x, y = self.evaluate(
            f"""(() => {{
              const target = [...document.querySelectorAll({json.dumps(selector)})]
                .find((e) => e.checkVisibility());
              target.scrollIntoView({{ block: "center" }});
              const box = target.getClientRects()[0];
              return [box.x + box.width / 2, box.y + box.height / 2];
            }})()"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        text, code = KEYS[key]
        for kind in ("keyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code
            )

    def save(self, path: Path, method: str, **params: Any) -> None:
        """Keeps what Page.printToPDF or Page.captureScreenshot gives."""
        path.write_bytes(base64.b64decode(self.call(method, **params)["data"]))
