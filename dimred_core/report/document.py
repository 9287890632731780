"""What is handed over: a review as the analyst has arranged it. The page and the deck show this."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.base import Drawing, Section, row_count
from dimred_core.data.labelling import original_rows
from dimred_core.data.text.columns import readable_column
from dimred_core.figures.style import Chart
from dimred_core.notes import Finding, Note, info
from dimred_core.project.project import Pin, WriteUp
from dimred_core.report import record
from dimred_core.report.discretion import Discretion, Shown
from dimred_core.report.left_out import SAID_HERE, left_out_of_the_table
from dimred_core.report.limits import limits_of_the_data
from dimred_core.report.long_names import LongNames
from dimred_core.report.pins import provenance
from dimred_core.report.review import Review, own_notes

MOST_RAW_ROWS, _MOST_RAW_COLUMNS = 1_000, 60
_WITHHELD = "This chart is left out, since it would print identifiers."


class Report:
    """A review as the analyst has arranged it, with only what may be handed over."""

    def __init__(self, review: Review, write_up: WriteUp) -> None:
        self.review, self.write_up = review, write_up
        self.study = review.analyses[0].study
        self.prepared = self.study.prepared()
        self.discretion = Discretion(self.prepared, write_up.identifiers, write_up.raw_rows)
        self.analyses = [x for x in review.analyses if self.discretion.allows(x.quoted_columns)]
        self.long_names = LongNames(self.study.own_table.by_name)

    def html(self) -> str:
        from dimred_core.report.html import report_html

        return report_html(self)

    def slides(self) -> bytes:
        from dimred_core.report.slides.deck import deck_bytes

        return deck_bytes(self)

    @property
    def title(self) -> str:
        return self.write_up.title or f"What is real in {self.study.own_table.name}"

    @property
    def subtitle(self) -> str:
        return row_count(self.prepared)

    @property
    def all_sections(self) -> list[Section]:
        """With the pinned charts, in the analyst's order, and dropped ones too."""
        sections = [
            self._quoting(section) if self.write_up.raw_rows else section
            for analysis, section in self.review.sections
            if analysis in self.analyses
        ]
        place = {key: at for at, key in enumerate(self.write_up.order)}
        sections.sort(key=lambda section: section.is_caveat)
        sections += map(self._pinned, self.write_up.pins)
        sections.sort(key=lambda section: place.get(section.key, len(place)))
        return self.long_names.in_words(sections)

    @property
    def sections(self) -> list[Section]:
        return [one for one in self.all_sections if one.key not in self.write_up.dropped]

    @property
    def sentences(self) -> list[Finding]:
        """The answer. What is amiss with the table is under `left_out`."""
        return self.review.sentences([one for one in self.sections if not one.is_caveat])

    @property
    def leading(self) -> Section | None:
        """The section whose picture comes first."""
        answers = [one for one in self.sections if one.weight and not one.is_caveat]
        charted = (replace(one, picture=one.chart) for one in answers if one.chart)
        return next((one for one in answers if one.picture), next(charted, None))

    @property
    def front(self) -> list[Section]:
        """The leading section, and any other whose cards say more than how large each part is."""
        if (leading := self.leading) is None:
            return []
        told = (one for one in self.sections if one.cards and len(one.cards.overall) > 1)
        return [leading, *(one for one in told if one.key != leading.key)]

    @property
    def left_out(self) -> list[str]:
        """What the reader must know before relying on the answer."""
        sections = self.sections
        caveats = (x for one in sections if one.is_caveat for x in (one.finding, *one.supporting))
        lines = [one.text for one in caveats if one.code not in SAID_HERE]
        lines += left_out_of_the_table(self.study, self.discretion)
        lines += (line for one in sections for line in one.left_out)
        lines += (note.text for note in self._not_shown())
        return self.long_names.in_words(lines) or ["Nothing was left out."]

    @property
    def limits(self) -> list[str]:
        own = (limit for analysis in self.analyses for limit in analysis.limits())
        return self.long_names.in_words([*limits_of_the_data(self.study), *own])

    @property
    def record(self) -> dict[str, str]:
        return record.record(self.study, self.analyses, self.discretion)

    @property
    def decisions(self) -> list[Note]:
        common = self.prepared.notes
        notes = [*self.discretion.table_notes(common)]
        notes += (note for analysis in self.analyses for note in own_notes(analysis, common))
        return list(dict.fromkeys([*notes, *self._not_shown()]))

    @property
    def raw_rows(self) -> pd.DataFrame | None:
        if not self.write_up.raw_rows:
            return None
        rows = original_rows(self.prepared, slice(MOST_RAW_ROWS))
        # The table's own columns come after `row`, and one of that name has been renamed.
        allowed = [True, *(self.discretion.allows([name]) for name in self.study.own_table.by_name)]
        return rows.loc[:, allowed].iloc[:, :_MOST_RAW_COLUMNS].astype("str").fillna("")

    def shown(self, drawing: Drawing, section: Section) -> Shown:
        """The only way by which a chart gets into a report or a deck."""
        chart, discretion = drawing(), self.discretion
        for pin in self.write_up.pins:
            discretion = discretion.of_pin(pin) if pin.key == section.key else discretion
        figure = discretion.figure(chart.figure.to_json(), chart.quotes)
        title, caption = self.long_names.in_words((chart.title, chart.caption))
        if figure is None:
            return Shown(title, _WITHHELD, None)
        return Shown(
            title, caption, figure | {"layout": self.long_names.in_layout(figure["layout"])}
        )

    def _not_shown(self) -> Iterator[Note]:
        for analysis in self.review.analyses:
            if analysis not in self.analyses:
                text = f"“{analysis.title}” is left out, since it would print identifiers."
                yield info("analysis-withheld", text)
        for note in self.review.skipped:  # The reason may quote a cell.
            yield replace(note, text=f"“{note.subject}” could not be worked out for this table.")

    def _quoting(self, section: Section) -> Section:
        section = replace(section, finding=section.quoting or section.finding)
        may_quote = self.discretion.allows(filter(None, [readable_column(self.prepared)]))
        if section.quoting_table is None or not may_quote:
            return section
        return replace(section, table=section.quoting_table)

    def _pinned(self, pin: Pin) -> Section:
        finding = Finding("pinned", "", provenance(pin, self.discretion), "nothing")
        return Section(pin.key, pin.title, "Report", finding, partial(_pinned_chart, pin), weight=0)


def _pinned_chart(pin: Pin) -> Chart:
    figure = go.Figure(json.loads(pin.figure), _validate=False)
    return Chart(pin.title, pin.caption, figure, pin.quotes)
