"""Follow the walk-through in a browser, and take its pictures: python -m scripts.walkthrough

The picture of the slides needs LibreOffice and pdftoppm.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.driver import ROOT, Server, Visitor, chromium

IMAGES = ROOT / "docs" / "walkthrough"
NAMES = ("Rich", "Light", "Dark")
GROUP_SLIDE = "4"


def follow(app, folder):
    def take(name):
        app.page.mouse.move(0, 0)
        app.screenshot(IMAGES / f"{name}.png")

    app.open_sample("wine")
    for title in ("Components", "Map"):
        app.go(title)
        take(title.lower())
    app.go("Groups")
    for number, name in enumerate(NAMES, start=1):
        if number > 1:
            app.choose("Look at", f"{number}.")
        app.type("Name this group", name)
    app.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    take("groups")
    app.go("Predict")
    app.choose("Target", "cultivar")
    app.go("Report")
    app.type("Title", "Three kinds of wine")
    take("report")
    (folder / "slides.pptx").write_bytes(app.download("Download the slides"))


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        with chromium() as browser, Server(folder, env={"PYTHONPATH": str(ROOT)}) as server:
            follow(Visitor(browser, server.address, size=(1280, 800)), folder)
        profile = f"-env:UserInstallation={folder.as_uri()}/office"
        page = ["-f", GROUP_SLIDE, "-singlefile", "-r", "80", "-png"]
        for command in (
            ["soffice", profile, "--headless", "--convert-to", "pdf", "slides.pptx"],
            ["pdftoppm", *page, "slides.pdf", str(IMAGES / "slide")],
        ):
            subprocess.run(command, cwd=folder, check=True)


if __name__ == "__main__":
    main()
