"""Pages, run without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from dimred_core.analyses.base import run_here
from dimred_core.project.source import Source
from tests.support import ROOT, customers, shoppers
from tests.text.support import tickets


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """The app on a table, with slow work done in place."""
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setattr("pages._ui.jobs.runner", lambda: run_here)

    def open_page(frame, page, view=None):
        source = Source("table.csv", frame.to_csv(index=False).encode())
        app = AppTest.from_function(_page, args=(source, page, view or {}), default_timeout=120)
        return app.run()

    return open_page


def _page(source, page, view):
    import runpy

    from dimred_core.project.opening import project_from
    from pages._ui import state

    state.begin_run()
    if not state.is_open():
        state.try_to_open(project_from(source))
        state.desk().take_new_rows(source)
        state.look_at(view)
    runpy.run_path(page) if isinstance(page, str) else page()


def _mistype_a_rule(app):
    box = next(one for one in app.multiselect if one.label == "Rules turned off")
    box.options.append("nonsense")  # as typing it does
    return box.set_value(["nonsense"]).run()


def test_an_unknown_rule_for_new_rows_is_refused_and_not_kept(opened):
    def page():
        from pages._predict import new_rows

        new_rows.draw()

    app = _mistype_a_rule(opened(shoppers(), page, {"predict.model": "pca"}))
    assert not app.exception and "no rule called" in app.session_state["complaint"]
    assert "predict.reading" not in app.session_state["held"][0].view
    saved = {"predict.model": "pca", "predict.reading": {"rules_off": ["nonsense"]}}
    assert not opened(shoppers(), page, saved).exception


def test_an_unknown_rule_for_an_unread_file_is_refused(opened):
    def page():
        import streamlit as st

        from pages._overview import opening
        from pages._ui import state

        st.session_state.setdefault("unread", ("table.csv", state.project(), "It is odd."))
        opening.unread_file()

    app = _mistype_a_rule(opened(shoppers(), page))
    assert not app.exception and "no rule called" in app.error[0].value


def test_the_factors_page_says_why_it_cannot_take_texts(opened, monkeypatch):
    monkeypatch.setattr("pages._ui.show.link", lambda *_: None)
    app = opened(tickets(), str(ROOT / "pages" / "3_Factors.py"))
    assert not app.exception and app.info[0].value.startswith("Factors")


def test_a_column_can_share_its_name_with_the_groups(opened):
    def page():
        import streamlit as st

        from pages._map.pictures import Found
        from pages._ui import controls, state

        color = controls.color_by("map", state.study().prepared(), [Found.GROUP])
        st.text("groups" if color is Found.GROUP else color)

    frame = shoppers().rename(columns={"kind": "Groups found"})
    app = opened(frame, page, {"map.color": "Groups found"})
    assert app.text[0].value == "groups"
    assert app.selectbox[0].set_value("Groups found (column)").run().text[0].value == "Groups found"


def test_the_overview_offers_the_other_way_to_take_the_table(opened):
    def page():
        from pages._overview.findings import _taken_as
        from pages._ui import state

        _taken_as(state.study().kind)

    app = opened(customers(), page)
    assert app.button[0].label == "Treat rows as independent"
    app.button[0].click().run()
    assert not app.exception and not app.session_state["study"].kind.dependence
