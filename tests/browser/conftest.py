import os

import pytest

from scripts.driver import ROOT, Server, Visitor, chromium, find_chromium


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium on PATH.")
        pytest.skip("No Chromium on PATH.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("app"), env={"PYTHONPATH": str(ROOT)}) as running:
        yield running


@pytest.fixture
def app(browser, server):
    """A new visitor. Whatever a test does, nothing may leave the machine or fail in the log."""
    logged = len(server.log.read_text())
    visitor = Visitor(browser, server.address)
    yield visitor
    visitor.context.close()
    local = (server.address, server.address.replace("http", "ws"), "data:", "blob:", "file:")
    assert [address for address in visitor.requests if not address.startswith(local)] == []
    assert "Traceback" not in server.log.read_text()[logged:], server.log.read_text()[logged:]
