"""A saved study opens on the table that it had, wherever that came from."""

import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dimred_core as dr
from benchmarks.cell_tables import annotated, planted_counts
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.project.archive import open_project, project_bytes
from dimred_core.project.codec import as_map
from dimred_core.project.integrity import seal_of
from dimred_core.project.new_target import following_the_target
from dimred_core.project.project import Project
from dimred_core.project.source import Source, read_source
from dimred_core.report.review import Checks
from tests.project.test_archive import rewritten, round_trip

ROWS = 24
DAYS = pd.date_range("2025-03-20", periods=ROWS)


def numbers(rows=ROWS):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=list("abc"))


def saved(study, method="pca"):
    return project_bytes(study.project(Checks([study.about(method)]), "all"))


def reopened(study, method="pca"):
    project = open_project(saved(study, method))
    again = dr.Study(project.source, project.recipe)
    assert again.table.frame.equals(study.table.frame)
    assert (again.table.digest, again.table.columns) == (study.table.digest, study.table.columns)
    assert again.recipe == study.recipe
    assert again.about(method).result.points == pytest.approx(project.fitted[0].result.points)
    return again


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_product([["x", "y"], DAYS[:12].tz_localize("UTC")], names=["k", None]),
        DAYS.tz_localize("Europe/Berlin"),
        DAYS.tz_localize(dt.timezone(dt.timedelta(hours=2))),
        DAYS.to_period("D").rename("day"),
        pd.period_range("2020Q1", periods=ROWS, freq="Q"),
        pd.Index(DAYS.date),
        pd.interval_range(0, ROWS),
        pd.Index([(at, "x") for at in range(ROWS)], tupleize_cols=False),
    ],
    ids=lambda index: str(index.dtype),
)
def test_the_rows_keep_their_index(index):
    assert reopened(dr.Study(numbers().set_axis(index))).components.result.index.equals(index)


def test_labels_of_any_other_kind_are_kept_as_text():
    assert round_trip(pd.Index([Decimal("1.5"), pd.NA, 2])).tolist() == ["1.5", None, 2]


def test_a_long_frame_stays_long_and_keeps_its_rules():
    frame = numbers().assign(id=np.repeat(range(8), 3), question=list("pqr") * 8)
    frame = frame[["id", "question", "a"]].rename(columns={"a": "answer"}).assign(b=numbers()["b"])
    assert len(reopened(dr.Study(frame)).table.frame) == ROWS
    again = reopened(dr.Study(numbers().assign(year=range(1990, 2038, 2)), rules_off="all"))
    assert "year" in again.prepared().columns
    assert "year" not in again.replace(rules_off=()).prepared().columns


def test_a_frame_keeps_its_words_and_truths():
    answers = ["Strongly disagree", "Disagree", "Agree", "Agree", "Strongly agree", "Agree"] * 4
    frame = numbers().assign(q1=answers, member=[True, True, False] * 8, big=1e16)
    again = reopened(dr.Study(frame, where="q1 = Agree and member = true"))
    assert len(again.prepared().rows) == 4
    assert len(again.replace(input="rows").prepared().rows) == 4


def test_a_reshaped_frame_is_not_reshaped_twice():
    again = reopened(dr.Study(numbers().T.reset_index(), transpose=True))
    assert again.replace(input="rows").table.frame.shape == again.table.frame.shape
    with pytest.raises(DimredError, match="reshaped"):
        again.replace(transpose=False)


def test_arrays_and_matrices_come_back():
    reopened(dr.Study(numbers().to_numpy()))
    reopened(dr.Study(numbers().corr(), n=50))
    table = dr.load(sparse.random_array((30, 8), density=0.5, rng=0))
    reopened(dr.Study(table), "svd")
    table.frame["side"] = ["left", "right"] * 15
    reopened(dr.Study(table, label="side"), "svd")


def test_cells_keep_their_genes():
    pytest.importorskip("anndata")
    study = dr.Study(annotated(*planted_counts(60, 120, types=2, depth=800)))
    genes, again = study.table.expression, reopened(study).table.expression
    assert again.genes == genes.genes and (again.values != genes.values).nnz == 0
    assert again.axes.weights == pytest.approx(genes.axes.weights)


def test_a_sample_keeps_how_it_was_read():
    assert reopened(dr.Study("sample:wine", input="rows")).table.stated == "rows"


def as_format_3(manifest, members):
    manifest.update(version=3, seal=seal_of(manifest["project"]))


FIRMS = "firm,a,b\nBP,280,70\nEni,90,31\nExxon,340,62\nShell,380,93\n"


@pytest.mark.parametrize("off", [(), ("totals",), ("all",)])
@pytest.mark.parametrize(
    ("text", "name", "cells"),
    [
        ("a,b\n$1.2K,1\n$3.4K,2\n$950,4\n", "a", [1.2, 3.4, 950]),
        ("a,b\nBob,ok\nAnn,nice, slow\nEve,dull\n", "a", ["Bob", "Ann,nice, slow", "Eve"]),
        ("sum_to_date,b\n45010,1\n45010,2\n", "sum_to_date", [pd.Timestamp("2023-03-25")] * 2),
        (FIRMS + "Total,200,101\n", "b", [70, 31, 62, 93]),
        (json.dumps({"a": {"x": 1, "y": 2}, "b": {"x": 5, "y": 3}}), "row name", None),
    ],
)
def test_a_project_of_format_3_reads_its_file_as_it_did(text, name, cells, off):
    recipe = dr.Recipe().choose(Reading, rules_off=off, header=1, separator="comma")
    content = project_bytes(Project("t", recipe, Source("t", text.encode())))
    project = open_project(rewritten(content, as_format_3))
    frame = read_source(project.source, project.recipe[Reading]).frame
    assert (frame[name].tolist() if name in frame else None) == cells


def test_a_project_of_format_3_loses_the_choices_that_did_nothing_to_sparse_data():
    def with_idle_choices(manifest, members):
        choices = as_map({"preparation": as_map({"protected": ["1"], "missing_codes": ["9"]})})
        manifest["project"]["recipe"]["choices"] = choices
        as_format_3(manifest, members)

    study = dr.Study(sparse.random_array((30, 8), density=0.5, rng=0))
    project = open_project(rewritten(saved(study, "svd"), with_idle_choices))
    assert len(dr.Study(project.source, project.recipe).prepared("svd").columns) == 8


def test_an_edited_array_of_a_model_is_noticed():
    def zeroed(manifest, members):
        name = manifest["project"]["fitted"][0]["result"]["model"]["weights"]["$array"]
        members[name] = members[name][:-8] + bytes(8)

    with pytest.raises(DimredError, match="not as they were saved"):
        open_project(rewritten(saved(dr.Study(numbers())), zeroed))


def test_keywords_in_any_order_give_one_file():
    options = {"scaling": "robust", "seeds": 2, "pca_k": 2, "missing": "mean", "perplexity": 5}
    recipes = [
        dr.Study(numbers(), **dict(x)).recipe for x in (options.items(), reversed(options.items()))
    ]
    recipes.append(dr.Recipe(dict(reversed(recipes[0].choices.items()))))
    assert len({project_bytes(Project("t", recipe)) for recipe in recipes}) == 1


def test_a_change_of_roles_leaves_automatic_choices_automatic():
    table = dr.load(numbers().assign(d=numbers()["a"] ** 2))
    old, new = (dr.Recipe().choose(Preparation, target=name) for name in "ab")
    followed = following_the_target(old, new, table)
    assert followed.chosen(Preparation) == {"target": "b", "roles": ("a=label",)}
    kept = Project("t", roles={"a": Role.LABEL}).recipe_for(table)
    assert kept.chosen(Preparation) == {"roles": ("a=label",)}


def test_an_old_target_does_not_become_a_category_unasked():
    rng = np.random.default_rng(0)
    table = dr.load(pd.DataFrame({name: rng.choice(["p", "q", "r"], 60) for name in "abcd"}))
    old, new = (dr.Recipe().choose(Preparation, target=name) for name in "ab")
    followed = following_the_target(old, new, table)
    assert dr.Study(table, followed).prepared().preparer.inputs == ("c", "d")
    assert followed.chosen(Preparation) == {"target": "b", "roles": ("a=label",)}
