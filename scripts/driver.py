"""Start the real app and use it in Chromium, for tests, benchmarks and screenshots."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
PATIENCE_MS = 180_000  # UMAP's first compile is the longest honest wait

_IS_SETTLED = """() =>
    document.querySelector('.st-key-failure') ||
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('.st-key-frame')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], .dimred-busy')
    && [...document.querySelectorAll('.dimred-chart')].every(
        chart => chart.dataset.state === 'final' || !chart.clientWidth)"""


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, *arguments, command=None, env=None):
        self.folder, self.port = Path(folder), free_port()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.address = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        command = command or [sys.executable, "-m", "dimred_core.cli"]
        self._command = [*command, "app", *arguments, "--no-browser", "--port", str(self.port)]
        self._env = os.environ | {"DIMRED_STATE_DIR": str(self.folder / "state")} | (env or {})

    def __enter__(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self._env, stdout=log, stderr=log
            )
        for _ in range(1_200):
            with suppress(OSError), urlopen(f"{self.address}/_stcore/health"):
                return self
            if self.process.poll() is not None:
                break
            time.sleep(0.1)
        self.process.kill()
        raise RuntimeError(f"The app did not start:\n{self.log.read_text()}")

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=[*quiet, "--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()


class Visitor:
    """One browser profile on the app. Each action returns when the page has settled."""

    def __init__(self, browser, address, *, dark=False, size=(1280, 720), touch=False):
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if dark else "light",
            has_touch=touch,
        )
        self.context.set_default_timeout(PATIENCE_MS // 3)
        expect.set_options(timeout=PATIENCE_MS // 3)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.page.on("websocket", lambda socket: self.requests.append(socket.url))
        self.visit(address)

    def new_tab(self):
        """The same page in another tab of the same browser."""
        other = copy(self)
        other.page = self.context.new_page()
        other.visit(self.page.url)
        return other

    def visit(self, address):
        self.page.goto(address)
        self.settle(after=None)

    def runs(self):
        return self.page.evaluate("document.querySelector('[data-run]')?.dataset.run ?? null")

    def settle(self, after=None):
        """Wait until a run later than `after` has ended and its charts are drawn."""
        later = f"document.querySelector('[data-run]')?.dataset.run > {after or 0}"
        self.page.wait_for_function(f"() => {later} && ({_IS_SETTLED})()", timeout=PATIENCE_MS)
        self.page.wait_for_timeout(40)
        self.page.wait_for_function(_IS_SETTLED, timeout=PATIENCE_MS)

    @contextmanager
    def acting(self):
        """Around any Playwright call that makes the page run again."""
        before = self.runs()
        yield self.page
        self.settle(after=before)

    def link(self, title):
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first

    def go(self, title):
        with self.acting() as page:
            if self.link(title).count():
                self.link(title).click()
                return
            # A narrow window has the links in the sidebar, or the last ones under "more".
            if page.get_by_test_id("stTopNavSection").filter(visible=True).count():
                page.get_by_test_id("stTopNavSection").filter(visible=True).first.click()
            else:
                page.get_by_test_id("stExpandSidebarButton").click()
            page.get_by_role("link", name=title, exact=True).filter(visible=True).first.click()

    def click(self, label):
        with self.acting() as page:
            page.get_by_role("button", name=label).filter(visible=True).first.click()

    def open_sample(self, name):
        with self.acting() as page:
            page.locator(f".st-key-sample-{name} button").click()

    def upload(self, path, within="body"):
        with self.acting() as page:
            page.locator(within).locator("input[type=file]").last.set_input_files(path)

    def tab(self, label):
        tab = self.page.get_by_role("tab", name=label).first
        if tab.get_attribute("aria-selected") != "true":
            with self.acting():
                tab.click()

    def unfold(self, label):
        """Open an expander, and wait until it is still: a click on a list that moves is lost."""
        fold = self.page.get_by_test_id("stExpander").filter(has_text=label).first
        fold.get_by_text(label).click()
        fold.locator("details[open]").wait_for()
        fold.evaluate("""async fold => {
            const isMoving = () => fold.getAnimations({ subtree: true }).length;
            do await new Promise(done => setTimeout(done, 200)); while (isMoving());
        }""")

    def _widget(self, test_id, label):
        labelled = self.page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
        return self.page.get_by_test_id(test_id).filter(has=labelled).first

    def choose(self, label, option, kind="stSelectbox"):
        box = self._widget(kind, label).locator("input")
        wanted = self.page.get_by_role("option", name=option).first
        with self.acting():
            for tries_left in reversed(range(6)):
                box.click()
                box.fill(option)
                try:
                    wanted.click(timeout=5_000)
                    break
                except BrowserTimeout:  # A list closes if the page still moves when it opens.
                    if not tries_left:
                        raise
                    box.fill("")

    def slider(self, label):
        return self._widget("stSlider", label).get_by_role("slider")

    def slide(self, label, steps):
        """Move a slider from the keyboard."""
        for _ in range(abs(steps)):
            with self.acting():
                self.slider(label).press("ArrowRight" if steps > 0 else "ArrowLeft")

    def toggle(self, label):
        with self.acting() as page:
            page.get_by_test_id("stCheckbox").get_by_text(label, exact=True).click()

    def type(self, label, text):
        with self.acting() as page:
            box = page.get_by_role("textbox", name=label).first
            box.fill(text)
            box.blur()

    def download(self, label):
        with self.page.expect_download() as download:
            ours = self.page.locator("[data-testid=stDownloadButton], .dimred-chart .tools")
            ours.get_by_role("button", name=label).filter(visible=True).first.click()
        return Path(download.value.path()).read_bytes()

    def chart(self, key):
        return self.page.locator(f'.dimred-chart[data-chart="{key}"]')

    def traces(self, key):
        """What Plotly has drawn: each trace's type, name, x and y."""
        return (
            self.chart(key)
            .locator(".js-plotly-plot")
            .evaluate(
                """plot => plot._fullData.map(t => ({
                type: t.type, name: t.name, axis: t.xaxis,
                x: [...t.x ?? []], y: [...t.y ?? []]}))"""
            )
        )

    def pixels(self, key, places, panel="xy"):
        """Where on the screen some places in a panel's own coordinates are."""
        self.chart(key).locator(".js-plotly-plot").scroll_into_view_if_needed()
        return (
            self.chart(key)
            .locator(".js-plotly-plot")
            .evaluate(
                """(plot, [places, panel]) => {
                const {xaxis, yaxis} = plot._fullLayout._plots[panel];
                const box = plot.getBoundingClientRect();
                return places.map(([x, y]) => [box.x + xaxis._offset + xaxis.d2p(x),
                                               box.y + yaxis._offset + yaxis.d2p(y)]);
            }""",
                [[[float(x), float(y)] for x, y in places], panel],
            )
        )

    def lasso(self, key, corners, panel="xy"):
        """Drag through corners that are given in the panel's own coordinates."""
        pixels = self.pixels(key, corners, panel)
        with self.acting() as page:
            page.mouse.move(*pixels[0])
            page.mouse.down()
            for pixel in [*pixels[1:], pixels[0]]:
                page.mouse.move(*pixel, steps=2)
            page.mouse.up()

    def swipe(self, pixels):
        """Draw a finger through these places on the screen."""
        screen = self.context.new_cdp_session(self.page)
        for at, (x, y) in enumerate(pixels):
            touch = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", touch)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        screen.detach()

    def click_group(self, number):
        """On its name on the map."""
        names = self.chart("map").locator(".annotation-text-g")
        with self.acting():
            names.filter(has_text=re.compile(rf"^. (Group )?{number}(\D|$)")).click()

    def enlarge(self, companion):
        with self.acting() as page:
            page.locator("button.dimred-companion").filter(has_text=companion).click()

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def finding(self):
        return self.page.locator(".dimred-finding.lead").first.inner_text()

    def screenshot(self, path, *, whole=False):
        """`whole` makes the window as tall as the page."""
        size = self.page.viewport_size
        if whole:
            height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            self.page.set_viewport_size({"width": size["width"], "height": height})
            self.page.wait_for_timeout(400)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
