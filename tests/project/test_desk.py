import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.pca import PcaSettings
from dimred_core.project.autosave import Shelf
from dimred_core.project.desk import Desk
from dimred_core.project.opening import is_its_data, on_other_data, on_sheet, project_from
from dimred_core.project.source import Source, source_at
from tests.support import ROOT

PAY = Source("pay.csv", b"a,b\n1.5,2\n2.5,1\n0.5,7\n")


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path / "state"))
    return Shelf("ann")


def choosing(cls, **values):
    return lambda project: replace(project, recipe=project.recipe.choose(cls, **values))


def test_two_tabs_share_one_project_and_both_changes_are_saved(shelf):
    one = Desk.for_new(shelf, project_from(PAY))
    other = Desk.find(Shelf("ann"), one.project_id)
    one.change(choosing(Preparation, where="a > 1"))
    other.change(choosing(PcaSettings, k=1))
    saved = shelf.get(one.project_id).recipe
    assert (saved[Preparation].where, saved[PcaSettings].k) == ("a > 1", 1)
    assert Desk.find(Shelf("bo"), one.project_id) is None


class Unsaved:
    owner = ""

    def save(self, project_id, project):
        pass


@given(st.lists(st.sampled_from(["undo", "redo", 3, 4, 5])))
def test_undo_and_redo_walk_through_the_choices_that_were_made(steps):
    desk, made, at = Desk.for_new(Unsaved(), project_from(PAY)), [2], 0
    for step in steps:
        if step == "undo":
            at = max(at - 1, 0)
            desk.undo()
        elif step == "redo":
            at = min(at + 1, len(made) - 1)
            desk.redo()
        else:
            made, at = (made, at) if step == made[at] else ([*made[: at + 1], step], at + 1)
            desk.change(choosing(PcaSettings, k=step))
        assert desk.project.recipe[PcaSettings].k == made[at]
        assert (desk.can_undo, desk.can_redo) == (at > 0, at < len(made) - 1)


def test_a_change_of_view_is_not_undone_and_a_refused_reading_is_not_made(shelf):
    desk = Desk.for_new(shelf, project_from(PAY))
    desk.change(choosing(PcaSettings, k=1))
    desk.change(lambda project: replace(project, view={"map.color": "a"}))
    with pytest.raises(DimredError):
        desk.change(choosing(Reading, encoding="no such thing"))
    desk.undo()
    assert (desk.project.recipe.choices, desk.project.view) == ({}, {"map.color": "a"})


def test_each_sheet_keeps_its_own_choices(shelf):
    workbook = source_at(str(ROOT / "tests" / "inputs" / "workbook_notes_first.xlsx"))
    desk = Desk.for_new(shelf, project_from(workbook))
    table = desk.held[1]
    other = next(name for name in table.sheets if name != table.sheet)
    desk.change(choosing(Preparation, scaling="robust"))
    away = on_sheet(desk.project, table.sheet, other)
    assert (away.recipe[Preparation].scaling, away.recipe[Reading].sheet) == ("auto", other)
    assert on_sheet(away, other, table.sheet).recipe == desk.project.recipe


def test_a_project_that_expires_under_an_open_tab_is_saved_again_whole(shelf, tmp_path):
    desk = Desk.for_new(shelf, project_from(PAY))
    shutil.rmtree(tmp_path / "state")
    desk.change(choosing(PcaSettings, k=1))
    back = shelf.get(desk.project_id)
    assert (back.source.content, back.recipe[PcaSettings].k) == (PAY.content, 1)


def test_a_state_folder_that_cannot_be_made_is_named_and_work_goes_on(shelf, tmp_path):
    (tmp_path / "state").touch()
    desk = Desk.for_new(shelf, project_from(PAY))
    desk.change(choosing(PcaSettings, k=1))
    assert "state" in desk.trouble and desk.project.recipe[PcaSettings].k == 1
    assert shelf.recent() == []
    (tmp_path / "state").unlink()
    desk.change(choosing(PcaSettings, k=2))
    assert not desk.trouble


def test_forgetting_takes_every_copy_of_the_file_and_no_tab_brings_it_back(shelf):
    sources = (PAY, replace(PAY, name="pay (1).csv"), Source("pay.csv", PAY.content + b"4,4\n"))
    first, copy, other = (Desk.for_new(shelf, project_from(source)) for source in sources)
    first.forget()
    copy.change(choosing(PcaSettings, k=1))
    assert copy.is_forgotten and copy.project.source is None
    assert [one.project_id for one in shelf.recent()] == [other.project_id]


def test_every_project_is_listed_and_those_of_one_file_can_be_told_apart(shelf):
    desks = [Desk.for_new(shelf, project_from(PAY)) for _ in range(6)]
    desks[2].change(choosing(Preparation, scaling="none", where="a > 1"))
    assert len(shelf.recent()) == 6
    assert "2 settings" in shelf.recent()[0].description


def test_other_data_gets_the_recipe_without_the_edits_to_single_rows(shelf):
    desk = Desk.for_new(shelf, project_from(PAY))
    desk.change(choosing(Preparation, scaling="robust", blank_cells="0:a", drop_rows="1"))
    other = Source("pay.csv", PAY.content.replace(b"7", b"8"))
    assert is_its_data(desk.project, Source("renamed.csv", PAY.content.replace(b",", b";")))
    assert not is_its_data(desk.project, other)
    assert on_other_data(desk.project, other).recipe[Preparation] == Preparation(scaling="robust")
