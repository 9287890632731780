"""Take the pictures in the README and the walk-through: python -m scripts.screenshots"""

from tempfile import TemporaryDirectory

from scripts.driver import ROOT, Server, Visitor, chromium

IMAGES = ROOT / "docs" / "images"


def main():
    IMAGES.mkdir(exist_ok=True)
    with (
        TemporaryDirectory() as folder,
        chromium() as browser,
        Server(folder, env={"PYTHONPATH": str(ROOT)}) as server,
    ):
        app = Visitor(browser, server.address)

        def take(title):
            app.go(title)
            app.page.mouse.move(0, 0)
            app.screenshot(IMAGES / f"{title.lower()}.png")

        app.open_sample("telecom")
        take("Data")
        app.click("Treat it as missing")
        for title in ("Components", "Factors", "Map", "Groups", "Predict", "Report"):
            take(title)


if __name__ == "__main__":
    main()
