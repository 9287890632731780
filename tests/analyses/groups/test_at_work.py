"""Groups put to work: edits, names, new rows and the user's own classes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.analyses.groups.edits import Edit
from dimred_core.analyses.groups.profile_findings import profile_finding
from dimred_core.analyses.names import Name, without_anchors
from dimred_core.errors import DimredError
from dimred_core.project.recipe import Recipe
from tests.support import shoppers


def tiers(rows=450, seed=0):
    """Three groups on a line, of falling size."""
    rng = np.random.default_rng(seed)
    level = rng.permutation(np.repeat([0, 1, 2], np.array([17, 15, 13]) * rows // 45))
    frame = pd.DataFrame(50 + 20 * level[:, None] + 4 * rng.normal(size=(rows, 4))).add_prefix("m")
    return frame.assign(tier=np.array(["low", "mid", "high"])[level])


@pytest.fixture(scope="module")
def study():
    return dr.Study(tiers(), seeds=2, label="tier")


def by_tier(study, column="group_name"):
    membership = study.groups.membership
    return membership[column].groupby(tiers()["tier"]).agg(lambda cells: cells.mode()[0]).to_dict()


def test_a_merge_joins_exactly_those_rows_and_is_judged(study):
    merged = study.groups.merge(1, 2).groups
    assert [(one.size, one.verdict) for one in merged.judged.groups] == [
        (320, "holds"),
        (130, "holds"),
    ]


def test_a_split_leaves_the_others_alone_and_earns_no_claim(study):
    split = study.groups.split(1).groups.judged
    assert [(one.size, one.verdict) for one in split.supported] == [(150, "holds"), (130, "holds")]
    assert sum(one.size for one in split.having("slice", "fragile")) == 170


def test_a_gathered_group_has_exactly_its_rows_and_an_honest_verdict(study):
    frame = tiers()
    rows = np.flatnonzero((frame["tier"] == "low") & (frame["m0"] > 50))
    membership = study.groups.gather(rows).groups.membership
    assert np.flatnonzero(membership["group"] == membership["group"][rows[0]]).tolist() == list(
        rows
    )
    assert membership["verdict"][rows[0]] == "slice"
    at_random = study.groups.gather(range(60)).groups.membership
    assert at_random["verdict"][0] == "fragile"
    whole = study.replace(groups=2).groups.gather(np.flatnonzero(frame["tier"] == "mid"))
    assert [one.verdict for one in whole.groups.judged.groups] == ["holds"] * 3


def test_a_group_can_be_gathered_where_none_was_found():
    values = np.random.default_rng(0).normal(size=(300, 20))
    groups = dr.Study(values).groups
    assert not groups.judged.groups
    gathered = groups.gather(np.argsort(values[:, 0])[:100]).groups.judged
    assert sorted(one.size for one in gathered.groups) == [100, 200]
    assert not gathered.supported


def test_edits_follow_their_rows_or_say_that_they_cannot(study):
    merged = study.groups.merge(2, 3)
    assert len(set(by_tier(merged.replace(where="m1 > 50"), "group").values())) == 2
    gone = merged.replace(where='tier != "high"').groups
    assert "group-edit-skipped" in [note.code for note in gone.notes]
    assert len(gone.judged.groups) == 2
    assert merged.groups.merge(1, 2).groups.findings[0].code == "edited-away"


def test_bad_edits_are_refused(study):
    for act in (lambda g: g.split(9), lambda g: g.merge(1, 1), lambda g: g.gather([1, 2])):
        with pytest.raises(DimredError):
            act(study.groups)
    for text in ("split", "merge 1", "gather x", "join 1 + 2", "split -1"):
        with pytest.raises(DimredError, match="An edit to the groups is like"):
            study.replace(group_edits=[text]).groups.summary()


@given(st.sets(st.integers(0, 60), min_size=1))
def test_an_edit_names_the_same_rows_as_text(rows):
    (mask,) = Edit.parse(str(Edit.of("gather", rows))).masks(np.arange(70))
    assert set(np.flatnonzero(mask)) == rows


@pytest.mark.parametrize("keeps_rows", [True, False])
def test_a_name_follows_its_rows(study, keeps_rows):
    named = study.named("groups", {1: "Budget", 2: "Mainstream", 3: "Premium"})
    if not keeps_rows:
        named = named.replace(Recipe(named.recipe.choices, without_anchors(named.recipe.names)))
    assert by_tier(named.replace(where='tier != "low"')) == {"mid": "Mainstream", "high": "Premium"}
    assert named.replace(exclude="m0").groups.names == ["Budget", "Mainstream", "Premium"]


def test_a_row_in_no_group_shifts_no_name_on_other_data(study):
    other = tiers(seed=1)
    other.loc[0, ["m0", "m1"]] = [130, 10]
    groups = dr.Study(other, study.named("groups", {1: "Budget", 3: "Premium"}).recipe).groups
    assert groups.judged.labels[0] == -1
    assert groups.names == ["Budget", "", "Premium"]


def test_a_name_passes_to_no_other_rows(study):
    named = study.named("groups", {1: "Budget"})
    assert named.replace(where='tier != "low"').groups.names == ["", ""]
    assert "Budget" not in named.groups.split(1).groups.names


def test_new_rows_get_their_group_from_a_saved_project(study, tmp_path):
    named = study.named("groups", {1: "Budget", 2: "Mainstream"}).groups.split(3)
    new = tiers(90, seed=1)
    new.loc[0, ["m0", "m1"]] = [900, -900]
    for holding in ("all", "none"):
        named.save(tmp_path / "tiers.dimred", holding)
        project = dr.open(tmp_path / "tiers.dimred")
        placed = project.place(new)
        assert pd.isna(placed["group"][0])
        for tier, name in (("low", "Budget"), ("mid", "Mainstream")):
            assert ((placed["group_name"] == name) == (new["tier"] == tier))[1:].all()
        assert placed["group"].nunique() == 4
    assert project.place(tiers())["group"].equals(named.groups.membership["group"])


def test_new_rows_with_gaps_are_filled_as_the_old_ones_were():
    frame = tiers()
    frame.loc[::7, "m2"] = np.nan
    study = dr.Study(frame, seeds=2, missing="knn")
    assert study.place(frame)["group"].equals(study.groups.membership["group"])
    assert study.groups.labeler.keeps_rows
    assert not study.replace(missing="median").groups.labeler.keeps_rows


def test_names_from_version_0_1_find_their_groups(study):
    """Those have no rows, and are standardised by the rows that were analysed."""

    def old_names(frame):
        numbers = frame.drop(columns="tier")
        shifts = (numbers.groupby(frame["tier"]).mean() - numbers.mean()) / numbers.std()
        return tuple(Name("groups", tier, line.to_dict()) for tier, line in shifts.iterrows())

    frame, filtered = tiers(), study.replace(where='tier != "low"')
    for opened, rows in (
        (study, frame),
        (filtered, frame),
        (filtered, frame.query('tier != "low"')),
    ):
        names = by_tier(opened.replace(Recipe(opened.recipe.choices, old_names(rows))))
        assert list(names.values()) == list(names)


def test_long_headers_and_codes_give_short_names():
    second = np.arange(200) % 2
    question = "How far do you agree with the following statements? [I trust it]"
    values = np.random.default_rng(0).normal(size=200) + 9 * second
    titles = dr.Study(pd.DataFrame({question: values, "wave": 1 + second}), groups=2).groups.titles
    traits = {trait for title in titles.values() for trait in title.lower().split(", ")}
    assert traits == {"high i trust it", "low i trust it", "wave 1", "wave 2"}


def test_groups_are_described_in_the_tables_own_words():
    rng = np.random.default_rng(0)
    loyal = np.arange(400) < 150
    frame = pd.DataFrame(
        {
            "tenure": np.where(loyal, 60, 12) + 4 * rng.normal(size=400),
            "contract": np.where(loyal ^ (rng.random(400) < 0.08), "two-year", "monthly"),
            "noise": rng.normal(size=400),
        }
    )
    groups = dr.Study(frame, categorical="contract", groups=2).groups
    assert set(groups.titles[2].lower().split(", ")) == {"long tenure", "two-year contract"}
    members, typical = groups.judged.labels == 2, groups.judged.portraits.typical
    assert "noise" not in typical
    assert typical.loc[2, "tenure"] == frame["tenure"][members].median()
    shares = frame["contract"][members].value_counts(normalize=True)
    (column,) = typical.filter(like="contract")
    assert typical.loc[2, column] == pytest.approx(shares[column.partition("=")[2]])
    words = str(profile_finding(groups.profile(members)))
    assert "median" in words
    assert "=" not in words


def test_the_users_classes_are_judged():
    frame = tiers()
    coin = np.random.default_rng(1).random(len(frame)) < 0.5
    kind = frame["tier"].mask((frame["tier"] == "low") & coin, "cheap")
    kind = kind.mask((frame["tier"] == "mid") & (frame["m0"] > 70), "upper")
    labels = dr.Study(frame.assign(tier=kind), label="tier", seeds=2).labels
    assert {one.name: (one.standing, one.group) for one in labels.classes} == {
        "high": ("apart", 3),
        "low": ("mixed", 1),
        "cheap": ("mixed", 1),
        "mid": ("blends", 2),
        "upper": ("blends", 2),
    }
    assert labels.findings[1].detail.count("merges") == 2
    assert dr.Study(frame, label="tier", seeds=2).labels.findings[1].code == "classes-apart"


def test_a_factors_name_survives_losing_an_item_but_not_its_items():
    rng = np.random.default_rng(0)
    items = np.repeat(rng.normal(size=(400, 3)), 6, axis=1) + rng.normal(size=(400, 18))
    study = dr.Study(pd.DataFrame(items).add_prefix("q"), k=3)
    own = int(study.factors.signatures.loc["q0"].abs().to_numpy().argmax())
    named = study.named("factors", {own + 1: "Trust"})
    fewer = named.replace(exclude="q1").factors
    assert fewer.names[fewer.signatures.loc["q0"].abs().to_numpy().argmax()] == "Trust"
    assert "Trust" not in named.replace(exclude=[f"q{at}" for at in range(6)]).factors.names


def test_a_label_of_each_patient_counts_once_a_patient():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(20), 100)
    centers = rng.normal(size=(20, 5)) + 10 * (np.arange(20) % 2)[:, None]
    frame = pd.DataFrame(centers[patient] + rng.normal(size=(2000, 5))).add_prefix("m")
    frame["patient"] = [f"P{number}" for number in patient]
    frame["ward"] = np.where(patient < 9, "east", "west")  # 5 and 4 of each group's 10 patients
    frame["illness"] = np.where(patient % 2, "acute", "chronic")
    options = {"group_column": "patient", "groups": 2, "map_method": "pca"}
    found = {x.column: x.beyond_chance for x in dr.Study(frame, **options).groups.associations()}
    assert (found["ward"], found["illness"]) == (False, True)


def test_a_group_too_small_to_describe_is_not_named_from_its_rows():
    groups = dr.Study("sample:wine", groups=40, map_method="pca").groups
    tiny = [one.number for one in groups.judged.groups if one.size < 8]
    assert tiny and [groups.titles[x] for x in tiny] == [f"Group {x}" for x in tiny]


def test_a_class_that_was_not_judged_is_counted():
    frame = shoppers().head(500).drop(columns=["region", "left", "spend"])
    frame.loc[:2, "kind"] = "rare"
    finding = dr.Study(frame, label="kind", map_method="pca", groups=2).labels.classes_finding
    assert finding.text == "Both judged classes of kind stand apart."
    assert "Not judged: 1 smaller class, with 3 rows." in finding.detail


@pytest.fixture
def early_first_look(monkeypatch):
    monkeypatch.setattr("dimred_core.analyses.maps.analysis.FIRST_LOOK_ABOVE", 400)
    monkeypatch.setattr("dimred_core.analyses.maps.analysis.FIRST_LOOK_ROWS", 350)


def test_classes_count_the_rows_that_a_first_look_leaves_out(early_first_look):
    labels = dr.Study(shoppers(), label="kind", map_method="pca", groups=3).labels
    assert {one.name: one.size for one in labels.classes} == {"a": 300, "b": 200, "c": 100}


def test_a_map_of_all_that_a_filter_left_is_not_called_a_sample(early_first_look):
    study = dr.Study(shoppers(), map_method="pca")
    assert any("random 350 rows" in limit for limit in study.map.limits())
    assert not list(study.replace(where="kind != 'a'").map.limits())


def test_a_share_of_a_total_that_leaves_rows_out_is_not_called_a_share_of_all():
    frame = shoppers()
    frame.loc[503:, "spend"] = np.nan
    study = dr.Study(frame, amount="spend", exclude="spend", groups=3, map_method="pca")
    assert study.totals.sums.withheld == 3
    assert "of the spend shown" in study.totals.findings[0].text
    cards = next(study.groups.sections()).cards
    assert cards.overall[-1].note == "without 3 rows"
