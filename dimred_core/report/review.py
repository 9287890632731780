"""The outcomes of several analyses, taken together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Outcome, Section
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.notes import Finding, Note
from dimred_core.plain import in_words

MOST_SENTENCES = 5
_FOR_FINDING_NOTHING = 30  # taken off a section's weight, so that what was found comes first
_NO_STRUCTURE = Finding(
    "no-structure",
    "There is no structure here that the tests could show: the columns share no pattern beyond "
    "chance, and the rows form no group that holds.",
    tone="nothing",
)


class Checks(Outcome):
    """One method's result, with the other analyses that go with it."""

    title = "What was found"

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        super().__init__()
        self.analyses = tuple(analyses)

    def files(self) -> dict[str, pd.DataFrame]:
        """By name. Where two analyses have the same file, it is the first one's."""
        return dict(file for one in reversed(self.analyses) for file in one.files())

    def _findings(self) -> Iterator[Finding]:
        # A verdict on groups is weightier than the scores of their picture.
        order = list(self.analyses[0].study.declared())
        for analysis in sorted(self.analyses, key=lambda one: order.index(one.name)):
            yield from analysis.findings

    def _notes(self) -> Iterator[Note]:
        return (note for analysis in self.analyses for note in analysis.notes)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        return (table for analysis in self.analyses for table in analysis.tables.items())

    def _summary(self) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for analysis in self.analyses:
            keys |= {key: x for key, x in analysis.result_keys().items() if key not in keys}
        return keys | in_words(self.findings, self.notes)


class Review(Checks):
    """Every analysis that suits the table, and the few sentences that sum them up."""

    def __init__(self, done: Mapping[Analysis, Sequence[Section]], skipped: Sequence[Note]) -> None:
        super().__init__(list(done))
        self.skipped = tuple(skipped)
        found = [(one, section) for one, sections in done.items() for section in sections]
        self.sections = sorted(found, key=lambda pair: -_standing(pair[1]))  # the weightiest first

    @property
    def headline(self) -> Finding | None:
        """The one verdict that stands above the sections: that both tests found nothing."""
        if self.analyses[0].study.kind.unused_categories:  # The structure may lie in those.
            return None
        verdicts = [one.finds_structure for one in self.analyses]
        return _NO_STRUCTURE if verdicts.count(False) > 1 and True not in verdicts else None

    def sentences(self, sections: Sequence[Section]) -> list[Finding]:
        """One from each of the weightiest of these sections, in their order."""
        opening = [self.headline] if self.headline else []
        # Under the headline, the verdicts behind it would say the same again.
        repeats = [x.findings[0] for x in self.analyses if opening and x.finds_structure is False]
        asked = [x for x in sections if x.cards and x.finding.code != "only-segments"]
        said = [x for x in sections if x.weight and (x in asked or x.finding not in repeats)]
        answers: dict[str, Section] = {}
        for one in sorted(said, key=lambda one: -_standing(one)):
            answers.setdefault(one.question or one.key, one)
        weightiest = list(answers.values())[: MOST_SENTENCES - len(opening)]
        return opening + [
            replace(one.finding, text=statement(one), detail="")
            for one in said
            if one in weightiest
        ]

    def by_method(self) -> dict[str, Checks]:
        """Each fitted method's result, with the analyses that rest on that method."""
        leads: dict[str, Analysis] = {}
        for one in self.analyses:
            if isinstance(one, MethodAnalysis) and one.has_result:
                leads.setdefault(one.method, one)
        return {
            method: Checks(
                [lead, *(x for x in self.analyses if x is not lead and x.methods[:1] == (method,))]
            )
            for method, lead in leads.items()
        }

    def _findings(self) -> Iterator[Finding]:
        yield from self.sentences([section for _, section in self.sections])

    def _notes(self) -> Iterator[Note]:
        """Those that are not about the table itself say which analysis they come from."""
        common = self.analyses[0].study.prepared().notes
        yield from common
        for analysis in self.analyses:
            yield from own_notes(analysis, common)
        yield from self.skipped

    def _charts(self) -> Iterator[Drawing]:
        return (section.chart for _, section in self.sections if section.chart)

    def _summary(self) -> dict[str, Any]:
        study = self.analyses[0].study
        others = (one for one in self.analyses if not isinstance(one, MethodAnalysis))
        return {
            **in_words(self.findings, self.notes),
            "rows": {"read": len(study.own_table.frame), "used": len(study.prepared().rows)},
            "results": {method: checks.summary() for method, checks in self.by_method().items()},
            "prediction": None,
            **{key: x for one in others for key, x in one.result_keys().items()},
        }


def own_notes(analysis: Analysis, common: Sequence[Note]) -> Iterator[Note]:
    notes = (note for note in analysis.notes if note not in common)
    return (replace(note, text=f"{analysis.name.capitalize()}: {note.text}") for note in notes)


def statement(section: Section) -> str:
    """Its finding as one sentence that stands alone."""
    return section.sentence or section.finding.text


def _standing(section: Section) -> int:
    return section.weight - _FOR_FINDING_NOTHING * (section.finding.tone == "nothing")
