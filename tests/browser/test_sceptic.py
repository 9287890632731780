"""Pure noise must not lead to a claim, on any page or tab."""

import numpy as np
import pandas as pd

from tests.support import PAGES


def test_no_page_claims_a_finding(app, tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(400, 10)).round(3), columns=list("abcdefghij"))
    noise = noise.assign(team=rng.choice(["red", "blue"], 400), won=rng.choice(["yes", "no"], 400))
    noise.to_csv(tmp_path / "noise.csv", index=False)
    claims = []

    def listen(where):
        claims.extend(
            (where, text) for text in app.page.locator(".dimred-finding.found").all_inner_texts()
        )

    app.upload(tmp_path / "noise.csv")
    listen("first look")
    app.go("Predict")
    app.choose("Target", "won")
    for title in PAGES[1:]:
        app.go(title)
        listen(title)
        for tab in app.page.get_by_role("tab").all_inner_texts()[1:]:
            app.tab(tab)
            listen(f"{title}: {tab}")
    app.go("Overview")
    listen("Overview")
    assert "There is no structure here" in app.finding()
    assert claims == []
