import os
from dataclasses import replace

import pytest

from dimred_core.methods.pca import PcaSettings
from dimred_core.project.autosave import Shelf, new_project_id, remove_expired
from dimred_core.project.opening import project_from
from dimred_core.project.source import Source

PROJECT = project_from(Source("pay.csv", b"a,b\n1,2\n"))


def add(shelf):
    shelf.save(project_id := new_project_id(), PROJECT)
    return project_id


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path))
    return tmp_path


def test_the_latest_choices_come_back_with_the_data():
    saved = add(Shelf("ann"))
    Shelf("ann").save(saved, replace(PROJECT, recipe=PROJECT.recipe.choose(PcaSettings, k=4)))
    back = Shelf("ann").get(saved)
    assert (back.source.content, back.recipe.choices) == (b"a,b\n1,2\n", {"pca": {"k": 4}})


def test_another_visitor_finds_nothing_even_with_the_id(state):
    saved = add(Shelf("ann"))
    folder = next(state.glob("visitors/*")).name
    add(Shelf("bo"))
    assert saved not in [one.project_id for one in Shelf("bo").recent()]
    assert not Shelf("bo").has(saved)
    assert not Shelf("bo").has(f"../{folder}/{saved}")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits.")
def test_only_the_owner_can_read_what_is_kept(state):
    add(Shelf("ann"))
    assert {path.stat().st_mode & 0o077 for path in state.rglob("*")} == {0}


def test_old_and_forgotten_projects_leave_nothing(state):
    shelf = Shelf("ann")
    old, forgotten, kept = (add(shelf) for _ in range(3))
    os.utime(next(state.rglob(old)), (0, 0))
    remove_expired()
    shelf.forget(forgotten)
    assert {path.parent.name for path in state.rglob("*.dimred")} == {kept}
