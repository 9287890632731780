from dataclasses import replace

import pytest

from dimred_core.analyses.prediction.settings import PredictionChoices
from dimred_core.data.dependence import RowSettings
from dimred_core.data.preparation import Preparation
from dimred_core.project.autosave import Shelf
from dimred_core.project.desk import Desk
from dimred_core.project.opening import project_from
from dimred_core.project.source import Source
from tests.support import customers

FILE = Source("customers.csv", customers().to_csv(index=False).encode())


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path))
    return Desk.for_new(Shelf("ann"), project_from(FILE))


def choose(desk, cls, **values):
    desk.change(lambda now: replace(now, recipe=now.recipe.choose(cls, **values)))


def test_a_new_target_is_no_amount_and_no_folds_column_and_the_old_one_is_no_input(desk):
    choose(desk, Preparation, target="use1")
    choose(desk, PredictionChoices, target_kind="number", plus_columns=["Shop", "plan"])
    choose(desk, RowSettings, group_column="shop")
    choose(desk, Preparation, scaling="robust")
    assert desk.project.recipe[PredictionChoices].target_kind == "number"

    choose(desk, Preparation, target="shop")
    recipe = desk.project.recipe
    assert recipe[PredictionChoices].changed() == {"plus_columns": ("plan",)}
    assert recipe[RowSettings].group_column is None
    assert (desk.project.roles["use1"], desk.project.roles["shop"]) == ("label", "target")
    desk.undo()
    assert desk.project.roles["use1"] == "target"
    choose(desk, Preparation, target=None)
    assert desk.project.roles["use1"] == "input"


def test_new_rows_outlast_the_desk_and_go_when_the_data_is_forgotten(desk, tmp_path):
    desk.take_new_rows(Source("june.csv", b"use1\n1\n"))
    shelf, key = desk.shelf, desk.project_id
    assert Desk(shelf, key, shelf.get(key)).new_rows.content == b"use1\n1\n"
    desk.forget()
    assert desk.new_rows is None and not list(tmp_path.rglob("*.dimred"))


def test_a_weight_that_becomes_the_target_weights_nothing(desk):
    choose(desk, Preparation, weight="use2")
    choose(desk, Preparation, target="use2")
    assert desk.project.recipe[Preparation].weight is None
