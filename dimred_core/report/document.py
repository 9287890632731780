"""The report: one HTML file that opens offline and prints."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from importlib.resources import files
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined

from dimred_core.analyses.base import Section, row_count
from dimred_core.data.labelling import original_rows
from dimred_core.figures.style import THEME_SCRIPT, Chart
from dimred_core.notes import Finding, Note, info
from dimred_core.project.project import Pin, WriteUp
from dimred_core.report import record
from dimred_core.report.discretion import Discretion
from dimred_core.report.limits import limits_of_the_data
from dimred_core.report.review import Review, own_notes

MOST_RAW_ROWS, _MOST_RAW_COLUMNS = 1_000, 60


@dataclass(frozen=True)
class _Drawn:
    section: Section
    chart: Chart | None
    figure: dict[str, Any] | None  # what the reader gets of the chart


class Report:
    """A review as the analyst has arranged it, with only what may be handed over."""

    def __init__(self, review: Review, write_up: WriteUp) -> None:
        self.review, self.write_up = review, write_up
        self.study = review.analyses[0].study
        self.prepared = self.study.prepared()
        self.discretion = Discretion(self.prepared, write_up.identifiers, write_up.raw_rows)
        self.analyses = [x for x in review.analyses if self.discretion.allows(x.quoted_columns)]

    @property
    def all_sections(self) -> list[Section]:
        """With the pinned charts, in the analyst's order, and dropped ones too."""
        sections = [
            replace(section, finding=section.quoting)
            if section.quoting and self.write_up.raw_rows
            else section
            for analysis, section in self.review.sections
            if analysis in self.analyses
        ]
        place = {key: at for at, key in enumerate(self.write_up.order)}
        sections += map(_pinned, self.write_up.pins)
        return sorted(sections, key=lambda section: place.get(section.key, len(place)))

    @property
    def sections(self) -> list[Section]:
        return [one for one in self.all_sections if one.key not in self.write_up.dropped]

    @property
    def sentences(self) -> list[Finding]:
        return self.review.sentences(self.sections)

    @property
    def limits(self) -> list[str]:
        own = (limit for analysis in self.analyses for limit in analysis.limits())
        return [*limits_of_the_data(self.study), *own]

    def html(self) -> str:
        study, write_up, sections = self.study, self.write_up, self.sections
        drawn = list(map(self._drawn, sections))
        loader = PackageLoader(__package__, ".")
        environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
        return environment.get_template("report.html").render(
            title=write_up.title or f"What is real in {study.own_table.name}",
            subtitle=row_count(self.prepared),
            today=date.today(),
            notes=write_up.notes,
            sentences=[finding.text for finding in self.review.sentences(sections)],
            drawn=drawn,
            figures=[one.figure for one in drawn if one.figure],
            limits=self.limits,
            record=record.record(study, self.analyses, self.discretion),
            columns=record.column_definitions(self.prepared),
            column_count=len(study.own_table.columns),
            decisions=list(dict.fromkeys(self._decisions())),
            rows=self._raw_rows() if write_up.raw_rows else None,
            row_count=len(self.prepared.rows),
            theme_script=THEME_SCRIPT,
            plotly_script=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        )

    def _drawn(self, section: Section) -> _Drawn:
        if section.chart is None:
            return _Drawn(section, None, None)
        chart = section.chart()
        return _Drawn(section, chart, self.discretion.figure(chart.figure.to_json(), chart.quotes))

    def _decisions(self) -> Iterator[Note]:
        common = self.prepared.notes
        yield from self.discretion.table_notes(common)
        for analysis in self.review.analyses:
            if analysis in self.analyses:
                yield from own_notes(analysis, common)
            else:
                text = f"“{analysis.title}” is left out, since it would print identifiers."
                yield info("analysis-withheld", text)
        for note in self.review.skipped:  # The reason may quote a cell.
            yield replace(note, text=f"“{note.subject}” could not be worked out for this table.")

    def _raw_rows(self) -> pd.DataFrame:
        rows = original_rows(self.prepared, slice(MOST_RAW_ROWS))
        # The table's own columns come after `row`, and one of that name has been renamed.
        allowed = [True, *(self.discretion.allows([name]) for name in self.study.own_table.by_name)]
        return rows.loc[:, allowed].iloc[:, :_MOST_RAW_COLUMNS].astype("str").fillna("")


def _pinned(pin: Pin) -> Section:
    finding = Finding("pinned", "", f"Pinned by the analyst, with {pin.made_with}.", "nothing")
    return Section(pin.key, pin.title, "Report", finding, partial(_pinned_chart, pin), weight=0)


def _pinned_chart(pin: Pin) -> Chart:
    figure = go.Figure(json.loads(pin.figure), _validate=False)
    return Chart(pin.title, pin.caption, figure, pin.quotes)
