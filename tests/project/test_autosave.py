import os
from dataclasses import replace

import pytest

from dimred_core.project.autosave import Shelf, remove_expired
from dimred_core.project.opening import project_from_upload

PROJECT = project_from_upload("pay.csv", b"a,b\n1,2\n")


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path))
    return tmp_path


def test_the_latest_choices_come_back_with_the_data():
    saved = Shelf("ann").add(PROJECT)
    Shelf("ann").update(saved, replace(PROJECT, recipe=PROJECT.recipe.choose("pca", k=4)))
    back = Shelf("ann").get(saved)
    assert (back.source.content, back.recipe.choices) == (b"a,b\n1,2\n", {"pca": {"k": 4}})


def test_another_visitor_finds_nothing_even_with_the_id(state):
    saved = Shelf("ann").add(PROJECT)
    folder = next(state.glob("visitors/*")).name
    Shelf("bo").add(PROJECT)
    assert saved not in Shelf("bo").recent()
    assert not Shelf("bo").has(saved)
    assert not Shelf("bo").has(f"../{folder}/{saved}")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits.")
def test_only_the_owner_can_read_what_is_kept(state):
    Shelf("ann").add(PROJECT)
    assert {path.stat().st_mode & 0o077 for path in state.rglob("*")} == {0}


def test_old_and_forgotten_projects_leave_nothing(state):
    shelf = Shelf("ann")
    old, forgotten, kept = (shelf.add(PROJECT) for _ in range(3))
    os.utime(next(state.rglob(old)), (0, 0))
    remove_expired()
    shelf.forget(forgotten)
    shelf.update(forgotten, PROJECT)
    assert {path.parent.name for path in state.rglob("*.dimred")} == {kept}
