"""A confirmatory model and its invariance, as an analysis."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.confirmation import findings as words
from dimred_core.analyses.confirmation.choice import Chosen, ModelSource, choose_model
from dimred_core.analyses.confirmation.confirmation import CfaSettings, Confirmation, confirm
from dimred_core.analyses.confirmation.invariance import Invariance, check_invariance
from dimred_core.analyses.confirmation.sample import for_items
from dimred_core.analyses.confirmation.syntax import parse_model
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.methods.fitting import library_versions
from dimred_core.notes import Finding, Note, counted


class ModelTest(Analysis):
    """Does a factor model hold, and do its items mean the same in every group?"""

    title, page = "Whether the factor model holds", "Factors"
    declares = (CfaSettings, ModelSource)
    methods = ("efa",)
    is_offered = False

    @property
    def source(self) -> ModelSource:
        """A typed model is the one meant, unless the user says otherwise."""
        source = self.study.settings(ModelSource)
        usual = "typed" if self.study.settings(CfaSettings).model else "explored"
        return replace(source, model_from=source.model_from or usual)

    @property
    def is_explored(self) -> bool:
        return self.source.model_from == "explored"

    @property
    def is_asked(self) -> bool:
        """A model that the user has stated is reported. An explored one is only on request."""
        is_blank = self.source.model_from == "typed" and not self.study.settings(CfaSettings).model
        return not (self.is_explored or is_blank)

    @property
    def obstacle(self) -> str:
        table = self.study.table
        if table.sparse is not None or table.matrix == "dissimilarity":
            return "A model is tested on a dense table of rows, or a correlation matrix."
        return ""

    @property
    @once
    def chosen(self) -> Chosen:
        """The model, and the rows that may fairly test it."""
        study, source, settings = self.study, self.source, self.study.settings(CfaSettings)
        if source.model_from == "typed" and not source.held_out:
            return Chosen(settings, None, "theory")
        factors = study.factors
        names = tuple(factors.names) if self.is_explored else ()
        question = (factors.prepared, source, settings, factors.settings, names)
        return self.run(choose_model, *question, text="Modelling")

    @property
    @once
    def prepared(self) -> Prepared:
        """The model's items alone, so that a gap in another column costs no row."""
        table, settings = self.study.table, self.chosen.settings
        items = parse_model(settings.model).items
        asked = self.study.settings(Preparation)
        missing = "drop" if asked.missing in (None, "pairwise") else asked.missing
        preparation = for_items(table, asked, items)
        return prepare(table, replace(preparation, missing=missing, label=settings.group))

    @property
    @once
    def tested(self) -> Confirmation:
        settings, within = replace(self.chosen.settings, group=None), self.chosen.within
        return self.run(confirm, self.prepared, settings, within, text="Testing the model")

    @property
    @once
    def invariance(self) -> Invariance | None:
        """None unless `group` names a column."""
        if not (settings := self.chosen.settings).group:
            return None
        return self.run(check_invariance, self.prepared, settings, text="Comparing the groups")

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        return (self.invariance.column,) if self.invariance else ()

    def sections(self) -> Iterator[Section]:
        fit, validity, *across = self.findings
        paths, *means = self._charts()
        yield Section(self.name, self.title, self.page, fit, paths, (validity,), weight=50)
        if self.invariance:
            table = words.invariance_table(self.invariance).round(3).astype("str").fillna("")
            yield Section(
                "invariance",
                "Whether the items mean the same in every group",
                self.page,
                across[0],
                next(iter(means), None),
                table=table.reset_index(),
                weight=40,
            )

    def limits(self) -> Iterator[str]:
        yield "That the factor model is the right one. Other models may fit these rows as well."

    def record(self) -> Iterator[tuple[str, str]]:
        settings = self.chosen.settings.describe().replace("\n", "; ")
        yield "Confirmatory model", f"{settings}; on {counted(self.tested.rows, 'row')}"

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        tables = self.tables
        yield "parameters.csv", tables["Estimates"]
        yield "modification_indices.csv", tables["Modification indices"]
        if self.invariance:
            yield "invariance.csv", tables["Invariance"].reset_index()

    def _findings(self) -> Iterator[Finding]:
        yield words.confirmation_finding(self.tested, self.chosen.origin)
        yield words.validity_finding(self.tested)
        if self.invariance:
            yield words.invariance_finding(self.invariance)

    def _notes(self) -> Iterator[Note]:
        yield from (*self.prepared.notes, *self.chosen.notes, *self.tested.notes)
        yield from self.invariance.notes if self.invariance else ()

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from words.confirmation_tables(self.tested).items()
        if self.invariance:
            yield "Invariance", words.invariance_table(self.invariance)
            yield "Items that differ", words.breaks_table(self.invariance)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.factors import figures

        tested, across = self.tested, self.invariance
        yield lambda: figures.path_diagram(tested.loadings, tested.correlations)
        if across and across.means is not None and across.margins is not None:
            means, margins = across.means, across.margins
            yield lambda: replace(figures.means_chart(means, margins), quotes=(across.column,))

    def _summary(self) -> dict[str, Any]:
        table = self.study.table
        return {
            "method": "cfa",
            "settings": self.chosen.settings.as_dict(),
            "rows": {"read": table.observations or len(table.frame), "used": self.tested.rows},
            "versions": library_versions(),
            **self.tested.summary(),
            **(self.invariance.summary() if self.invariance else {}),
        }
