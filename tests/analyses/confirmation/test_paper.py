import io
import zipfile
from xml.etree import ElementTree

import pytest

import dimred_core as dr
from tests.analyses.confirmation.support import ABILITIES, BFI, LAVAAN, PUPILS, scales

HOSTILE = "<script>&\x07</w:t>"


def words_of(document):
    body = zipfile.ZipFile(io.BytesIO(document)).read("word/document.xml")
    return list(ElementTree.fromstring(body).itertext())


def test_the_paper_holds_lavaans_numbers_as_journals_print_them():
    paper = dr.Study(PUPILS).cfa(ABILITIES, estimator="mlr", group="school").paper
    method, result, _, across = paper.paragraphs
    fit = LAVAAN["models"]["mlr"]["fit"]
    assert "3 correlated factors" in method and "(N = 301)" in method and "(MLR)" in method
    assert f"χ²(24) = {fit['chisq.scaled']:.2f}, p < .001, CFI = .925" in result
    assert "did not reach an acceptable fit" in result
    assert "no means were compared" in across
    tables = {table.title: table.cells for table in paper.tables}
    *_, estimate, error, standardized = LAVAAN["models"]["mlr"]["parameters"][1]
    wanted = [f"{estimate:.2f}", f"{error:.2f}", "< .001", f"{standardized:.2f}"[1:]]
    assert tables["Factor Loadings"].iloc[2, 1:5].tolist() == wanted
    difference = LAVAAN["invariance"]["mlr"]["levels"]["metric"]["difference"]
    assert tables["Measurement Invariance Across school"].loc[1, "Δχ²"] == f"{difference:.2f}"
    assert "Latent Mean Differences" not in tables


def test_partial_invariance_is_reported_with_its_item_and_the_means():
    model = "trust =~ trust1 + trust2 + trust3\nease =~ ease1 + ease2 + ease3 + ease4 + ease5"
    paper = dr.Study("sample:survey").cfa(model, estimator="wlsmv", group="mode").paper
    assert "Scalar invariance held in part, after freeing the intercept of" in paper.paragraphs[3]
    assert paper.tables[-1].title == "Latent Mean Differences"


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        ({}, "Of 2,800 cases, 106 with a missing answer were deleted."),
        ({"missing": "drop"}, "Of 2,800 cases, 106 with a missing answer were deleted."),
        ({"keep_gaps": True}, "106 cases with missing answers were kept by full-information"),
        ({"missing": "fiml"}, "106 cases with missing answers were kept by full-information"),
        ({"missing": "pairwise", "estimator": "wlsmv"}, "kept by pairwise deletion"),
        ({"missing": "median"}, "imputed once, by the item's median"),
    ],
)
def test_the_method_says_what_was_done_with_gaps(choice, said):
    assert said in dr.Study(BFI).cfa(scales("N"), **choice).paper.paragraphs[0]


def test_users_names_stay_text_in_word_and_in_html():
    model = ABILITIES.replace("visual", f"`{HOSTILE}`")
    paper = dr.Study(PUPILS).cfa(model, structure="second_order").paper
    assert "<script>" not in paper.html() and "&lt;script&gt;" in paper.html()
    words = words_of(paper.docx())
    assert HOSTILE.replace("\x07", " ") in words and paper.paragraphs[0] in words
    assert "Omega hierarchical was .55" in paper.paragraphs[1]


def test_a_code_of_few_values_can_be_the_group_and_an_item_cannot():
    offered = dr.Study(BFI).cfa(scales("N")).possible_groups
    assert offered == ["gender", "education"]
