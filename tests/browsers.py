"""Real browsers, for the tests of pages. Each page is opened offline, and may raise no error.

`visit(path, size, ready)` gives a Playwright page in Chromium, and `firefox.visit(path, ready)`
opens one in Firefox. `ready` is a CSS selector that matches once the page is drawn.
"""

import base64
import io
import itertools
import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image

DESKTOP = {"viewport": {"width": 1200, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
both_sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])

_PATIENCE = 120  # s; WebGL in software is slow on a busy machine
_FLAGS = (
    "--enable-unsafe-swiftshader --disable-background-networking --disable-component-update "
    "--disable-sync --disable-quic"
)


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def rgb(png):
    """A screenshot as integers, `(rows, columns, 3)`."""
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)


# Not for the whole session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = _program("chromium", "chromium-browser")
    with api.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_FLAGS.split())
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    pages, faults = [], []

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(request.url)

    def visit(path, size=DESKTOP, ready="body"):
        pages.append(page := chromium.new_page(**size, offline=True))
        page.set_default_timeout(1000 * _PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", note_request)
        page.goto(path.as_uri())
        page.frames[-1].wait_for_selector(ready, state="attached")
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def swipe(page, *fingers, steps=4):
    """Touch the screen. Each finger goes from one (x, y) to another; two make a pinch."""
    session = page.context.new_cdp_session(page)
    for step, places in enumerate(np.linspace(*np.swapaxes(fingers, 0, 1), steps + 1).tolist()):
        points = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(places)]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()


class Firefox:
    """One tab, through WebDriver BiDi. Playwright needs its own build of Firefox, or a nightly."""

    def __init__(self, socket):
        self._socket, self._numbers, self.faults = socket, itertools.count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("browsingContext.setViewport", context=self._tab, **DESKTOP)

    def visit(self, path, ready="body"):
        self._ask("browsingContext.navigate", context=self._tab, url=path.as_uri(), wait="complete")
        self.wait_for(ready)

    def wait_for(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"new Promise(done => setInterval(() => {found} && done(), 50))")

    def evaluate(self, expression):
        """The value of a JavaScript expression, as far as JSON holds it."""
        source = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        target = {"context": self._tab}
        answer = self._ask("script.evaluate", expression=source, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def click(self, selector):
        box = self.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()"
        )
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def press(self, key):
        """`key` is a letter, or WebDriver's code for another key."""
        self._act("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def screenshot(self):
        answer = self._ask("browsingContext.captureScreenshot", context=self._tab)
        return base64.b64decode(answer["data"])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def _ask(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_PATIENCE))).get("id") != number:
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def firefox(tmp_path_factory):
    """On a virtual screen, since it has no WebGL when it is headless."""
    client = pytest.importorskip("websockets.sync.client", reason="needs websockets")
    program, screen = _program("firefox-esr", "firefox"), _program("Xvfb")
    home = tmp_path_factory.mktemp("firefox")
    with ExitStack() as stack:
        server = _running([screen, "-displayfd", "1", "-screen", "0", "1400x1000x24"])
        display = ":" + stack.enter_context(server).stdout.readline().strip()
        settings = {**os.environ, "DISPLAY": display, "HOME": str(home), "MOZ_ENABLE_WAYLAND": "0"}
        command = [program, "--offline", "--profile", home, "--remote-debugging-port", "0"]
        process = stack.enter_context(_running(command, env=settings, stderr=subprocess.STDOUT))
        said = (re.search(r"BiDi listening on (ws://\S+)", line) for line in process.stdout)
        address = next(filter(None, said))[1]
        options = {"max_size": None, "open_timeout": _PATIENCE, "proxy": None}
        browser = Firefox(stack.enter_context(client.connect(f"{address}/session", **options)))
        yield browser
    assert not browser.faults
