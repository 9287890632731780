"""What the Overview says about the open project."""

from functools import partial

import streamlit as st

from dimred_core.analyses.components.figures import scree_chart
from dimred_core.analyses.components.findings import how_many_finding, picture_cautions
from dimred_core.analyses.correspondence.analysis import Correspondence
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.kind.analysis import TableKind
from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.figures import main_map
from dimred_core.analyses.maps.findings import map_caption
from dimred_core.figures.coloring import default_coloring
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.figures.style import Chart
from dimred_core.study import Study
from pages._components import correspondence
from pages._ui import show, state
from pages._ui.text import markdown_safe

REVIEW_ASKED = "review.asked"
_HEIGHT, _TOPIC_MAP = 350, (900, 460)
_ABOUT_THE_SHAPE = ("looks-long", "looks-transposed", "vectors-cut")


def first_look(study: Study) -> None:
    """A finding and a picture that need no choice, and the way to the rest."""
    show.heading("A first look", study.prepared())
    _taken_as(study.kind)
    lead, action = st.columns([4, 1], vertical_alignment="center")
    action.button(
        "Review everything",
        type="primary",
        width="stretch",
        on_click=state.look,
        args=(REVIEW_ASKED, True),
        help="Audit, dimensions, factors, a map across seeds, verdicts on groups, and prediction.",
    )
    first = study.first_look
    if study.prepared().text and not study.groups.obstacle:
        with lead:
            show.finding(study.groups.findings[0])
        show.chart(study.map.labeled_chart(*_TOPIC_MAP), "first-picture")
    elif isinstance(first, Map):
        if finding := first.examination.finding:
            with lead:
                show.finding(finding)
        show.chart(_picture(first), "first-picture")
    elif isinstance(first, Correspondence):
        with lead:
            show.finding(first.headline)
        correspondence.first_pictures(first)
    else:
        advice = study.components.advice
        with lead:
            show.finding(how_many_finding(advice))
        left, right = st.columns(2, gap="medium")
        with left:
            show.chart(scree_chart(advice).at_height(_HEIGHT), "first-scree")
        with right:
            show.chart(_picture(first), "first-picture")
        for caution in picture_cautions(advice):
            show.finding(caution, lead=False)
    show.finding(study.audit.findings[0], lead=False)
    said = (*_ABOUT_THE_SHAPE, "weighted")
    show.notes(note for note in first.result.notes if note.code not in said)
    show.next_step("Data", "see how the table was read and prepared")


def of_the_review(study: Study) -> None:
    show.heading("What did we find?", study.prepared())
    _taken_as(study.kind)
    review = study.review
    sections = [one for analysis, one in review.sections if analysis.name != "kind"]
    sections.sort(key=lambda one: one.key != "data")
    if review.headline:
        show.finding(review.headline)
    for section in sections:
        words, way = st.columns([11, 2], vertical_alignment="center")
        with words:
            show.finding(section.finding, lead=False)
        with way:
            show.link(section.page, section.page)
    show.notes(review.skipped)
    keys = [section.key for section in sections]
    if "data" in keys:
        show.next_step("Data", "mend the data, since every other finding rests on it")
    elif "profiles" in keys:
        show.next_step("Groups", "name the groups that hold")
    else:
        show.next_step("Report", "hand over the report")


def as_saved() -> None:
    project = state.project()
    show.heading(project.write_up.title or "What was found?")
    st.info(
        markdown_safe(
            f"This project was saved without its data. Add {project.data_name} in the sidebar to "
            "carry on, with the same settings, names and notes."
        ),
        icon=":material/info:",
    )
    for finding in project.findings:
        show.finding(finding, lead=False)
    if project.write_up.notes:
        st.text(project.write_up.notes)
    if project.models:
        show.next_step("Predict", "place new rows with the saved models")


def _taken_as(kind: TableKind) -> None:
    """What the table was taken to be, with the click that changes it."""
    actions = kind.actions
    for finding in kind.findings:
        if finding.code not in actions:
            if finding.code == "cells":  # Its detail has the steps from counts to components.
                show.finding(finding, lead=False)
            else:
                show.caption(finding.text)
            continue
        action = actions[finding.code]
        words, way = st.columns([4, 1], vertical_alignment="center")
        with words:
            show.finding(finding, lead=False)
        change = partial(state.choose, action.settings, **action.changes)
        way.button(action.label, width="stretch", on_click=change)
    show.notes(note for note in kind.prepared.notes if note.code in _ABOUT_THE_SHAPE)


def _picture(analysis: MethodAnalysis) -> Chart:
    prepared, result = analysis.prepared, analysis.result
    coloring = default_coloring(prepared)
    if names := point_names(prepared):
        width = 700 if prepared.matrix else 460
        return perceptual_map(prepared, result, names, coloring, width=width)
    return main_map(prepared, result, map_caption(result.method), coloring).at_height(_HEIGHT)
