import json
import re

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.project.project import WriteUp
from dimred_core.report.document import Report
from tests.support import REFERENCE_DATA, ROOT


def report_of(study, **write_up):
    return Report(study.review, WriteUp(**write_up))


def words_of(html):
    return html[: html.index("<script>")]


def codes(findings):
    return [finding.code for finding in findings]


@pytest.fixture(scope="module")
def telecom():
    return dr.Study("sample:telecom")


def test_the_summary_tells_what_was_planted_in_at_most_five_sentences(telecom):
    sentences = [finding.text for finding in report_of(telecom).sentences]
    assert len(re.findall(r"\.(?: |$)", " ".join(sentences))) == len(sentences) == 5
    for planted in ("3 underlying dimensions", "4 real groups", "churned"):
        assert planted in " ".join(sentences)
    assert all(section.chart().caption for section in report_of(telecom).sections)


def test_the_record_is_complete(telecom):
    text = words_of(report_of(telecom).html())
    facts = [telecom.table.digest, "2025-01-01 to 2025-12-01", "5,000 read, 5,000 used", "standard"]
    facts += ["median for PCA", "perplexity 30", "3 advised", "0, 1, 2, 3, 4", "trustworthiness"]
    facts += [f"numpy {np.__version__}", "identifier", "What this cannot establish"]
    assert [fact for fact in facts if fact not in text] == []


def test_identifiers_and_cells_travel_only_when_asked_for(telecom):
    wrong_cell = f"{telecom.table.frame['monthly_charge'].max():,.0f}"
    plain = report_of(telecom).html()
    assert "C10020" not in plain
    assert wrong_cell not in words_of(plain)
    assert "C10020" in report_of(telecom, identifiers=True).html()
    with_rows = report_of(telecom, raw_rows=True).html()
    assert f"<td>{telecom.table.frame['day_minutes'][0]}</td>" in with_rows
    assert wrong_cell in words_of(with_rows)
    assert "C10020" not in with_rows


def test_sections_can_be_reordered_and_dropped(telecom):
    edited = report_of(telecom, order=("prediction", "map"), dropped=("factors",))
    assert [section.key for section in edited.sections][:3] == ["prediction", "map", "outcomes"]
    assert "factors" in [section.key for section in edited.all_sections]
    assert "shared factors" not in words_of(edited.html())


def test_names_follow_into_the_report_and_the_tables_as_text(telecom):
    name = "</script><b>Usage"
    named = telecom.named("factors", {1: name})
    html = report_of(named, title="<i>Q3", notes="<img src=x>").html()
    assert not any(markup in html for markup in (name, "<i>Q3", "<img src=x>"))
    assert "&lt;b&gt;Usage" in words_of(html)
    tables = named.review.tables
    assert name in tables["Factor scores"]
    assert list(tables["Coordinates"]) == ["row", *telecom.table.frame, "dim1", "dim2"]


def test_factors_of_embeddings_are_not_forced_on_the_reader():
    products = dr.Study("sample:products")
    review = products.review
    assert products.factors not in review.analyses
    assert "coincide with category" in " ".join(finding.text for finding in review.findings)
    assert len(review.tables["Suspect labels"]) == 60


def test_a_model_reaches_the_report_when_it_is_stated_or_added_and_not_otherwise():
    survey = dr.Study("sample:survey", group="mode", seeds=1)
    assert survey.confirmation not in survey.review.analyses
    added = survey.replace(also="confirmation")
    assert added.confirmation.tested.rows == 600
    text = words_of(report_of(added).html())
    assert "Whether the factor model holds" in text
    assert "ease3" in text[text.index("Whether the items mean the same") :][:600]
    stated = survey.replace(model="trust =~ trust1 + trust2 + trust3 + trust5")
    assert stated.review.summary()["confirmation"]["fit"]["df"] == 2


def test_a_refused_analysis_is_skipped_once_with_its_reason():
    study = dr.Study("sample:wine", model="f =~ ash + nothing + hue", seeds=1)
    (note,) = study.review.skipped
    assert (note.code, "nothing" in note.text) == ("skipped", True)
    assert study.components in study.review.analyses


def test_three_rows_are_too_few_to_say_that_there_is_no_structure():
    tiny = dr.Study(pd.DataFrame({"a": [1.5, 2.5, 0.1], "b": [2.1, 0.3, 1.1]}))
    assert "no-structure" not in codes(tiny.review.findings)


def test_subscribers_gets_a_report_that_says_there_is_no_structure(tmp_path):
    assert main(["review", "sample:subscribers", "--out", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "result.json").read_text())["findings"][0].startswith(
        "There is no structure here"
    )
    text = words_of((tmp_path / "report.html").read_text())
    assert "There is no structure here" in text
    assert "What lies behind the columns" not in text


@pytest.mark.parametrize(
    "file",
    [
        *sorted((ROOT / "tests" / "inputs").glob("*_*.csv")),
        ROOT / "tests" / "inputs" / "similarities.csv",
        REFERENCE_DATA / "harman74.csv",
    ],
    ids=lambda path: path.name,
)
def test_every_awkward_file_gets_a_report_or_a_refusal(file, tmp_path):
    status = main(["review", str(file), "--seeds", "2", "--out", str(tmp_path)])
    assert status == (2 if file.name == "identical_rows.csv" else 0)
    if status == 0:
        assert 1 <= len(json.loads((tmp_path / "result.json").read_text())["findings"]) <= 5
        assert not re.search(r"\bnan\b", words_of((tmp_path / "report.html").read_text()))


def test_factors_that_were_asked_for_and_not_found_are_an_answer(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("x")
    study = dr.Study(noise, also="factors", seeds=1, map_method="pca")
    review = study.review
    assert not review.skipped and "efa" not in review.summary()["results"]
    assert "no-factors" in [section.finding.code for _, section in review.sections]
    assert review.tables and study.checks("pca").files()
    study.report(tmp_path / "report.html")
    study.slides(tmp_path / "slides.pptx")
    study.save(tmp_path / "noise.dimred")
    assert "no-factors" in [one.code for one in dr.open(tmp_path / "noise.dimred").findings]
