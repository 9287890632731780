"""Units, series and parts of dates are known by their values. Measures are not taken for them."""

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.table import Role


def measures(rows, units=None, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(rows, 4))
    if units is not None:
        codes = pd.factorize(np.asarray(units))[0]
        cells += 2 * rng.normal(size=(codes.max() + 1, 4))[codes]
    return pd.DataFrame(cells, columns=list("abcd"))


def walks(rows, seed=0):
    return measures(rows, seed=seed).cumsum()


def beside(frame, **keys):
    return pd.concat([pd.DataFrame(keys), frame.reset_index(drop=True)], axis=1)


UNEVEN = np.random.default_rng(1).integers(1, 6, 200)


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("nr", np.repeat(np.arange(40) * 7 + 13, UNEVEN[:40])),
        ("hid", np.repeat(np.arange(30) + 500, UNEVEN[:30])),
        ("Pig", np.repeat(np.arange(20) * 3 + 4601, 6)),
        ("respond", np.repeat(np.arange(200) + 1, UNEVEN)),
    ],
)
def test_a_number_that_runs_by_unit_is_the_unit(name, codes):
    frame = beside(measures(len(codes), codes), **{name: codes})
    study = dr.Study(frame)
    assert (study.kind.dependence.unit, study.prepared().columns) == (name, tuple("abcd"))
    assert name in dr.Study(frame, rules_off="keys").prepared().columns


@pytest.mark.parametrize("seed", range(5))
def test_a_measure_by_which_the_table_is_sorted_stays_an_input(seed):
    rng = np.random.default_rng(seed)
    for values in (rng.integers(1, 90, 400), rng.poisson(12, 400), rng.permutation(9000)[:400]):
        frame = beside(measures(400), age=np.sort(values))
        assert dr.load(frame).by_name["age"].role is Role.INPUT


def test_a_rising_code_and_a_counter_with_holes_are_identifiers():
    rising, holed = np.cumsum(UNEVEN[:60]) + 78_000, np.delete(np.arange(63), [5, 20, 41])
    table = dr.load(beside(measures(60), Individual=holed, docno=rising))
    assert [table.by_name[x].role for x in ("Individual", "docno")] == [Role.IDENTIFIER] * 2


def test_a_panel_is_known_by_one_row_for_each_year_whatever_its_unit_is_called():
    names, years = np.tile(list("ABCDEFGHIJKL"), 10), np.repeat(np.arange(2001, 2011), 12)
    frame = beside(measures(120, names), airline=names, year=years)
    assert dr.Study(frame).kind.dependence.unit == "airline"
    classes = frame.assign(year=np.random.default_rng(0).permutation(years))
    assert not dr.Study(classes).kind.dependence


def test_a_few_series_side_by_side_are_followed_one_after_another():
    days = pd.date_range("2024-01-01", periods=200)
    parts = [beside(walks(200, seed), origin=x, date=days) for seed, x in enumerate("ABC")]
    frame = pd.concat(parts).sort_values("date", kind="stable").reset_index(drop=True)
    study = dr.Study(frame)
    assert study.kind.dependence.time == "date"
    assert frame["origin"][study.kind.dependence.order].tolist() == sorted("ABC" * 200)
    assert study.components.suggested_k == 0
    assert dr.Study(frame, time_column="none").components.suggested_k > 0


def test_a_date_in_parts_orders_the_rows_and_is_no_input():
    days = pd.date_range("2023-11-01", periods=150)
    frame = beside(walks(150), Day=days.day, Month=days.month, Year=days.year)
    shuffled = frame.sample(frac=1, random_state=0)
    study = dr.Study(shuffled)
    assert (study.kind.dependence.time, study.prepared().columns) == ("Year", tuple("abcd"))
    assert shuffled.index[study.kind.dependence.order].tolist() == list(range(150))
    assert "day" in dr.Study(measures(150).assign(day=np.arange(150) % 70)).prepared().columns


@pytest.mark.parametrize("seed", range(5))
def test_numbered_rows_are_a_series_if_they_drift_but_not_if_they_are_only_sorted(seed):
    def time_of(frame):
        return dr.Study(beside(frame, rownames=np.arange(1, 151))).kind.dependence.time

    assert time_of(walks(150, seed)) == "rownames"
    assert time_of(measures(150, np.repeat([0, 1, 2], 50), seed)) is None
    related = measures(150, seed=seed).add(3 * measures(150, seed=9)["a"], axis=0)
    assert time_of(related.sort_values("a")) is None


def test_uneven_runs_are_units_if_another_column_is_a_trait_of_each():
    codes = np.repeat(np.arange(40) * 100 + 80, UNEVEN[:40])
    size = np.repeat(np.random.default_rng(0).integers(10, 40, 40), UNEVEN[:40])

    def role(**beside_it):
        return dr.load(beside(measures(len(codes)), level=codes, **beside_it)).by_name["level"].role

    assert (role(size=size), role(squared=(codes - 2000) ** 2)) == (Role.LABEL, Role.INPUT)


def test_numbered_categories_are_no_measurements():
    codes = np.random.default_rng(0).integers(1, 7, 100)
    frame = measures(100).assign(
        occ10=codes * 510, ind_code=codes, ccode=codes, race=codes % 2, rooms=codes
    )
    assert dr.Study(frame).prepared().columns == (*"abcd", "race", "rooms")


def test_numbers_that_were_handed_out_are_identifiers_but_ranks_and_amounts_are_not():
    rng = np.random.default_rng(0)
    bibs = rng.permutation(np.r_[1:90, 500:620])[:200]
    frame = beside(measures(200), bib_num=bibs, rank=rng.permutation(200) + 1)
    frame = frame.assign(
        child=rng.permutation(1_000)[:200], cell_number=rng.integers(100, 400, 200)
    )
    assert dr.Study(frame).prepared().columns == ("rank", *"abcd", "cell_number")


def test_planned_times_are_no_input_and_measured_ones_are():
    planned = np.tile([152, 174, 201, 469, 496], 40)
    measured = np.random.default_rng(0).poisson(12, 200)
    assert "time" not in dr.Study(measures(200).assign(time=planned)).prepared().columns
    assert "time" in dr.Study(measures(200).assign(time=measured)).prepared().columns


@pytest.mark.parametrize("name", ["label", "Class", "y"])
def test_a_file_sorted_by_a_numbered_class_has_no_units(name):
    classes = np.repeat(np.arange(16), 40)
    study = dr.Study(beside(measures(640, classes), **{name: classes}))
    assert not study.kind.dependence
    assert (name in study.prepared().columns) == (name == "y")


def test_an_experiments_numbered_parts_are_no_measurements():
    visits = np.random.default_rng(0).poisson(3, 72)
    parts = {"PlantNo": np.arange(72) % 12 + 1, "Block": np.arange(72) // 6 % 2 + 1}
    frame = measures(72).assign(**parts, visits_no=visits)
    assert dr.Study(frame).prepared().columns == (*"abcd", "visits_no")


def roles_of(frame, **reading):
    return {column.name: column.role for column in dr.load(frame, **reading).columns}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("firm", np.repeat(np.arange(1, 7), 20), Role.LABEL),
        ("trt", np.tile(np.arange(1, 13), 10), Role.LABEL),
        ("parameter_code", np.tile([88101, 88502, 88101], 40), Role.LABEL),
        ("date", 1947 + np.arange(120) // 12 + (np.arange(120) % 12 + 1) / 100, Role.DATE),
        ("rownames", 1978 + np.arange(120) / 1000, Role.IDENTIFIER),
        ("persnum", np.tile([1, 2, 3, 170, 1], 24), Role.LABEL),
        ("date", 800_101 + 100 * (np.arange(120) // 10) + np.arange(120) % 10 * 3, Role.DATE),
        ("trt", np.tile([0, 1], 60), Role.INPUT),
        ("treatment", np.tile([0, 10, 50], 40), Role.INPUT),
        ("household", np.random.default_rng(0).poisson(1.5, 120) + 1, Role.INPUT),
        ("school", np.random.default_rng(0).integers(8, 18, 120), Role.INPUT),
    ],
)
def test_the_numbers_of_a_design_are_no_measures_but_flags_doses_and_sizes_are(name, values, role):
    frame = measures(120).assign(**{name: values})
    assert roles_of(frame)[name] is role
    assert roles_of(frame, rules_off="design")[name] is Role.INPUT


def test_a_number_is_a_code_only_before_the_column_that_names_it():
    places = np.random.default_rng(0).integers(0, 6, 120)
    named = {"ccn": 11500 + 7 * places, "facility_name": [f"Home {x}" for x in places]}
    frame = measures(120).assign(**named, beds=40 + 9 * places)
    assert (roles_of(frame)["ccn"], roles_of(frame)["beds"]) == (Role.LABEL, Role.INPUT)
    assert roles_of(frame.assign(ccn=np.arange(120) % 7))["ccn"] is Role.INPUT


FAMILIES = np.repeat(np.arange(200), UNEVEN)
INCOMES = np.random.default_rng(2).lognormal(10, 1, 200).round(2)[FAMILIES]


@pytest.mark.parametrize(
    ("added", "unit", "role"),
    [
        ({"zper": FAMILIES * 13 + 125_000, "income": INCOMES}, "zper", Role.LABEL),
        ({"mom": FAMILIES * 2 + 185}, "mom", Role.LABEL),
        ({"kin": [f"F{x}" for x in FAMILIES]}, "kin", Role.LABEL),
        ({"income": INCOMES}, "income", Role.INPUT),
    ],
)
def test_runs_of_rows_are_units_wherever_their_column_stands(added, unit, role):
    frame = measures(len(FAMILIES), FAMILIES).assign(**added)
    study = dr.Study(frame)
    assert (study.kind.dependence.unit, study.kind.dependence.unit_count) == (unit, 200)
    assert study.prepared().roles[unit] is role
    assert not dr.Study(frame, rules_off="unit-runs").kind.dependence


@pytest.mark.parametrize("seed", range(5))
def test_sorted_measures_zeros_classes_and_copies_make_no_units(seed):
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(40), 15)
    frame = measures(600, classes, seed).assign(
        age=np.sort(rng.integers(18, 90, 600)),
        height=np.sort(rng.normal(1700, 60, 600).round()),
        spend=rng.lognormal(size=600) * (rng.random(600) < 0.3),
        breed=[f"B{x}" for x in classes],
    )
    assert not dr.Study(frame).kind.dependence
    assert roles_of(frame)["age"] is roles_of(frame)["height"] is Role.INPUT
    assert not dr.Study(measures(100, seed=seed).iloc[np.arange(300) // 3]).kind.dependence


def test_mostly_missing_columns_are_left_out_unless_they_are_the_table():
    rng = np.random.default_rng(0)
    asked = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("q")
    asked = asked.mask(rng.random(asked.shape) > 0.15)
    assert roles_of(measures(400).assign(q0=asked["q0"]))["q0"] is Role.IGNORED
    assert set(roles_of(measures(400).join(asked)).values()) == {Role.INPUT}


def test_a_date_of_birth_is_not_the_time_of_a_row():
    born = pd.date_range("1950-01-01", periods=200, freq="90D")
    assert not dr.Study(walks(200).assign(birth_date=born)).kind.dependence
    assert dr.Study(walks(200).assign(visit_date=born)).kind.dependence.time == "visit_date"


def test_a_number_with_one_row_in_each_year_is_the_unit_however_the_rows_are_stacked():
    firms = np.tile(np.random.default_rng(0).permutation(60), 5)
    frame = beside(measures(300, firms), year=np.repeat(np.arange(1983, 1988), 60), fi=firms)
    assert dr.Study(frame).kind.dependence.unit == "fi"


def test_the_named_eras_of_a_series_are_not_its_units():
    frame = walks(240).assign(year=np.arange(1780, 2020), head=[f"H{x // 5}" for x in range(240)])
    found = dr.Study(frame).kind.dependence
    assert (found.unit, found.time) == (None, "year")
