import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.group_tables import planted
from dimred_core.analyses.labels import check as checking
from dimred_core.analyses.labels.check import check_labels
from dimred_core.analyses.labels.figures import overlap_chart
from dimred_core.analyses.labels.findings import label_finding
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.samples import products_with_truth
from dimred_core.methods.fitting import prepare_for


def checked(values, labels, **choices):
    table = load(pd.DataFrame(values).assign(label=labels))
    return check_labels(prepare_for("pca", table, Preparation(label="label", **choices)), "label")


def two_wrong(rows=400):
    values, truth = planted(np.random.default_rng(1), rows, 5, "equal", 10)
    labels = np.array(list("ABCD"), object)[truth]
    right = labels[[50, 300]].tolist()
    labels[[50, 300]] = np.array(list("BCDA"))[truth[[50, 300]]]
    return values, labels, right


def test_the_wrong_product_labels_are_found():
    wrong = set(products_with_truth()[1])
    check = check_labels(prepare_for("pca", load("sample:products"), Preparation()), "category")
    assert len(wrong & set(check.suspect_rows)) >= 57
    assert len(set(check.suspect_rows) - wrong) <= 3


def test_suspects_are_positions_in_the_table_with_their_likely_label():
    values, labels, right = two_wrong()
    values[:10, 0], labels[20:30] = np.nan, None
    suspects = checked(values, labels, missing="drop").suspects.sort_values("row")
    assert suspects["row"].tolist() == [50, 300]
    assert suspects["likely"].tolist() == right


def test_copies_of_a_wrong_row_do_not_vouch_for_each_other():
    values, labels, _ = two_wrong()
    rows = np.r_[np.arange(400), np.full(20, 50)]
    assert set(checked(values[rows], labels[rows]).suspect_rows) == {50, 300, *range(400, 420)}


def test_a_large_table_is_checked_in_full_against_a_sample(monkeypatch):
    monkeypatch.setattr(checking, "_MOST_PAIRS", 1)
    check = checked(*two_wrong(6_000)[:2])
    assert sorted(check.suspect_rows) == [50, 300]
    assert "4,000 sampled rows" in check.notes[0].text


@given(st.integers(20, 400), st.integers(2, 6), st.sampled_from([0.3, 5]), st.booleans())
def test_labels_unrelated_to_the_data_are_never_flagged(rows, count, evenness, is_discrete):
    rng = np.random.default_rng(rows)
    values = rng.integers(3, size=(rows, 3)) if is_discrete else rng.normal(size=(rows, 3))
    labels = np.sort(rng.choice(count, rows, p=rng.dirichlet(np.full(count, evenness))))
    check = checked(values, labels)
    assert check.suspects.empty
    assert label_finding(check).tone == "nothing"


def test_overlapping_categories_are_named():
    rng, truth = np.random.default_rng(2), np.arange(600) % 3
    values = rng.normal(size=(600, 2)) + np.array([0, 2.5, 15])[truth, None] * [1, 0]
    check = checked(values, np.array(["cat", "lynx", "owl"])[truth], scaling="none")
    assert check.overlap.loc["cat", "lynx"] > 0.1
    assert check.overlap.loc["owl", "owl"] == 1
    assert "cat with lynx." in label_finding(check).detail
    assert overlap_chart(check).figure.layout.xaxis.ticktext == ("cat", "lynx", "owl")


@pytest.mark.parametrize(
    ("labels", "reason"), [(np.arange(60) / 7, "too many"), (["same"] * 60, "the same label")]
)
def test_a_column_that_is_not_categories_is_passed_over_with_a_reason(labels, reason):
    check = checked(np.random.default_rng(3).normal(size=(60, 3)), labels)
    assert check.suspect_rows.tolist() == []
    assert reason in label_finding(check).text
