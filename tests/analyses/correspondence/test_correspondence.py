"""Correspondence analysis against FactoMineR, and its verdicts against planted truths."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.errors import DimredError
from tests.support import REFERENCE_DATA, expected

R = expected("correspondence")
TASKS, TEA = REFERENCE_DATA / "housetasks.csv", REFERENCE_DATA / "tea.csv"


def assert_same_axes(ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-7)


def assert_same_points(ours, theirs, lines=slice(None)):
    assert_same_axes(ours.coordinates[lines], theirs["coord"])
    np.testing.assert_allclose(ours.contributions[lines], theirs["contrib"], atol=1e-7)
    np.testing.assert_allclose(ours.cos2[lines], theirs["cos2"], atol=1e-7)


def crossed(cells):
    rows, columns = np.shape(cells)
    index = pd.Index([f"kind {chr(97 + at)}" for at in range(rows)], name="kind")
    return pd.DataFrame(cells, index, [f"shop {chr(97 + at)}" for at in range(columns)])


def test_a_cross_table_gives_factominers_numbers():
    found, wanted = dr.Study(TASKS).correspondence, R["housetasks"]
    summary = found.summary()
    np.testing.assert_allclose(summary["eigenvalues"], wanted["eigenvalues"], atol=1e-9)
    assert summary["chi_square"] == pytest.approx(wanted["chi_square"])
    assert (summary["df"], summary["suggested_k"]) == (wanted["df"], 3)
    assert_same_points(found.solution.rows, wanted["rows"])
    assert_same_points(found.solution.columns, wanted["columns"])
    np.testing.assert_allclose(found.tables["Pearson residuals"], wanted["residuals"], atol=1e-7)
    assert "89%" in found.findings[0].text and "1,944" in found.findings[0].detail


@pytest.mark.parametrize("case", ["tea", "tea_weighted"])
def test_categories_give_factominers_multiple_analysis(case):
    frame, wanted = pd.read_csv(TEA), R[case]
    options = {"weight": "Freq"} if case == "tea_weighted" else {}
    study = dr.Study(frame.assign(Freq=[1, 2, 3, 4] * 75) if options else frame, **options)
    found = study.first_look
    assert found is study.correspondence
    np.testing.assert_allclose(found.summary()["eigenvalues"], wanted["eigenvalues"], atol=1e-9)
    order = [found.prepared.columns.index(level) for level in wanted["levels"]]
    assert_same_points(found.solution.columns, wanted["columns"], order)
    assert_same_points(found.solution.rows, wanted["rows"], slice(10))


def test_a_line_for_each_cell_gives_the_cross_table(tmp_path):
    lines = pd.read_csv(TASKS).melt("Task", var_name="Doer", value_name="Freq")
    lines[lines["Freq"] > 0].to_csv(path := tmp_path / "lines.csv", index=False)
    found = dr.Study(path).first_look.summary()
    np.testing.assert_allclose(found["eigenvalues"], R["housetasks"]["eigenvalues"], atol=1e-9)


def test_margins_are_no_row_and_no_column():
    lines = pd.read_csv(TASKS).melt("Task")
    table = lines.pivot_table("value", "Task", "variable", "sum", margins=True)
    found = dr.Study(table).first_look.summary()
    assert (found["df"], round(found["chi_square"])) == (36, 1944)


def test_a_wide_table_is_crossed_if_it_is_said_to_be_counts():
    cells = np.random.default_rng(0).poisson(3, (5, 40))
    names = [f"{a}{b}land" for a in "abcde" for b in "abcdefgh"]
    found = dr.Study(pd.DataFrame(cells, columns=names), input="counts").first_look
    assert found.summary()["p_value"] == pytest.approx(chi2_contingency(cells).pvalue)


@pytest.mark.parametrize("stated", [None, "counts"])
def test_a_table_of_frequencies_gives_what_its_cases_give(stated):
    cases = pd.read_csv(TEA)[["tearoom", "friends", "packing", "shop"]]
    tally = cases.value_counts().rename("Freq").reset_index()
    found, wanted = dr.Study(tally, input=stated).first_look, dr.Study(cases).first_look
    np.testing.assert_allclose(found.model.inertias, wanted.model.inertias)
    assert found.suggested_k == wanted.suggested_k > 0


def test_new_rows_are_placed_as_supplementary_ones(tmp_path):
    tasks, tea = pd.read_csv(TASKS), pd.read_csv(TEA)
    axes = ["dim1", "dim2", "dim3"]
    study = dr.Study(tasks[:10], k=3, seeds=1)
    study.save(tmp_path / "tasks.dimred")
    for placer in (study, dr.open(tmp_path / "tasks.dimred")):
        assert_same_axes(placer.place(tasks[10:])[axes], R["housetasks"]["last_three_placed"])
    assert_same_axes(dr.fit(tea[10:], "ca", k=3).transform(tea[:10]), R["tea"]["first_ten_placed"])
    nothing = tasks[:1].assign(Alternating=0, Husband=0, Jointly=0, Wife=0)
    assert study.correspondence.result.transform(nothing).isna().all(axis=None)
    with pytest.raises(DimredError, match="negative"):
        study.place(nothing.assign(Wife=-3))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 9), st.integers(2, 9))
def test_inertia_is_chi_square_and_rows_and_columns_play_one_part(seed, rows, columns):
    cells = np.random.default_rng(seed).integers(1, 120, (rows, columns))
    one, other = (dr.fit(crossed(x), "ca", input="counts").model for x in (cells, cells.T))
    assert one.chi_square == pytest.approx(chi2_contingency(cells, correction=False).statistic)
    np.testing.assert_allclose(one.inertias, other.inertias, atol=1e-12)


def test_axes_beat_chance_only_where_there_are_some():
    rng = np.random.default_rng(0)
    shares = np.outer(rng.dirichlet([5] * 8), rng.dirichlet([5] * 5))
    trend = 1 + 0.6 * np.outer(np.linspace(-1, 1, 8), np.linspace(-1, 1, 5))

    def counts(shares):
        tables = rng.multinomial(3_000, (shares / shares.sum()).ravel(), 60).reshape(-1, 8, 5)
        return [dr.Study(crossed(x), input="counts").correspondence.suggested_k for x in tables]

    assert counts(shares).count(0) >= 54  # Each is tested at 5%.
    assert counts(shares * trend).count(1) >= 54


def test_unrelated_counts_and_categories_are_told_so():
    rng = np.random.default_rng(1)
    cells = rng.poisson(np.outer([1, 2, 4, 8, 3], [5, 10, 20, 40]))
    answers = pd.DataFrame(rng.choice(["red", "green", "blue"], (300, 6)), columns=list("uvwxyz"))
    for frame in (crossed(cells), answers):
        found = dr.Study(frame).first_look
        assert [finding.code for finding in found.findings] == ["no-axes"]
        assert "not beat chance" in found.map_chart().caption


def test_percentages_get_a_map_and_no_test():
    frame = pd.read_csv(TASKS, index_col=0)
    found = dr.Study(frame.div(frame.sum(axis=1), axis=0) * 100, input="counts").correspondence
    assert found.findings[0].code == "axes-untested" and "chi_square" not in found.summary()


def test_a_pivot_table_gives_the_plain_tables_result(tmp_path):
    frame = pd.read_csv(TASKS, index_col=0)
    frame["Grand Total"] = frame.sum(axis=1)
    frame.loc["Grand Total"] = frame.sum()
    frame.replace(0, None).to_csv(path := tmp_path / "pivot.csv")
    ours = dr.Study(path).first_look.summary()["eigenvalues"]
    np.testing.assert_allclose(ours, R["housetasks"]["eigenvalues"], atol=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "answer,north,south,east\nagree,88,4,30\nneutral,3,40,22\ndisagree,9,61,2\n",
        "stars,north,south,east\n1,88,4,30\n2,3,40,22\n3,9,61,2\n",
        "town,Yes,No,Unsure\nAyr,88,4,30\nBath,3,40,22\nCork,9,61,2\n",
        "father,farm,shop,mill\nfarm,88,4,30\nshop,3,40,22\nmill,9,61,2\n",
    ],
)
def test_headings_are_not_counted_and_every_count_is(text, tmp_path):
    (path := tmp_path / "table.csv").write_text(text)
    wanted = chi2_contingency([[88, 4, 30], [3, 40, 22], [9, 61, 2]]).statistic
    options = {"input": "counts"} if text.startswith("stars") else {}
    assert dr.Study(path, **options).first_look.summary()["chi_square"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (crossed([[1, -2], [3, 4]]), {}, "negative"),
        (crossed([[1, 2], [2, 4], [3, 6]]), {}, "constant"),
        (crossed([[1, 5], [2, 4], [3, 9]]), {"transform": "log"}, "transform"),
        (
            pd.DataFrame({"a": list("xy") * 9, "b": np.arange(18) / 7}),
            {"categorical": "a"},
            "2 cat",
        ),
    ],
)
def test_what_it_cannot_take_is_named(frame, options, cause):
    with pytest.raises(DimredError, match=cause):
        dr.fit(frame, "ca", **options)


def test_the_command_chooses_it_unless_told_otherwise(tmp_path, capsys):
    def result(*flags):
        main(["run", str(TASKS), "--out", str(tmp_path), *flags])
        return json.loads((tmp_path / "result.json").read_text())

    usual = result()
    assert usual["method"] == "ca" and usual["kind"]["inputs"] == "cross-table"
    assert "Taken as a cross-table" in capsys.readouterr().out
    assert list(pd.read_csv(tmp_path / "columns.csv")["column"]) == usual["columns"]
    assert (result("--method", "pca")["method"], result("--method", "pca")["suggested_k"]) == (
        "pca",
        3,
    )
    for flags in (["--scaling", "standard"], ["--input", "rows"]):
        assert sum(result(*flags)["eigenvalues"]) == pytest.approx(4)


def test_a_report_names_categories_and_never_people(tmp_path):
    frame = pd.read_csv(TASKS)
    for header, is_named in (("Task", True), ("Employee", False)):
        study = dr.Study(frame.rename(columns={"Task": header}), seeds=1)
        assert study.components not in study.review.analyses
        study.report(tmp_path / "report.html")
        html = (tmp_path / "report.html").read_text()
        assert ("Laundry" in html) == is_named and "Jointly" in html


def test_a_table_known_by_its_index_opens_as_it_was(tmp_path):
    study = dr.Study(pd.read_csv(TASKS, index_col=0), seeds=1)
    study.save(tmp_path / "tasks.dimred")
    again = dr.open(tmp_path / "tasks.dimred").study().first_look
    assert again.summary()["eigenvalues"] == study.correspondence.summary()["eigenvalues"]
