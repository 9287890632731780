"""What a user waits for in a real browser, timed from the event to the drawn chart."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement, Missing, Timing, fashion_mnist
from benchmarks.map_tables import curved
from scripts.driver import ROOT, Server, Visitor, chromium, find_chromium

# The page keeps its own clock, so that the driver's round trips are not counted.
_STOPWATCH = """() => {
    window.laps = { start: null, drawn: [] };
    for (const kind of ["pointerup", "keydown", "change"]) {
        addEventListener(kind, () => { laps.start = performance.now(); laps.drawn = []; }, true);
    }
    new MutationObserver(changes => {
        for (const { target } of changes) {
            const { chart, state } = target.dataset;
            if (state !== "due") laps.drawn.push([chart, state, performance.now() - laps.start]);
        }
    }).observe(document.body, { subtree: true, attributeFilter: ["data-state"] });
}"""


def table_file(folder: Path, rows: int) -> Path:
    frame = pd.DataFrame(curved(rows).round(4)).add_prefix("x")
    frame["kind"] = np.where(frame["x0"] > 0, "high", "low")
    frame.to_csv(folder / f"{rows}.csv", index=False)
    return folder / f"{rows}.csv"


def lap(app: Visitor, chart: str, states: tuple[str, ...] = ("final",), which: int = 0) -> float:
    laps = app.page.evaluate("laps.drawn")
    return [ms for key, reached, ms in laps if key == chart and reached in states][which] / 1_000


def _row(work: str, seconds: float | list[float], budget: float | None = None) -> Measurement:
    middle = statistics.median(seconds) if isinstance(seconds, list) else seconds
    return Measurement(f"Browser, {work}", Timing(middle), budget=budget)


def _each(items: list, action: Callable[..., object], read: Callable[[], float]) -> list[float]:
    return [(action(item), read())[1] for item in items]


def _visitor(browser: object, server: Server) -> Visitor:
    app = Visitor(browser, server.address)
    app.page.evaluate(_STOPWATCH)
    return app


def measure(quick: bool) -> Iterator[Measurement]:
    if not find_chromium():
        raise Missing("Chromium is not on PATH.")
    with TemporaryDirectory() as name, chromium() as browser:
        folder, env = Path(name), {"PYTHONPATH": str(ROOT)}
        file = table_file(folder, 5_000)
        with Server(folder, env=env) as server:
            app = _visitor(browser, server)
            app.page.wait_for_timeout(10_000)  # The worker warms up while a user picks a file.
            yield from _tuning(app, file)
            yield from _other_pages(app)
            yield from _groups(app)
            if not quick:
                yield from _wide(app, folder / "images.csv")
                yield from _large(app, table_file(folder, 200_000))
            app.context.close()
        with Server(folder, env=env | {"NUMBA_CACHE_DIR": str(folder / "fresh")}) as server:
            app = _visitor(browser, server)
            app.upload(file)
            app.go("Map")
            seconds = app.page.evaluate("laps.start") / 1_000 + lap(app, "map")
            yield _row("a fresh install, from opening the page to the first map", seconds, 10)


def _tuning(app: Visitor, file: Path) -> Iterator[Measurement]:
    app.upload(file)
    yield _row("5,000 x 50: upload to the first chart", lap(app, "first-scree"), 2)
    app.go("Components")
    slid = _each([1] * 5, lambda by: app.slide("Components (k)", by), lambda: lap(app, "scree"))
    yield _row("the k slider", slid, 0.3)

    app.go("Map")
    yield _row("five seeds with groups and verdicts, first visit", lap(app, "small-seeds"), 3)
    first, finished, judged = [], [], []
    for _ in range(3):
        app.slide("Perplexity", 1)
        first.append(lap(app, "map", ("passing", "final")))  # A quick map has no earlier frame.
        finished.append(lap(app, "map"))
        judged.append(lap(app, "small-seeds"))
    yield _row("the perplexity slider to a first frame", first, 0.5)
    yield _row("the perplexity slider to the finished map", finished, 1.5)
    yield _row("five seeds with verdicts, after a change of perplexity", judged, 3)
    colors = ["kind", "x17", "x18", "kind", "x19"]
    recolored = _each(colors, lambda name: app.choose("Colour by", name), lambda: lap(app, "map"))
    yield _row("a colour change", recolored, 0.3)
    charts, switches = {"Components": "scree", "Map": "map"}, []
    for title in [*charts] * 3:
        app.go(title)
        switches.append(lap(app, charts[title]))
    yield _row("a page switch", switches, 0.3)
    yield from _drilling(app)


def _drilling(app: Visitor) -> Iterator[Measurement]:
    app.choose("Colour by", "Groups found")
    clicked, drilled = [], []
    for number in (1, 2):
        app.click_group(number)
        clicked.append(lap(app, "map"))
        app.click("Drill in")
        drilled.append(lap(app, "map", which=-1))  # The last picture has the groups' names.
        app.click("Back to all rows")
    yield _row("a click on a group", clicked)
    yield _row("a drill into a group, mapped and judged", drilled, 2)


def _other_pages(app: Visitor) -> Iterator[Measurement]:
    for title in ("Data", "Factors", "Compare", "Groups", "Report"):
        app.go(title)
        seconds = app.page.evaluate("performance.now() - laps.start") / 1_000
        yield _row(f"the {title} page, first visit, complete", seconds)


def _groups(app: Visitor) -> Iterator[Measurement]:
    def number_drawn() -> float:
        return lap(app, "groups-map")

    app.go("Groups")
    slid = _each([1] * 5, lambda by: app.slide("Number of groups", by), number_drawn)
    yield _row("the number of groups", slid, 0.5)
    app.click("Split in two")
    yield _row("splitting a group", number_drawn(), 2)


def _wide(app: Visitor, file: Path) -> Iterator[Measurement]:
    pixels = (255 * fashion_mnist(20_000)[0]).round().astype(int)
    pd.DataFrame(pixels).add_prefix("pixel").to_csv(file, index=False)
    app.go("Overview")
    app.upload(file)
    seconds = app.page.evaluate("performance.now() - laps.start") / 1_000
    yield _row("20,000 x 784: upload to the first chart", lap(app, "first-scree"))
    yield _row("20,000 x 784: upload to a complete first page", seconds, 4)
    app.go("Map")
    yield _row("20,000 x 784: the map with verdicts", lap(app, "key-map"), 6)


def _large(app: Visitor, file: Path) -> Iterator[Measurement]:
    app.go("Overview")
    app.upload(file)
    yield _row("200,000 x 50: upload to the first chart", lap(app, "first-scree"))
    app.go("Map")
    app.slide("Seeds", -4)
    app.toggle("Noise twin")
    app.click("Map all rows")
    yield _row("200,000 rows: the finished map", lap(app, "map"), 8)
    colors = ["kind", "x17", "x18"]
    recolored = _each(colors, lambda name: app.choose("Colour by", name), lambda: lap(app, "map"))
    yield _row("200,000 rows: a colour change", recolored)
    app.lasso("map", [(-30, -30), (30, -30), (30, 30), (-30, 30)])
    yield _row("200,000 rows: a lasso", lap(app, "map"))
    pan = """async plot => {
        const started = performance.now();
        for (let step = 0; step < 10; step++) {
            await Plotly.relayout(plot, { "xaxis.range": plot.layout.xaxis.range.map(x => x + 1) });
            await new Promise(requestAnimationFrame);
        }
        return (performance.now() - started) / 10000;
    }"""
    seconds = app.chart("map").locator(".js-plotly-plot").evaluate(pan)
    yield _row("200,000 rows: one frame of a pan, with no graphics card", seconds)
