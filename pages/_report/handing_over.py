"""What goes out beside the report: tables, the lines that reproduce it, and the project."""

from pathlib import PurePath

import streamlit as st

from dimred_core.data.labelling import original_rows
from dimred_core.methods.registry import find_method
from dimred_core.project.archive import project_bytes
from dimred_core.report.document import Report
from dimred_core.report.exports import names_its_lines, workbook_bytes
from dimred_core.report.saving import led_by, with_view_of
from pages._ui import controls, selection, show, state


def tables(report: Report) -> None:
    sheets = report.review.tables
    if (selected := selection.current(report.prepared)) is not None:
        sheets["Selection"] = original_rows(report.prepared, selected)
    show.file("Download all as one Excel workbook", lambda: workbook_bytes(sheets), "dimred.xlsx")
    with st.grid(min_column_width=210, gap="xsmall"):
        for title, frame in sheets.items():
            name = title.lower().replace(" ", "-")
            show.download(frame, name, f"{title} (CSV)", index=names_its_lines(frame))
    show.caption("Unlike the report, these hold identifiers and original cells.")


def reproduce(report: Report) -> None:
    show.caption("The whole review, with every choice that has been made here.")
    show.reproduction(report.study)
    for method, checks in report.review.by_method().items():
        with st.expander(f"Only {find_method(method).title}"):
            show.reproduction(checks.analyses[0])


def save(report: Report) -> None:
    with_data = controls.pick(
        "saving",
        "with_data",
        "What to save",
        [True, False],
        widget=st.radio,
        format_func={True: "Everything, with the data", False: "Without the data"}.get,
        captions=[
            "The original file, settings, names, notes, results and fitted models.",
            "Nothing of any single row. Components and factors can still place new rows, but maps "
            "cannot.",
        ],
    )
    first = controls.pick(
        "saving",
        "first",
        "Model that dimred apply uses unless told otherwise",
        list(report.review.by_method()) or ["pca"],
        format_func=lambda name: find_method(name).title,
        width=360,
    )
    project = report.study.project(report.review, "all" if with_data else "none", report.write_up)
    project = with_view_of(led_by(project, first), state.project())
    name = f"{PurePath(project.data_name).stem}.dimred"
    show.file("Download the project", lambda: project_bytes(project), name)
