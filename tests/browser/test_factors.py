from io import BytesIO

import numpy as np
import pandas as pd

import dimred_core as dr
from tests.methods.factors.test_keying import SURVEY as BALANCED
from tests.support import REFERENCE_DATA, ROOT, expected

TRAITS = ["Neuroticism", "Extraversion", "Conscientiousness", "Agreeableness", "Openness"]


def test_a_survey_researcher_goes_from_raw_items_to_a_table_for_a_paper(app):
    app.upload(REFERENCE_DATA / "bfi.csv")
    app.go("Factors")
    assert "gender, education and age" in app.text()
    app.click("Use every column")
    assert "in 28 columns" in app.finding()
    app.click("Use only the ratings")
    assert app.finding().startswith("5 factors explain 41% of the variance in 25 columns")

    for number, trait in enumerate(TRAITS, start=1):
        app.type(f"Name for Factor {number}", trait)
    assert all(trait in app.chart("factors-loadings").inner_text() for trait in TRAITS)
    app.tab("Reliability")
    assert "Alpha is below the usual 0.7 for Openness (0.60)" in app.text()

    app.tab("For a paper")
    book = BytesIO(app.download("Download every table for Excel"))
    sheets = pd.read_excel(book, sheet_name=None, index_col=0, engine="calamine")
    assert list(sheets["Table"]) == [*TRAITS, "Communality"]
    assert "A1 (R)" in sheets["Table"].index
    psych = expected("bfi_pairwise")
    loadings = sheets["Loadings"].loc[psych["variables"], TRAITS]
    np.testing.assert_allclose(loadings, psych["minres_oblimin"]["pattern"], atol=0.002)

    app.click("Next: test this model")
    assert "held-out rows" in app.finding() and "χ²(265)" in app.finding()
    assert "Agreeableness" in app.chart("cfa-paths").inner_text()

    app.click("Next: compare groups")
    assert "(CFI 0.775 is below 0.90" in app.finding() and "also broken by N5" in app.finding()
    table = pd.read_csv(BytesIO(app.download("Download CSV")), index_col="Model")
    for level, fit in expected("factor_variants")["bfi_invariance"]["gender"].items():
        assert abs(table.loc[level.capitalize(), "Chi-square"] - fit["chisq"]) < 0.01


def test_a_model_can_be_assigned_or_typed_and_is_never_a_path(app, tmp_path):
    app.open_sample("survey")
    app.go("Factors")
    app.click("Next: test this model")
    app.choose("Model", "Assign items")
    assert app.finding().startswith("The model fits 1,200 rows well")

    app.type("Name of factor 1", "Confidence")
    assert "Confidence" in app.chart("cfa-paths").inner_text()

    app.choose("Model", "lavaan syntax")
    (path := tmp_path / "model.txt").write_text("f =~ trust1 + trust2 + trust3 + trust5")
    app.type("Model syntax", str(path))
    assert "Cannot read" in app.text()
    app.type("Model syntax", path.read_text())
    assert "χ²(2)" in app.finding()


def step(app, name):
    with app.acting() as page:
        page.get_by_test_id("stRadio").get_by_text(name).click()


def labels(app, chart):
    return app.chart(chart).locator(".annotation-text").all_text_contents()


def test_the_recommended_estimator_takes_one_click_and_every_count_follows(app):
    app.upload(REFERENCE_DATA / "bfi.csv")
    app.go("Factors")
    step(app, "Confirm")
    app.choose("Model", "Assign items")
    assert "2,436 used" in app.text() and "364 of 2,800 rows have a gap" in app.text()
    app.click("Use MLR with FIML")
    assert "2,800 used" in app.text() and "on 2,800 rows" in app.finding()
    assert "That calls for" not in app.text()
    app.tab("For a paper")
    assert "kept by full-information ML" in app.text()
    assert app.download("Download for Word").startswith(b"PK")
    app.tab("In lavaan")
    assert b'estimator = "MLR", missing = "fiml"' in app.download("lavaan.R")

    step(app, "Compare groups")  # Gender, coded 1 and 2, is still an input.
    assert "gender 1 (919 rows) and gender 2 (1,881 rows)" in app.text()


def test_a_diagram_keeps_every_label_when_it_is_redrawn(app):
    app.open_sample("survey")
    app.go("Factors")
    app.tab("Path diagram")
    names, loadings = 15 + 3, 15
    assert len(labels(app, "factors-paths")) > names + loadings
    app.choose("Rotation", "Varimax")
    assert len(labels(app, "factors-paths")) == names + loadings
    assert app.chart("factors-loadings").locator(".textpoint").count() == loadings

    step(app, "Confirm")
    app.choose("Model", "lavaan syntax")
    model = "f =~ trust1 + trust2 + trust3\ng =~ value1 + value2 + value3"
    for text, count in ((f"{model} + trust1", 8 + 7 + 1), (model, 8 + 6 + 1)):
        app.type("Model syntax", text)
        assert len(labels(app, "cfa-paths")) == count


def test_an_evenly_split_factor_asks_for_its_key_and_keeps_it_with_its_name(app, tmp_path):
    BALANCED.to_csv(path := tmp_path / "balanced.csv", index=False)
    app.upload(path)
    app.go("Factors")
    assert "Factor 1 may be upside down" in app.finding()
    app.type("Name for Factor 1", "Trust")
    app.click("trust1, trust2 and trust4")
    assert "upside down" not in app.text()
    step(app, "Confirm")
    assert "Half of the items" not in app.text()
    estimates = labels(app, "cfa-paths")
    assert "Trust" in estimates and sum(text.startswith(("-.7", "-.8")) for text in estimates) == 4


def test_a_total_is_named_and_can_be_left_out_on_the_spot(app):
    app.upload(ROOT / "tests" / "inputs" / "total_score.csv")
    app.go("Factors")
    assert "factors leave out total" in app.text() and "in 8 columns" in app.finding()
    app.click("Use every column")
    assert "Leave out total" in app.text() and "KMO" not in app.text()
    app.unfold("Choose the items")
    app.choose("Exclude", "total", "stMultiSelect")
    assert "in 8 columns" in app.finding()


def test_noise_has_no_factors_and_no_model(app, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 9))).add_prefix("q")
    noise.to_csv(path := tmp_path / "noise.csv", index=False)
    app.upload(path)
    app.go("Factors")
    assert app.finding().startswith("There are no factors here")
    step(app, "Confirm")
    assert "There are no factors here" in app.text()


def test_new_rows_are_scored_on_the_named_factors_whatever_the_map(app, tmp_path):
    dr.load("sample:survey").frame.head(60).to_csv(file := tmp_path / "new.csv", index=False)
    app.open_sample("survey")
    app.go("Factors")
    app.type("Name for Factor 1", "Confidence")
    app.tab("Scores")
    app.click("Score new rows")
    app.upload(file)
    assert "Confidence" in app.chart("new-rows").inner_text()
    scored = pd.read_csv(BytesIO(app.download("Download the new rows' coordinates")))
    assert len(scored) == 60 and "Confidence" in scored and "dim1" not in scored
