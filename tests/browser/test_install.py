"""A wheel and a git URL each give an app that runs from outside the checkout."""

import subprocess
import sys

import pytest

from scripts.driver import ROOT, Server, Visitor


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *offline], check=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs(route, browser, tmp_path):
    site = tmp_path / "site"
    if route == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        pip("install", next(tmp_path.glob("*.whl")), "--target", site)
    elif (ROOT / ".git").exists():
        pip("install", f"git+{ROOT.as_uri()}", "--target", site)
    else:
        pytest.skip("Not a git checkout.")
    shipped = {path.name for path in (site / "dimred_core" / "_app" / ".streamlit").iterdir()}
    assert shipped == {"config.toml"}

    with Server(tmp_path / "elsewhere", "sample:wine", env={"PYTHONPATH": str(site)}) as server:
        app = Visitor(browser, server.address)
        assert "Keep 3 components" in app.finding()
        app.go("Components")
        assert app.traces("scree")
        app.context.close()
    assert "127.0.0.1" in server.log.read_text()
    assert "Traceback" not in server.log.read_text()
