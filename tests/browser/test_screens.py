"""The map on a laptop, a tablet and a phone."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import dimred_core as dr
from scripts.driver import Visitor
from tests.support import REFERENCE_DATA

_BOXES = """nodes => nodes.map(node => node.getBoundingClientRect())
    .filter(box => box.width).map(box => [box.left, box.top, box.right, box.bottom])"""


@pytest.fixture(scope="module")
def thirty_groups(tmp_path_factory):
    rng = np.random.default_rng(0)
    values = 9 * rng.normal(size=(30, 8)).repeat(20, axis=0) + rng.normal(size=(600, 8))
    names = [
        f"{letter * 3} share of the monthly spend on further services" for letter in "ABCDEFGH"
    ]
    path = tmp_path_factory.mktemp("screens") / "thirty.dimred"
    dr.Study(pd.DataFrame(values, columns=names), groups=30, seeds=2).save(path)
    return path


@pytest.fixture
def phone(browser, server):
    visitor = Visitor(browser, server.address, size=(390, 844), touch=True, dark=True)
    yield visitor
    visitor.context.close()


def resize(app, width, height):
    app.page.set_viewport_size({"width": width, "height": height})
    app.page.wait_for_timeout(500)  # The sidebar slides.
    app.page.wait_for_function(
        """() => [...document.querySelectorAll('.dimred-chart')].every(
            chart => chart.querySelector('.main-svg').clientWidth === chart.clientWidth)"""
    )
    app.page.wait_for_timeout(200)


def assert_apart(app, locator, count):
    boxes = locator.evaluate_all(_BOXES)
    assert len(boxes) == count
    assert all(
        left >= 0 and right <= app.page.viewport_size["width"] for left, _, right, _ in boxes
    )
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] + 1 or b[2] <= a[0] + 1 or a[3] <= b[1] + 1 or b[3] <= a[1] + 1


def test_thirty_groups_leave_the_map_its_room_and_no_name_overprints(app, thirty_groups):
    resize(app, 1440, 900)
    app.upload(thirty_groups)
    app.go("Map")
    page, labels = app.page, app.chart("map").locator(".annotation-text-g")
    ((left, top, right, bottom),) = app.chart("map").locator(".nsewdrag").evaluate_all(_BOXES)
    assert (right - left) * (min(bottom, 900) - top) >= 0.35 * 1440 * 900
    assert page.locator(".dimred-finding.lead").bounding_box()["y"] < top
    for companion in ("Noise twin", "Other seeds", "Scores"):
        expect(page.get_by_role("button", name=companion).last).to_be_in_viewport(ratio=1)
    assert_apart(app, labels, 30)

    letters = len("".join(labels.all_text_contents()))
    zoom = "plot => Plotly.relayout(plot, {width: 1800, height: 1500}).then(() => null)"
    app.chart("map").locator(".js-plotly-plot").evaluate(zoom)
    page.wait_for_timeout(300)
    assert len("".join(labels.all_text_contents())) > letters

    resize(app, 1024, 768)
    assert_apart(app, labels, 30)
    corner = page.locator("[data-testid=stTopNavLink], .st-key-frame").filter(visible=True)
    assert_apart(app, corner, 10)
    app.click_group(7)
    expect(page.locator(".st-key-selection")).to_be_in_viewport(ratio=1)
    resize(app, 390, 844)
    assert_apart(app, labels, 30)
    expect(page.locator(".st-key-selection")).to_be_in_viewport(ratio=1)


def test_panels_wrap_and_their_titles_stay_apart(app):
    app.open_sample("wine")
    app.go("Compare")
    with app.acting() as page:
        page.get_by_test_id("stRadio").get_by_text("Preparation", exact=True).click()
    for size, lines in (((1440, 900), 1), ((1024, 768), 2), ((390, 844), 2)):
        resize(app, *size)
        panels = app.chart("compare").locator(".nsewdrag").evaluate_all(_BOXES)
        assert len({round(top) for _, top, _, _ in panels}) == lines
        assert_apart(app, app.chart("compare").locator(".nsewdrag, .annotation-text"), 8)


def test_the_names_of_items_stay_apart_on_a_phone(phone):
    phone.upload(REFERENCE_DATA / "eurodist.csv")
    phone.go("Map")
    assert_apart(phone, phone.chart("map").locator(".textpoint text"), 21)


def test_a_swipe_scrolls_a_tap_selects_and_a_finger_can_lasso_when_asked(phone):
    phone.open_sample("wine")
    phone.go("Map")
    page, plot = phone.page, phone.chart("map").locator(".nsewdrag")
    main = page.get_by_test_id("stMain")
    expect(phone.chart("map").locator(".modebar")).to_be_hidden()
    phone.page.wait_for_timeout(400)  # The sidebar slides away.
    ((left, top, right, bottom),) = plot.evaluate_all(_BOXES)
    phone.swipe([(left + 9, y) for y in np.linspace(bottom - 20, bottom - 140, 8)])
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 60")
    assert "selected" not in phone.text()
    page.wait_for_timeout(600)  # It glides on.
    main.evaluate("main => main.scrollTo(0, 0)")

    with phone.acting():
        phone.chart("map").locator(".annotation-text-g").first.tap()
    expect(page.locator(".st-key-selection")).to_be_in_viewport(ratio=1)
    expect(page.locator(".dimred-who h3")).to_contain_text("1. ")
    phone.click("Clear")

    phone.chart("map").get_by_role("button", name="Lasso", exact=True).tap()
    ((left, top, right, bottom),) = plot.evaluate_all(_BOXES)
    left, top, right, bottom = left + 2, top + 2, right - 2, bottom - 2
    with phone.acting():
        phone.swipe(
            [(left, bottom), (left, top), (right, top), (right, bottom), (left + 9, bottom)]
        )
    assert "178 rows selected" in phone.text()
    assert main.evaluate("main => main.scrollTop") == 0


def test_presenting_keeps_a_way_between_pages_and_survives_a_reload(app):
    app.open_sample("wine")
    resize(app, 1024, 768)
    app.toggle("Present")
    app.go("Components")
    app.visit(app.page.url)
    expect(app.page.locator(".dimred-presenting")).to_be_attached()
    expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
    resize(app, 390, 844)
    app.go("Data")
    expect(app.page.get_by_test_id("stSidebarUserContent")).to_be_hidden()
    expect(app.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    app.toggle("Present")
    app.visit(app.page.url)
    expect(app.page.locator(".dimred-presenting")).not_to_be_attached()
