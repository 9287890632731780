"""What every registered method promises."""

import json
from dataclasses import FrozenInstanceError, fields, is_dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dimred_core as dr
from dimred_core import work
from dimred_core.cache import STORE
from dimred_core.data.preparation import Preparation
from dimred_core.errors import Cancelled, DimredError
from dimred_core.figures.details import detail_chart
from dimred_core.methods.examination import examine
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.registry import NAMES, find_method
from dimred_core.project.archive import open_project, project_bytes
from dimred_core.project.project import Fitted, Project
from tests.meddling import contents, meddle
from tests.support import REFERENCE_DATA, ROOT

INPUTS = ROOT / "tests" / "inputs"
QUICK = {"autoencoder": {"rounds": 3}}
VARIANTS = {name: (name, {}) for name in NAMES} | {
    "mds-classical": ("mds", {"variant": "classical"}),
    "mds-classical-landmarks": (
        "mds",
        {"variant": "classical", "metric": "gower", "landmarks": 30},
    ),
    "mds-nonmetric-landmarks": ("mds", {"variant": "nonmetric", "landmarks": 30}),
    "mds-braycurtis": ("mds", {"metric": "braycurtis", "landmarks": 40}),
    "kernel-pca-landmarks": ("kernel-pca", {"landmarks": 30}),
}
every_method = pytest.mark.parametrize("name", NAMES)
every_variant = pytest.mark.parametrize("variant", VARIANTS)


def rows(count=120, seed=0):
    """Two factors behind eight positive columns in mixed units, with a gap and a label."""
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.normal(size=(count, 2)), 4, axis=1) + 0.6 * rng.normal(size=(count, 8))
    frame = pd.DataFrame((values + 9) * np.geomspace(0.1, 100, 8), columns=list("abcdefgh"))
    frame.iloc[5, 2] = np.nan
    return frame.assign(kind=rng.choice(["x", "y"], count)).set_axis(range(100, 100 + count))


def fit(data, variant, **options):
    name, settings = VARIANTS[variant]
    return dr.fit(data, name, **{"k": 2} | QUICK.get(name, {}) | settings | options)


@cache
def fitted(variant):
    return fit(rows(), variant)


def assert_same_places(actual, wanted):
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=1e-6 * np.abs(np.asarray(wanted)).max())


@every_method
def test_it_describes_itself(name):
    method = find_method(name)
    assert method.name == name and method.title and method.purpose
    assert "k" in method.settings.parameters()
    assert all(each.label and each.help for each in method.settings.parameters().values())


@every_variant
def test_every_row_gets_a_finite_point_under_its_own_index(variant):
    coordinates = fitted(variant).coordinates
    assert list(coordinates) == ["dim1", "dim2"]
    assert coordinates.index.equals(rows().index)
    assert np.isfinite(coordinates).all(axis=None) and (coordinates.std() > 0).all()


@every_variant
def test_a_seed_gives_the_same_result_again(variant):
    first = fitted(variant)
    STORE.clear()
    np.testing.assert_array_equal(fit(rows(), variant).points, first.points)


@every_method
def test_the_result_is_frozen_and_the_input_untouched(name):
    frame = rows()
    result = fit(frame, name)
    pd.testing.assert_frame_equal(frame, rows())
    with pytest.raises(ValueError, match="read-only"):
        result.points[0] = 0
    for part in (result, result.settings, result.model):
        with pytest.raises(FrozenInstanceError):
            setattr(part, fields(part)[0].name, None)


@every_variant
def test_a_training_row_lands_on_its_own_point(variant):
    result = fitted(variant)
    assert_same_places(result.transform(rows().iloc[::-1, ::-1]), result.points[::-1])


@every_variant
def test_no_place_depends_on_the_batch(variant):
    result, new = fitted(variant), rows(20, seed=1)
    together = result.transform(new)
    assert np.isfinite(together).all(axis=None)
    wild = new.iloc[:1].assign(a=1e4)
    assert_same_places(result.transform(pd.concat([wild, new.iloc[3:7]]))[1:], together[3:7])
    assert_same_places(result.transform(new.iloc[[5]]), together.iloc[[5]])


@every_variant
def test_it_places_rows_alike_after_saving_and_opening(variant):
    result, new = fitted(variant), rows(10, seed=1)
    opened = open_project(project_bytes(Project("rows", fitted=(Fitted(result),)))).model().result
    assert opened.settings == result.settings
    meddle(opened)
    assert_same_places(opened.transform(new), result.transform(new))


@every_variant
def test_a_model_with_a_line_for_each_row_says_that_it_keeps_rows(variant):
    def lengths(part):
        if is_dataclass(part):
            return [n for field in fields(part) for n in lengths(getattr(part, field.name))]
        return [len(part)] if getattr(part, "ndim", 0) else []

    model = fitted(variant).model
    assert model.keeps_rows or not {120, 30, 40} & set(lengths(model))


@every_variant
def test_its_summary_is_strict_json_and_its_evidence_can_be_drawn(variant):
    result = fitted(variant)
    json.dumps(result.model.summary(), allow_nan=False, default=lambda array: array.tolist())
    prepared = prepare_for(result.method, dr.load(rows()), Preparation())
    for detail in examine(prepared, result).details:
        assert detail.caption and detail_chart(detail).figure.data


@every_variant
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_odd_units_without_scaling_lose_no_neighbours(variant, unit):
    def agreement(result):
        near = [np.linalg.norm(r.points[:, None] - r.points, axis=2) for r in (result, plain)]
        return np.corrcoef(near[0].ravel(), near[1].ravel())[0, 1]

    values = (rows().iloc[:, :8] / np.geomspace(0.1, 100, 8)).dropna()
    plain = fit(values, variant, scaling="none")
    assert agreement(fit(values * unit, variant, scaling="none")) > 0.8


@every_variant
def test_twelve_rows_lower_the_settings_and_say_so(variant):
    path = INPUTS / "few_rows_many_columns.csv"
    if variant == "efa":
        with pytest.raises(DimredError, match="rows"):
            fit(path, variant)
        return
    limit = find_method(VARIANTS[variant][0]).settings.parameters()["k"].high
    result = fit(path, variant, k=int(limit or 20))
    assert result.points.shape == (12, result.settings.k)
    assert np.isfinite(result.points).all()
    said = " ".join(note.text for note in result.notes)
    asked, used = result.requested.as_dict(), result.settings.as_dict()
    changed = [key for key in asked if asked[key] not in (None, used[key])]
    assert changed and all(f"{key} was lowered" in said for key in changed)


@every_method
def test_identical_rows_are_refused(name):
    with pytest.raises(DimredError, match="constant"):
        fit(INPUTS / "identical_rows.csv", name)


@every_variant
def test_equal_rows_share_a_point(variant):
    table = dr.load(INPUTS / "repeated_and_zero_rows.csv")
    result = fit(table, variant)
    points = result.coordinates.groupby([table.frame[name] for name in result.columns])
    assert len(result.points) == (195 if variant == "ca" else 200)  # Five have nothing counted.
    assert_same_places(points.transform("first"), result.points)


@every_method
@pytest.mark.parametrize("shape", [(2, 1), (2, 3), (3, 2), (5, 1), (7, 3), (30, 1)], ids=str)
def test_a_tiny_table_is_mapped_or_clearly_refused(name, shape):
    table = dr.load(np.random.default_rng(0).normal(size=shape))
    try:
        result = fit(table, name)
    except DimredError as refusal:
        assert "row" in str(refusal) or "column" in str(refusal)
        return
    assert np.isfinite(result.points).all() and len(result.points) == shape[0]
    examine(prepare_for(name, table, Preparation()), result)


@every_method
def test_other_kinds_of_input_are_taken_or_another_method_is_named(name):
    inputs = {
        "dissimilarity": REFERENCE_DATA / "eurodist.csv",
        "sparse": sparse.random_array((60, 30), density=0.2, format="csr", rng=0),
    }
    for kind, data in inputs.items():
        if kind in find_method(name).takes:
            assert np.isfinite(fit(data, name).points).all()
        else:
            with pytest.raises(DimredError, match=r"mds|svd"):
                fit(data, name)


@pytest.mark.parametrize("name", ["tsne", "mds", "sparse-pca", "robust-pca", "ppca", "autoencoder"])
def test_a_method_that_iterates_can_be_stopped(name):
    def stop(*report):
        raise Cancelled

    method = find_method(name)
    prepared = prepare_for(name, dr.load(rows(seed=2)), Preparation())
    with work.work_context(listener=stop), pytest.raises(Cancelled):
        method.fit(prepared, replace(method.settings(), k=2))


@pytest.mark.parametrize("variant", VARIANTS)
def test_nothing_done_to_a_result_reaches_the_next(variant):
    before = contents(fit(rows(), variant))
    result = fit(rows(), variant)
    meddle(result.coordinates)
    assert contents(result) == before
    meddle(result)
    assert contents(fit(rows(), variant)) == before
