"""Counts lose their totals and embeddings keep their shape, while other tables stay as they are."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import dimred_core as dr
from benchmarks.count_tables import rows_of_counts
from dimred_core.data.input_kinds import kind_of
from tests.support import REFERENCE_DATA


def kind(data, **options):
    return kind_of(dr.Study(data, **options).prepared())


def numbered(cells, stem):
    return pd.DataFrame(cells, columns=[f"{stem}{at + 1}" for at in range(cells.shape[1])])


def test_a_rows_total_is_no_component_and_makes_no_group():
    frame, types = rows_of_counts(np.random.default_rng(0), types=2)
    study, totals = dr.Study(frame, seeds=2), frame.sum(axis=1)
    assert study.kind.findings[0].code == "counts" and study.components.suggested_k == 1
    assert study.components.coordinates.corrwith(totals).abs().max() < 0.2
    assert adjusted_rand_score(types, study.groups.membership["group"]) > 0.95
    assert study.audit.findings[0].code == "nothing-to-fix"
    as_measured = study.replace(scaling="standard")
    assert as_measured.components.coordinates["dim1"].corr(totals) > 0.9
    assert as_measured.kind.findings[0].code == "kind-overruled"


def test_factors_take_counts_as_measurements_and_say_so():
    frame, _ = rows_of_counts(np.random.default_rng(0), columns=10, types=2)
    result = dr.fit(frame, "efa", k=1)
    np.testing.assert_allclose(result.points, dr.fit(frame, "efa", k=1, scaling="standard").points)
    assert "totals-kept" in [note.code for note in result.notes]


def test_totals_alone_are_no_structure():
    frame, _ = rows_of_counts(np.random.default_rng(1), types=1)
    assert dr.Study(frame, seeds=2).review.headline.code == "no-structure"


def test_noise_beyond_poissons_is_no_component():
    tables = (rows_of_counts(np.random.default_rng(x), columns=8, spread=0.5)[0] for x in range(12))
    assert sum(dr.Study(x, input="counts").components.suggested_k for x in tables) <= 1


def test_groups_of_counts_are_described_by_their_shares():
    frame, _ = rows_of_counts(np.random.default_rng(1), types=1)
    is_deep = (frame.sum(axis=1) > frame.sum(axis=1).median()).to_numpy()
    assert dr.Study(frame).groups.profile(is_deep).effects["effect"].abs().max() < 0.5


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 50), st.booleans())
def test_a_new_row_lands_in_one_place_whatever_its_total(seed, factor, is_sparse):
    cells = rows_of_counts(np.random.default_rng(seed), rows=40, columns=12)[0].to_numpy()
    form = sparse.csr_array if is_sparse else np.asarray
    result = dr.fit(form(cells), "svd", input="counts")
    np.testing.assert_allclose(result.transform(form(cells * factor)), result.points, atol=1e-9)


def test_a_gap_and_an_empty_row_are_counted():
    frame = rows_of_counts(np.random.default_rng(2), types=2)[0].astype(float)
    whole = dr.fit(frame).coordinates
    frame.iloc[3, 5], frame.iloc[7] = np.nan, 0
    result = dr.fit(frame)
    assert {"missing-cells", "rows-set-aside"} <= {note.code for note in result.notes}
    assert len(result.rows) == len(frame) - 1
    assert abs(result.coordinates["dim1"].corr(whole["dim1"])) > 0.999


def other_whole_numbers():
    rng = np.random.default_rng(0)
    ability, games = rng.normal(size=(200, 1)), rng.integers(5, 80, (20, 1))
    names = [f"Someone {chr(65 + at)}" for at in range(20)]
    marks = (65 + 10 * ability[:20] + rng.normal(0, 6, (20, 4))).round()
    played = rng.poisson(games * [0.3, 0.4, 2.0, 0.1])
    return {
        "ratings": numbered((3 + ability + rng.normal(size=(200, 40))).round().clip(1, 5), "v"),
        "sliders": numbered(
            (30 + 25 * (ability + rng.normal(size=(200, 40)))).round().clip(0, 100), "v"
        ),
        "flags": numbered(1 * (ability + rng.normal(size=(200, 40)) > 1), "v"),
        "pixels": load_digits().data,
        "ages": numbered(rng.integers(18, 90, (200, 10)), "member"),
        "timings": numbered(rng.lognormal(6 + 0.3 * ability, 0.6, (200, 12)).round(), "rt"),
        "marks": pd.DataFrame(marks, names, ["Latin", "Music", "Art", "History"]),
        "sport": pd.DataFrame(played, names, ["Goals", "Assists", "Shots", "Cards"]),
    }


@pytest.mark.parametrize("name", other_whole_numbers())
def test_other_whole_numbers_are_measurements(name):
    assert kind(other_whole_numbers()[name]) == "measurements"


def test_a_doubtful_table_is_left_alone_and_the_flag_is_named():
    frame = pd.DataFrame([[40, 45], [52, 38], [47, 50]], ["Ayr", "Bath", "Cork"], ["cats", "dogs"])
    study = dr.Study(frame)
    assert "--input counts" in study.kind.findings[0].detail and study.first_look.method == "pca"
    assert study.replace(input="counts").first_look.method == "ca"


def test_axes_keep_their_spreads(tmp_path):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(150, 20)) * np.geomspace(3, 0.5, 20)
    scores = dr.fit(vectors, k=10, scaling="none").points
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    beside = numbered(vectors, "emb_").assign(price=rng.lognormal(8, 1, 150))
    for data, values, wanted in [
        (numbered(scores, "PC"), scores, "components"),
        (scores, scores, "components"),
        (beside, vectors, "embedding"),
        (pd.DataFrame({"features": list(vectors)}), vectors, "embedding"),
        (unit, unit, "embedding"),
    ]:
        study = dr.Study(data)
        np.testing.assert_allclose(study.prepared().values, values)
        assert study.kind.findings[0].code == wanted
    assert kind(beside, scaling="standard") == kind(beside, columns="emb_1:price") == "measurements"
    assert dr.Study(numbered(scores, "PC")).components.findings[0].code == "already-components"


def test_columns_that_only_look_like_axes_are_standardised():
    rng = np.random.default_rng(0)
    mixed = rng.normal(size=(100, 6)) * [1, 1, 2, 3, 1, 9_000]
    for data in (
        numbered(rng.integers(1, 8, (100, 5)), "PC"),
        pd.DataFrame({"features": list(mixed)}),
        rng.normal(size=(100, 8)) * np.geomspace(50, 1, 8),
        REFERENCE_DATA / "usarrests.csv",
    ):
        np.testing.assert_allclose(dr.Study(data).prepared().values.std(axis=0, ddof=1), 1)
