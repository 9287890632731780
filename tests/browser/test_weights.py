from tests.weights.support import biased_survey


def test_weights_are_announced_and_one_click_turns_them_off_and_on(app, tmp_path):
    biased_survey(600).to_csv(path := tmp_path / "survey.csv", index=False)
    app.upload(path)
    assert "Weighted by survey_weight" in app.text()
    app.click("Do not weight")
    assert "Each row counts once" in app.text() and "in 8 columns" in app.text()
    app.click("Use the weights")
    assert "Weighted by survey_weight" in app.text()
