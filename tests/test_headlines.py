"""What a review says unasked, on tables of the kinds that public ones showed it to get wrong."""

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr


def headline(frame, **options):
    return {finding.code: finding.text for finding in dr.Study(frame, **options).review.findings}


def cloud(rows=300, columns=6, shared=1.0):
    rng = np.random.default_rng(0)
    cells = shared * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    return pd.DataFrame(cells).add_prefix("m")


def test_classes_that_run_into_each_other_have_no_wrong_labels_unless_you_ask():
    frame = cloud(shared=2)
    noisy = frame.mean(axis=1) + np.random.default_rng(1).normal(0, 0.8, len(frame))
    frame["choice"] = np.where(noisy > 0, "tuna", "cod")
    assert "suspect-labels" in headline(frame, label="choice")
    assert {"suspect-labels", "classes"} & headline(frame).keys() == {"classes"}


def test_classes_that_differ_only_in_discrete_columns_are_not_called_mixed():
    frame, kind = cloud(90), np.arange(90) % 3
    frame = frame.assign(kind=np.array(list("ABC"))[kind], is_a=kind == 0, is_b=kind == 1)
    assert {one.standing for one in dr.Study(frame).labels.classes} == {"blends"}


def test_weakly_related_columns_do_not_come_down_to_a_dimension():
    assert "come down to" not in headline(cloud(2000, 10, shared=0.35))["components"]
    assert "come down to 1" in headline(cloud(shared=2))["components"]


def test_measurements_get_one_count_of_dimensions():
    assert not any(code.startswith("factors") for code in headline(cloud(shared=2)))


def test_only_rows_that_are_equal_in_every_column_are_offered_for_dropping():
    frame = cloud().assign(plan="basic")
    frame = pd.concat([frame, frame[:5], frame[5:12].assign(plan="plus")], ignore_index=True)
    study = dr.Study(frame.assign(id=np.arange(len(frame))))
    (issue,) = (x for x in study.audit.issues if x.finding.code == "repeated-rows")
    assert issue.finding.text.startswith("5 rows")
    assert len(study.replace(**issue.changes).prepared().rows) == 307
    assert len(study.replace(drop_repeats=True).prepared().rows) == 300


def test_a_level_with_its_dummies_makes_no_groups():
    rng = np.random.default_rng(0)
    level = rng.choice([1, 2, 3, 4], 900, p=[0.7, 0.08, 0.1, 0.12])
    frame = cloud(900, 4).assign(level=level, years=9 + 2 * level + rng.integers(0, 2, 900))
    frame = frame.join(pd.get_dummies(level, prefix="level", dtype=int))
    assert not dr.Study(frame).groups.judged.supported


def test_a_price_is_the_sum_of_its_change_and_its_last_but_not_of_its_return():
    rng = np.random.default_rng(0)
    last = np.linspace(50, 160, 400)
    change = last * rng.normal(0, 0.015, 400)
    frame = pd.DataFrame({"price": (last + change).round(2), "last": last.round(2)})
    assert dr.Study(frame.assign(change=change.round(2))).audit.checked.sums
    assert not dr.Study(frame.assign(percent=100 * change / last)).audit.checked.sums


def test_no_structure_is_not_claimed_of_a_table_whose_categories_were_left_out():
    noise = cloud(shared=0, columns=3)
    assert "no-structure" in headline(noise)
    mixed = noise.assign(**{f"c{at}": np.tile(list("ABC"), 100) for at in range(4)})
    assert "no-structure" not in headline(mixed)


def firms(direction, seed):
    """Eight firms. Two large ones draw a pattern in which the figures rise together."""
    rng = np.random.default_rng(seed)
    sizes = np.array([30, -30, 0, 0, 0, 0, 0, 0])[:, None, None] + rng.normal(0, 5, (8, 1, 4))
    moves = rng.normal(size=(8, 20, 1)) * direction + 0.3 * rng.normal(size=(8, 20, 4))
    frame = pd.DataFrame((sizes + moves).reshape(-1, 4), columns=list("abcd"))
    return dr.Study(frame.assign(firm=np.repeat(list("ABCDEFGH"), 20))).components


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_of_few_units_is_shown_by_their_own_moves_or_left_undecided(seed):
    advice = firms([1, 1, 1, 1], seed).advice
    assert (advice.suggested_k, advice.basis) == (1, "within")
    for other_moves in ([0, 0, 0, 0], [1, -1, 1, -1]):
        components = firms(other_moves, seed)
        assert components.findings[0].code == "components-undecided"
        assert components.finds_structure is None


def test_one_huge_row_of_few_makes_no_copy():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(24, 3)), columns=list("abc"))
    frame.loc[0, ["a", "b"]] = 5_000
    assert not dr.Study(frame).audit.checked.copies


@pytest.mark.parametrize("seed", range(3))
def test_the_eras_of_a_few_trends_are_no_groups(seed):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(500, 16))
    cells[:, :3] = np.linspace(0, 12, 500)[:, None] + 6 * (np.arange(500) > 250)[:, None]
    cells[:, :3] += 0.1 * rng.normal(size=(500, 3))
    frame = pd.DataFrame(cells).add_prefix("x").assign(day=pd.date_range("2020", periods=500))
    assert not dr.Study(frame, time_column="day").groups.judged.supported_count


def test_a_total_with_a_constant_is_not_called_a_sum():
    frame = pd.DataFrame(np.random.default_rng(0).integers(5, 20, (200, 3)), columns=list("abc"))
    forms = [dr.Study(frame.assign(d=frame.a + frame.b + x)).audit.checked.sums for x in (0, 6)]
    assert [found[0].form for found in forms] == ["sum", "combination"]


def test_a_rare_flag_is_no_combination_of_others():
    flags = np.random.default_rng(0).random((200, 3)) < 0.3
    frame = pd.DataFrame(flags * 1, columns=list("abc"))
    frame["d"] = frame["a"] + frame["b"] * (frame.index > 0)
    frame["rare"] = frame["a"] + frame["b"] - frame["d"]
    frame.loc[0, ["a", "b", "d", "rare"]] = 0, 1, 0, 1
    assert not dr.Study(frame).audit.checked.sums


def test_factors_of_ratings_judge_repeats_on_whole_rows():
    rng = np.random.default_rng(0)
    answers = (rng.normal(3, 1, (400, 1)) + rng.normal(0, 0.6, (400, 5))).round().clip(1, 5)
    frame = pd.DataFrame(answers).add_prefix("q").assign(income=rng.lognormal(10, 1, 400))
    prepared = dr.Study(pd.concat([frame, frame.head(7)]), drop_repeats=True).prepared("efa")
    assert (len(prepared.rows), "income" in prepared.columns) == (400, False)


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_that_wild_cells_hide_is_not_called_nothing(seed):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(150, 1)) + rng.normal(size=(150, 4))
    cells[np.arange(4), np.arange(4)] = 500
    hidden = dr.Study(cells).components
    assert (hidden.suggested_k, hidden.advice.basis, hidden.finds_structure) == (0, "ranks", None)
    assert dr.Study(rng.permuted(cells, axis=0)).components.finds_structure is False
