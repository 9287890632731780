"""Many visitors acting at once, for a test and a benchmark."""

import numpy as np
import pandas as pd

from scripts.driver import Visitor

_FIRST_ROWS = 150


def everyone(visitors, action):
    """Start an action in every browser before waiting for any."""
    before = [app.runs() for app in visitors]
    for app in visitors:
        action(app)
    for app, run in zip(visitors, before, strict=True):
        app.settle(after=run)


def seat(browser, address, count):
    """Visitors whose files share a name, and can be told apart by their number of rows."""
    visitors = [Visitor(browser, address) for _ in range(count)]

    def upload(app):
        number = visitors.index(app)
        values = np.random.default_rng(number).normal(size=(_FIRST_ROWS + number, 30))
        content = pd.DataFrame(values).add_prefix("x").to_csv(index=False).encode()
        file = {"name": "data.csv", "mimeType": "text/csv", "buffer": content}
        app.page.locator("input[type=file]").set_input_files(file)

    everyone(visitors, upload)
    return visitors


def move_sliders(visitors):
    everyone(visitors, lambda app: app.slider("Perplexity").press("ArrowLeft"))


def mix_ups(visitors):
    """The visitors whose map is not of their own rows."""
    return [
        number
        for number, app in enumerate(visitors)
        if sum(len(trace["x"]) for trace in app.traces("map")) != _FIRST_ROWS + number
        or f"{_FIRST_ROWS + number} rows read" not in app.text()
    ]
