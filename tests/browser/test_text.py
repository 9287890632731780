import numpy as np

from dimred_core.data.text.model_files import fetch_model
from tests.text.support import MODEL, tickets

HOSTILE = "<img src=x onerror=alert(1)> **bold**"


def test_text_beside_numbers_is_one_click_from_topics_in_words_and_by_meaning(app, tmp_path):
    fetch_model(MODEL)
    frame, numbers = tickets(), np.random.default_rng(0).normal(size=(2, 180))
    frame["message"] += f" {HOSTILE}"
    frame.assign(age=numbers[0], spend=numbers[1]).to_csv(path := tmp_path / "a.csv", index=False)
    app.upload(path)
    app.go("Data")
    app.click("Map the text")
    assert "180 texts in “message” are compared by the words" in app.finding()
    app.tab("Words")
    assert len(app.traces("commonest-words")[0]["x"]) > 10

    app.go("Groups")
    assert "All 3 groups hold" in app.finding()
    quotes = app.page.locator(".dimred-quotes li").all_inner_texts()
    assert len(quotes) == 5 and all(HOSTILE in quote for quote in quotes)

    app.go("Data")
    with app.acting() as page:
        page.get_by_text("Their meaning").click()
    assert "compared by their meaning" in app.finding()
    with app.acting() as page:
        page.get_by_text("More preparation").click()
        page.get_by_role("textbox", name="Sentence model").fill("someone/not-fetched")
        page.keyboard.press("Enter")
    assert "has to be downloaded" in app.finding() and "someone/not-fetched" in app.finding()
    app.click("Compare by words")
    app.choose("Analyse", "The other columns")
    assert "can be mapped in place of the other columns" in app.text()
