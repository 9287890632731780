"""The report: one HTML file that opens offline and prints."""

import json
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from dimred_core.data.labelling import original_rows
from dimred_core.data.table import Role
from dimred_core.figures.style import THEME_SCRIPT, Chart, without_row_details
from dimred_core.report.findings.record import row_count
from dimred_core.report.review import record
from dimred_core.report.review.limits import limits
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.sections import Section, kept_sections, summary_sentences

MOST_RAW_ROWS, _MOST_RAW_COLUMNS = 1_000, 60


@dataclass(frozen=True)
class _Drawn:
    section: Section
    chart: Chart | None


def report_html(reviewed: Reviewed) -> str:
    write_up, sections = reviewed.project.write_up, kept_sections(reviewed)
    drawn = [_Drawn(section, section.chart() if section.chart else None) for section in sections]
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        title=write_up.title or f"What is real in {reviewed.table.name}",
        subtitle=row_count(reviewed.prepared),
        today=date.today(),
        notes=write_up.notes,
        sentences=summary_sentences(reviewed, sections),
        drawn=drawn,
        figures=[_figure(one.chart, write_up.identifiers) for one in drawn if one.chart],
        limits=limits(reviewed),
        record=record.record(reviewed),
        columns=record.column_definitions(reviewed),
        column_count=len(reviewed.table.columns),
        decisions=record.decisions(reviewed),
        rows=_raw_rows(reviewed) if write_up.raw_rows else None,
        row_count=len(reviewed.prepared.rows),
        theme_script=THEME_SCRIPT,
        plotly_script=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )


def _figure(chart: Chart, with_identifiers: bool) -> dict[str, Any]:
    figure = chart.figure.to_json()
    return json.loads(figure if with_identifiers else without_row_details(figure))


def _raw_rows(reviewed: Reviewed) -> pd.DataFrame:
    rows = original_rows(reviewed.prepared, slice(MOST_RAW_ROWS))
    if not reviewed.project.write_up.identifiers:
        rows = rows.drop(columns=reviewed.prepared.named(Role.IDENTIFIER), errors="ignore")
    return rows.iloc[:, :_MOST_RAW_COLUMNS].astype("str").fillna("")
