"""The report as its reader meets it: a file, in a browser or on paper."""

import re
from io import BytesIO

import numpy as np
from PIL import Image

import dimred_core as dr
from dimred_core.figures.scatter import Panel, map_chart
from dimred_core.project.project import Pin
from tests.support import shoppers


def opened(browser, path, width=1000):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-drawn]", timeout=180_000)
    return page


def test_ten_large_charts_all_draw_and_each_comes_alive(browser, tmp_path):
    points = np.random.default_rng(0).normal(size=(12_000, 2))
    figure = map_chart([Panel(points), Panel(-points)], "", height=200).figure.to_json()
    pins = tuple(Pin(f"Pin {at}", "", figure, "", f"pin-{at}", ()) for at in range(10))
    dr.Study("sample:wine", seeds=1).report(tmp_path / "report.html", pins=pins)
    page = opened(browser, tmp_path / "report.html")
    plots = page.locator('.plot[aria-label^="Pin"]').all()
    for plot in (plots[9], plots[0]):
        plot.hover()
        plot.locator(".js-plotly-plot").wait_for()
    for plot in plots:
        red, _, blue = np.array(Image.open(BytesIO(plot.screenshot())).convert("RGB"), int).T
        assert (blue - red > 60).mean() > 0.01
    page.close()


def test_the_first_page_prints_on_one_sheet_and_fits_a_phone(browser, tmp_path):
    for count in (7, 30):
        study = dr.Study(shoppers(), target="left", amount="spend", groups=count, seeds=1)
        study.report(path := tmp_path / f"{count}.html")
        page = opened(browser, path)
        page.add_style_tag(
            content="main > :not(.front) { display: none } .front { break-after: auto }"
        )
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1
        page.close()
    phone = opened(browser, tmp_path / "7.html", 390)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.close()
