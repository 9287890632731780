"""What goes out beside the report: tables, the lines that reproduce it, and the project."""

from pathlib import PurePath

import streamlit as st

from dimred_core.methods.registry import find_method
from dimred_core.project.archive import project_bytes
from dimred_core.report.exports import workbook_bytes
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.tables import export_tables
from dimred_core.report.saving import fitted_models, with_models, without_data
from pages._ui import controls, jobs, selection, show, state


def tables(reviewed: Reviewed) -> None:
    sheets = export_tables(reviewed, selection.current(reviewed.prepared))
    show.file("Download all as one Excel workbook", lambda: workbook_bytes(sheets), "dimred.xlsx")
    with st.grid(min_column_width=210, gap="xsmall"):
        for name, frame in sheets.items():
            show.download(frame, name.lower().replace(" ", "-"), f"{name} (CSV)")
    show.caption("Unlike the report, these hold identifiers and original cells.")


def reproduce(reviewed: Reviewed) -> None:
    for result in reviewed.found.results:
        st.subheader(find_method(result.method).title, anchor=False)
        show.reproduction(result, reviewed.found.seeds if result is reviewed.found.map else 1)


def save(reviewed: Reviewed) -> None:
    fitted = jobs.run(fitted_models, reviewed.table, reviewed.found, text="Gathering the models")
    methods = [one.result.method for one in fitted] or ["pca"]
    with_data = controls.pick(
        "saving",
        "with_data",
        "What to save",
        [True, False],
        widget=st.radio,
        format_func={True: "Everything, with the data", False: "Without the data"}.get,
        captions=[
            "The original file, settings, names, notes, results and fitted models.",
            "No original rows. Components and factors can still place new rows, but maps cannot.",
        ],
    )
    first = controls.pick(
        "saving",
        "first",
        "Model that dimred apply uses unless told otherwise",
        methods,
        format_func=lambda name: find_method(name).title,
        width=360,
    )
    project = with_models(state.project(), fitted, first)
    project = project if with_data else without_data(project)
    name = f"{PurePath(project.data_name).stem}.dimred"
    show.file("Download the project", lambda: project_bytes(project), name)
