"""What the Overview says about the open project."""

import streamlit as st

from dimred_core.analyses.audit.checks import audit
from dimred_core.analyses.audit.findings import data_finding
from dimred_core.analyses.components.figures import scree_chart
from dimred_core.analyses.components.findings import how_many_finding, picture_cautions
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.maps.figures import main_map
from dimred_core.analyses.maps.findings import map_caption
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import column_coloring, default_color
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.figures.style import Chart
from dimred_core.methods import pca
from dimred_core.methods.examination import examine
from dimred_core.methods.fitting import fit_method, input_kind
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.report.review.sections import all_sections, headline
from pages._ui import jobs, reviewing, show, state
from pages._ui.text import markdown_safe

_HEIGHT = 350


def first_look() -> None:
    """A finding and a picture that need no choice, and the way to the rest."""
    prepared = state.prepared()
    show.heading("A first look", prepared)
    lead, action = st.columns([4, 1], vertical_alignment="center")
    action.button(
        "Review everything",
        type="primary",
        width="stretch",
        on_click=reviewing.ask,
        help="Audit, dimensions, factors, a map across seeds, verdicts on groups, and prediction.",
    )
    if input_kind(prepared) in pca.METHOD.takes and prepared.matrix != "similarity":
        advice = jobs.quick(advise, prepared, text="Counting components")
        with lead:
            show.finding(how_many_finding(advice))
        left, right = st.columns(2, gap="medium")
        with left:
            show.chart(scree_chart(advice).at_height(_HEIGHT), "first-scree")
        with right:
            result = jobs.quick(fit_method, prepared, "pca", pca.PcaSettings(), text="Fitting")
            show.chart(_picture(prepared, result), "first-picture")
        for caution in picture_cautions(advice):
            show.finding(caution, lead=False)
    else:
        method = "mds" if prepared.matrix else "svd"
        result = jobs.run(
            fit_method, prepared, method, find_method(method).settings(), text="Fitting"
        )
        if finding := jobs.run(examine, prepared, result, text="Checking the fit").finding:
            with lead:
                show.finding(finding)
        show.chart(_picture(prepared, result), "first-picture")
    checked = data_finding(jobs.run(audit, prepared, text="Checking the table"))
    show.finding(checked, lead=False)
    show.notes(result.notes)
    show.next_step("Data", "see how the table was read and prepared")


def of_the_review() -> None:
    show.heading("What did we find?", state.prepared())
    reviewed = reviewing.run()
    sections = [section for section in all_sections(reviewed) if section.finding.text]
    sections.sort(key=lambda section: section.key != "data")
    if verdict := headline(reviewed):
        show.finding(verdict)
    for section in sections:
        words, way = st.columns([11, 2], vertical_alignment="center")
        with words:
            show.finding(section.finding, lead=False)
        with way:
            show.link(section.page, section.page)
    show.notes(reviewed.found.skipped)
    if sections and sections[0].key == "data":
        show.next_step("Data", "mend the data, since every other finding rests on it")
    elif reviewed.found.profiles:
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


def _picture(prepared: Prepared, result: Result) -> Chart:
    coloring = None if prepared.matrix else column_coloring(prepared, default_color(prepared))
    if names := point_names(prepared):
        return perceptual_map(
            prepared, result, names, coloring, width=700 if prepared.matrix else 460
        )
    return main_map(prepared, result, map_caption(result.method), coloring).at_height(_HEIGHT)
