import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import impute, preprocessing

import dimred_core as dr
from dimred_core.data.loading import Reading, load, load_upload
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.steps.choices import with_roles
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from tests.support import REFERENCE_DATA, expected


def skewed(rows=201, seed=0, gaps=0.0):
    rng = np.random.default_rng(seed)
    values = np.exp(0.5 * (2 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4))) / 2)
    return pd.DataFrame(values, columns=list("abcd")).mask(rng.random(values.shape) < gaps)


def prepared(data, **choices):
    return prepare(dr.load(data), Preparation(**choices))


def text(content):
    return load_upload(content.encode(), "t.csv", Reading())


@pytest.mark.parametrize(
    ("choices", "reference"),
    [
        ({}, lambda x: stats.zscore(x, ddof=1)),
        ({"scaling": "robust"}, preprocessing.robust_scale),
        ({"scaling": "minmax"}, preprocessing.minmax_scale),
        ({"scaling": "none", "transform": "log"}, np.log),
        ({"scaling": "none", "winsorize": 5}, lambda x: x.clip(*np.quantile(x, [0.05, 0.95], 0))),
    ],
)
def test_steps_match_other_libraries(choices, reference):
    frame = skewed()
    np.testing.assert_allclose(
        prepared(frame, **choices).values, reference(frame.to_numpy()), atol=1e-12
    )


def test_the_power_matches_scipy_and_ignores_units():
    frame = skewed()
    standard = (frame["a"] - frame["a"].median()) / frame["a"].std()
    for data in (frame, frame * 3 + 1.7e9):
        values = prepared(data, transform="power", scaling="none").values
        np.testing.assert_allclose(values[:, 0], stats.yeojohnson(standard)[0], atol=1e-3)


@pytest.mark.parametrize("rows", [200, 201])
@pytest.mark.parametrize("missing", ["median", "mean"])
def test_simple_filling_matches_sklearn(missing, rows):
    frame = skewed(rows, gaps=0.1)
    data = prepared(frame.assign(e=skewed(rows)["a"]), missing=missing, scaling="none")
    np.testing.assert_allclose(
        data.values[:, :4], impute.SimpleImputer(strategy=missing).fit_transform(frame)
    )
    assert data.preparer.filling.typical[4] == pytest.approx(skewed(rows)["a"].agg(missing))
    np.testing.assert_array_equal(data.gaps[:, :4], frame.isna())


@pytest.mark.parametrize("missing", ["knn", "iterative"])
def test_filling_from_other_columns_beats_the_mean(missing):
    truth, holed = skewed(600).to_numpy(), skewed(600, gaps=0.08)

    def error(how):
        return np.mean((prepared(holed, missing=how, scaling="none").values - truth) ** 2)

    assert error(missing) < error("mean") / 2
    assert prepared(holed, missing=missing).preparer.keeps_rows == (missing == "knn")


def test_categories_match_famd():
    famd = expected("birthwt_famd")
    values = prepared(REFERENCE_DATA / "birthwt.csv", categorical="race,smoke,ht,ui").values
    eigenvalues, axes = np.linalg.eigh(np.cov(values.T))
    np.testing.assert_allclose(eigenvalues[::-1][:8], famd["eigenvalues"], atol=1e-8)
    scores = (values @ axes[:, ::-1][:, :8])[:5] * np.sqrt(189 / 188)
    np.testing.assert_allclose(np.abs(scores), np.abs(famd["first_scores"]), atol=1e-7)


@given(
    seed=st.integers(0, 99),
    scaling=st.sampled_from(["standard", "robust", "minmax", "none"]),
    missing=st.sampled_from(["median", "mean", "drop", "knn", "iterative", "pairwise"]),
    transform=st.sampled_from(["none", "log", "power"]),
)
def test_a_row_is_prepared_the_same_alone_and_can_be_restored(seed, **choices):
    frame = skewed(40, seed, gaps=0.1).assign(kind=list("xy") * 20)
    data = prepared(frame, categorical="kind", **choices)
    for at in np.random.default_rng(seed).integers(len(data.rows), size=3):
        alone, _ = data.preparer.apply(dr.load(frame.iloc[[data.rows[at]], ::-1]))
        np.testing.assert_allclose(alone[0], data.values[at], atol=1e-9)
    known = ~data.gaps
    original = pd.get_dummies(data.frame).to_numpy(float)
    np.testing.assert_allclose(
        data.preparer.restore(data.values)[known], original[known], atol=1e-8
    )


def test_a_fold_learns_nothing_from_the_rows_held_out():
    frame, fold = skewed(gaps=0.1), np.arange(100)
    changed = pd.concat([frame[:100], frame[100:] * 50])
    choices = Preparation(missing="iterative", transform="power", winsorize=2)
    first, second = (prepare(dr.load(x), choices, fold).values for x in (frame, changed))
    np.testing.assert_array_equal(first, second)


def test_a_small_batch_is_read_as_the_training_file_was():
    answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    lines = [f"{answers[at % 5]};{at % 4 + 1};{at},25;{['EU', 'NA'][at % 2]}" for at in range(20)]
    training = text("\n".join(["q;item;mass;area", *lines]))
    preparer = prepare(training, Preparation(scaling="none", categorical="area")).preparer

    def restored(batch):
        values, notes = preparer.apply(text(batch))
        return preparer.restore(values).round(6).tolist(), " ".join(note.text for note in notes)

    assert restored("q\titem\tmass\tarea\nAgree\t99\t1,286\tNA\n")[0] == [[4, 2.5, 1.286, 0, 1]]
    assert restored('Q,Item ,mass,area\n2,,"1,286",eu\n')[0] == [[2, 2.5, 1.286, 1, 0]]
    three = "q,item,mass,area\nDisagree,1,1.5,EU\nNeutral,1,2,EU\nAgree,1,2,Mars\n"
    values, notes = restored(three)
    assert [row[0] for row in values] == [2, 3, 4]
    assert values[2][3:] == [0.5, 0.5]
    assert "never saw (Mars)" in notes
    with pytest.raises(dr.DimredError, match=r"lack 1 column .*: mass"):
        restored("q,item,area\nAgree,1,EU\n")


def test_names_are_forgiven_and_suggested():
    frame = skewed().set_axis(["Mass, g", "Length", "width_cm", "d"], axis=1)
    assert prepared(frame, columns="mass, g, LENGTH ").columns == ("Mass, g", "Length")
    assert prepared(frame, columns="Length:d", exclude="width cm").columns == ("Length", "d")
    assert prepared(frame, roles="Mass, g=label,d=ignored").columns == ("Length", "width_cm")
    with pytest.raises(dr.DimredError, match="Did you mean Length"):
        prepared(frame, label="Lenght")


def test_the_target_is_never_an_input():
    data = prepared(skewed(), columns="a,b,c", target="A", protected="b", roles="a=input")
    assert (data.columns, data.named(Role.TARGET)) == (("c",), ["a"])
    moved = with_roles(data.table, data.preparation, {"d": Role.TARGET, "b": Role.INPUT})
    assert prepare(data.table, moved).columns == ("a", "b", "c")


PEOPLE = pd.DataFrame(
    {
        "age in years": [17, 30, 45, np.nan, 62, 30],
        "region": ["North", "south", "R and D", "North", None, "East"],
        "joined": pd.date_range("2025-01-01", periods=6),
        "score": [1.5, 2, 7, 4, 3, 2],
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("age in years >= 30", [1, 2, 4, 5]),
        ("region in (north, South) AND score<5", [0, 1, 3]),
        ("region != North", [1, 2, 5]),
        ("region = 'R and D' or region is missing", [2, 4]),
        ("(score = 2 or score = 3) and joined > 2025-01-02", [4, 5]),
        ("`age in years` not in [30, 17]", [2, 4]),
    ],
)
def test_row_filter(where, rows):
    assert prepared(PEOPLE, where=where).rows.tolist() == rows


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"where": "__import__('os').getcwd()"}, "compares nothing"),
        ({"where": "score > high"}, "needs a number"),
        (
            {"where": "score > 99"},
            "no rows to analyse, after setting aside 6 outside the row filter",
        ),
        ({"columns": "joined"}, "holds dates"),
        ({"drop_rows": "6"}, "no row 6"),
        ({"roles": "score=boss"}, "column=role"),
        ({"exclude": "score,age in years"}, "no numeric column"),
    ],
)
def test_bad_choices_are_explained(choices, message):
    with pytest.raises(dr.DimredError, match=message):
        prepared(PEOPLE, **choices)


def test_every_row_is_accounted_for():
    frame = pd.concat([skewed(50), skewed(50)[:5]]).assign(empty=np.nan, flat=0.1)
    frame.iloc[10, :4] = np.nan
    data = prepared(
        frame, missing="drop", drop_repeats=True, drop_rows="20,21", blank_cells="30:a", sample=40
    )
    assert list(data.set_aside.values()) == [2, 1, 1, 5, 6]
    assert (len(data.rows), data.constant) == (40, ("empty", "flat"))
    assert not data.values.flags.writeable


def test_rounding_is_not_variation_and_overflow_is_refused():
    assert prepared(skewed(4).assign(e=[0.3, 0.1 + 0.2] * 2)).constant == ("e",)
    with pytest.raises(dr.DimredError, match="too extreme"):
        prepared(skewed() * 1e200)


def test_a_filters_mistyped_value_is_named():
    frame = pd.DataFrame({"x": np.arange(12.0) ** 2, "Region": ["North", "South", "West"] * 4})
    for where in ("Region != Nrth", "region in (South, 'Nort')"):
        with pytest.raises(dr.DimredError, match="Did you mean 'North'"):
            prepare(dr.load(frame), Preparation(where=where))
    codes = {
        value: [
            note.code
            for note in prepare(dr.load(frame), Preparation(where=f"Region != {value}")).notes
        ]
        for value in ("East", "north")
    }
    assert ["filter-value-absent" in found for found in codes.values()] == [True, False]


def test_a_filter_compares_numbers_as_numbers_in_a_column_of_text():
    ages = ["9", "18", "100", "teen", "25", "adult", "3"]
    frame = pd.DataFrame({"age": ages, "band": ["<18", *["18-64"] * 6], "x": np.arange(7) ** 1.5})
    table = load(frame)
    assert prepare(table, Preparation(where="age >= 18")).rows.tolist() == [1, 2, 4]
    assert prepare(table, Preparation(where="age >= a")).rows.tolist() == [3, 5]
    for where in ("band >= 18", "age >= 2025-01-31"):
        with pytest.raises(DimredError, match="holds text"):
            prepare(table, Preparation(where=where))


@pytest.mark.parametrize(
    "choice",
    [{"protected": "1"}, {"roles": "1=label"}, {"missing_codes": "9"}, {"missing_codes": "1=9"}],
)
def test_sparse_data_refuses_what_it_would_not_follow(choice):
    with pytest.raises(DimredError, match="sparse"):
        prepare(load(sparse.csr_array(np.eye(4))), Preparation(**choice))


def test_keeping_all_codes_reaches_new_rows():
    items = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (40, 3)), columns=list("abc"))
    preparer = prepare(load(items), Preparation(keep_codes="all")).preparer
    values, _ = preparer.apply(load(pd.DataFrame({"a": [99], "b": [2], "c": [3]})))
    assert preparer.restore(values)[0] == pytest.approx([99, 2, 3])
