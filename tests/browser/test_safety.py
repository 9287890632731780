"""Safe as it comes, and nothing is lost. Every test also checks that all requests are local."""

from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from scripts.driver import ROOT, Server, Visitor
from tests.support import PAGES, REFERENCE_DATA

ARRESTS = REFERENCE_DATA / "usarrests.csv"


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {found.laddr.ip for found in sockets if found.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["/", "/_stcore/health", "/_stcore/stream"])
def test_a_foreign_host_is_refused(server, path):
    with pytest.raises(HTTPError, match="400"):
        urlopen(Request(server.address + path, headers={"Host": "example.com"}))


def test_the_browser_cannot_name_a_path(app, server):
    app.visit(f"{server.address}/Data?project={ARRESTS}&file={ARRESTS}")
    assert "There is no data yet" in app.text()
    app.go("Overview")
    app.upload({"name": "path.csv", "mimeType": "text/csv", "buffer": str(ARRESTS).encode()})
    assert "Murder" not in app.text()


def test_markup_in_names_and_cells_stays_text_on_every_page(app, tmp_path):
    rng = np.random.default_rng(0)
    image = "![x](http://127.0.0.1:9/x.png)"
    names = [
        "<img src=//127.0.0.1:9/y>",
        image,
        "**bold** :red[x]",
        "$a$ %{x}",
        "=1+1",
        "<a href=x>b",
    ]
    side = np.arange(120) % 2
    frame = pd.DataFrame(side[:, None] * 7 + rng.normal(size=(120, 6)), columns=names)
    frame["<h1>kind"] = np.array(["<i>one</i>", image])[side]
    frame.to_csv(tmp_path / "**file**.csv", index=False)
    app.upload(tmp_path / "**file**.csv")
    for title in PAGES[1:]:
        app.go(title)
        assert "**file**.csv" in app.text()
        made = "[src*='.1:9/'], a[href='x'], a[href*='.1:9/'], .katex, [data-testid=stMain] i"
        assert app.page.locator(made).count() == 0, title
    app.go("Components")
    assert image in app.text()


def test_a_failed_upload_leaves_the_project_as_it_was(app):
    app.upload(ARRESTS)
    before = app.finding()
    for name, content in (
        ("empty.csv", b""),
        ("noise.csv", bytes(range(256)) * 9),
        ("a.dimred", b"PK"),
    ):
        app.upload({"name": name, "mimeType": "application/octet-stream", "buffer": content})
        assert f"{name} was not opened" in app.text()
        assert app.finding() == before


def test_two_visitors_never_see_each_others_data(app, browser):
    app.upload(ARRESTS)
    app.go("Components")
    other = Visitor(browser, app.page.url)
    assert "There is no data yet" in other.text()
    other.go("Overview")
    assert "usarrests" not in other.text()
    other.upload({"name": "mine.csv", "mimeType": "text/csv", "buffer": ARRESTS.read_bytes()})
    assert "mine.csv" in other.text()
    assert "usarrests" not in other.page.content()
    other.context.close()


def test_a_refresh_and_a_restart_bring_everything_back_until_it_is_forgotten(browser, tmp_path):
    server = Server(tmp_path, env={"PYTHONPATH": str(ROOT)})

    def check():
        assert "usarrests.csv" in app.text()
        expect(app.page.get_by_role("combobox", name="Scaling")).to_have_value("Robust")
        assert "Violence (" in app.text()

    with server:
        app = Visitor(browser, server.address)
        app.upload(ARRESTS)
        app.go("Report")
        app.type("Notes", "Ask about Alaska")
        app.go("Components")
        app.choose("Scaling", "Robust")
        app.type("Name for Component 1", "Violence")
        app.visit(app.page.url)
        check()
    with server:  # The page is left open, and finds the new server by itself.
        app.page.wait_for_selector("[data-test-connection-state=CONNECTED]", state="attached")
        app.choose("Colour by", "Murder")
        check()
        app.go("Report")
        expect(app.page.get_by_role("textbox", name="Notes")).to_have_value("Ask about Alaska")
        app.go("Overview")
        app.page.get_by_role("button", name="Forget this data").click()
        app.click("Forget it")
        app.visit(server.address)
        assert "Or try a sample" in app.text()
    assert list((tmp_path / "state").rglob("*.dimred")) == []
    app.context.close()
