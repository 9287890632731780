"""A confirmatory model and its invariance, as an analysis."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.confirmation import findings as words
from dimred_core.analyses.confirmation import invariance_findings as group_words
from dimred_core.analyses.confirmation import lavaan
from dimred_core.analyses.confirmation.choice import ChosenModel, ModelSource, choose_model
from dimred_core.analyses.confirmation.confirmation import Confirmation, confirm
from dimred_core.analyses.confirmation.design import for_design
from dimred_core.analyses.confirmation.invariance import Invariance, check_invariance
from dimred_core.analyses.confirmation.paper import confirmatory_paper
from dimred_core.analyses.confirmation.recommendation import EstimatorAdvice, recommend
from dimred_core.analyses.confirmation.sample import for_items, grouping_columns
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.syntax import parse_model
from dimred_core.analyses.factors.paper import Paper
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.methods.fitting import library_versions
from dimred_core.notes import Finding, Note, counted, info

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart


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
        table = self.study.own_table
        if table.sparse is not None or table.matrix == "dissimilarity":
            return "A model is tested on a dense table of rows, or a correlation matrix."
        return ""

    @property
    def settings(self) -> CfaSettings:
        settings = self.study.settings(CfaSettings)
        settings = replace(settings, keep_gaps=settings.keep_gaps or self.is_pairwise)
        return for_design(settings, self.study.factors.prepared)

    @property
    def estimators(self) -> dict[str, str]:
        """The titles of those that suit how the rows were gathered."""
        titles, prepared = (
            CfaSettings.parameters()["estimator"].choices,
            self.study.factors.prepared,
        )
        usable = {for_design(CfaSettings(estimator=x), prepared).estimator for x in titles or ()}
        return {name: title for name, title in (titles or {}).items() if name in usable}

    @property
    def is_pairwise(self) -> bool:
        """Whether the table's preparation already asks for what WLSMV does with gaps."""
        asked = self.study.settings(Preparation).missing
        return asked == "pairwise" and self.study.settings(CfaSettings).estimator == "wlsmv"

    @property
    @once
    def chosen(self) -> ChosenModel:
        """The model, and the rows that may fairly test it."""
        source, factors = self.source, self.study.factors
        if source.model_from == "typed" and not source.held_out:
            return ChosenModel(self.settings, None, "theory")
        names = tuple(factors.names) if self.is_explored else ()
        question = (factors.prepared, source, self.settings, factors.settings, names)
        return self.run(choose_model, *question, text="Modelling")

    @property
    @once
    def items(self) -> tuple[str, ...]:
        return parse_model(self.chosen.settings.model).items

    @property
    @once
    def prepared(self) -> Prepared:
        """The model's items alone, so that a gap in another column costs no row."""
        table, settings = self.study.own_table, self.chosen.settings
        preparation = for_items(
            table, self.study.settings(Preparation), self.items, settings.keep_gaps
        )
        prepared = prepare(table, replace(preparation, label=settings.group))
        rows = self.study.factors.prepared
        return (
            replace(prepared, unit=rows.unit, time=rows.time)
            if rows.unit or rows.time
            else prepared
        )

    @property
    def possible_groups(self) -> list[str]:
        every_input = replace(self.study.settings(Preparation), factor_items="all")
        return grouping_columns(self.study.prepared("efa", every_input), self.items)

    @property
    @once
    def recommendation(self) -> EstimatorAdvice | None:
        """A sounder estimator than the chosen one, if the items or their gaps call for one."""
        if self.study.own_table.matrix:
            return None
        within = None if self.chosen.settings.group else self.chosen.within  # Groups use all rows.
        question = (self.prepared, self.items, within)
        found = self.run(recommend, *question, text="Looking at the items", is_light=True)
        return None if found.is_followed(self.chosen.settings) else found

    @property
    @once
    def tested(self) -> Confirmation:
        settings, key = (
            replace(self.chosen.settings, group=None),
            self.study.factors.settings.reverse,
        )
        question = (self.prepared, settings, self.chosen.within, key)
        return self.run(confirm, *question, text="Testing the model")

    @property
    @once
    def invariance(self) -> Invariance | None:
        """None unless `group` names a column."""
        if not (settings := self.chosen.settings).group:
            return None
        question = (self.prepared, settings, self.study.factors.settings.reverse)
        return self.run(check_invariance, *question, text="Comparing the groups")

    @property
    def paper(self) -> Paper:
        """Paragraphs and tables in a journal's form, with `html()` and `docx()`."""
        return confirmatory_paper(self.tested, self.invariance, self.chosen.origin)

    @property
    def lavaan_script(self) -> str:
        """R lines that give the same numbers from `lavaan_data`."""
        return lavaan.script(self.tested, self.invariance)

    @property
    def lavaan_data(self) -> dict[str, pd.DataFrame]:
        """The tables that the script reads, by their files' names. They hold single rows."""
        return lavaan.data_files(self.tested, self.invariance)

    def path_diagram(self) -> "Chart":
        from dimred_core.analyses.factors.path_diagram import path_diagram

        tested, general = self.tested, self.tested.general
        beside = general.name if general and general.is_bifactor else None
        higher = tested.higher_loadings
        return path_diagram(tested.loadings, tested.correlations, higher=higher, general=beside)

    def means_chart(self) -> "Chart":
        from dimred_core.analyses.factors.figures import means_chart

        across = self.invariance
        assert across and across.means is not None and across.margins is not None
        leading = {factor: across.label(item) for factor, item in across.leading_items.items()}
        chart = means_chart(across.means, across.margins, leading)
        return replace(chart, quotes=(across.column,))

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        return (self.invariance.column,) if self.invariance else ()

    def sections(self) -> Iterator[Section]:
        fit = words.confirmation_finding(self.tested, self.chosen.origin)
        quality = tuple(words.quality_findings(self.tested))
        yield Section(
            self.name,
            self.title,
            self.page,
            fit,
            self.path_diagram,
            quality,
            weight=95,
            picture=self.path_diagram,
        )
        if across := self.invariance:
            table = group_words.invariance_table(across).round(3).astype("str").fillna("")
            yield Section(
                "invariance",
                "Whether the items mean the same in every group",
                self.page,
                group_words.invariance_finding(across),
                self.means_chart if across.means_comparable else None,
                table=table.reset_index(),
                weight=94,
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
        yield from words.quality_findings(self.tested)
        if self.invariance:
            yield group_words.invariance_finding(self.invariance)

    @property
    def preparation_notes(self) -> tuple[Note, ...]:
        """The model has a note of its own on the gaps that were left to it."""
        is_left = self.prepared.preparation.missing == "pairwise"
        return tuple(x for x in self.prepared.notes if not (is_left and x.code == "missing-cells"))

    def _notes(self) -> Iterator[Note]:
        if not (self.prepared.unit or self.prepared.time):
            yield from self.study.kind.not_allowed_for("The confirmatory model")
        yield from self.preparation_notes
        yield from (*self.chosen.notes, *self.tested.notes)
        if better := self.recommendation:
            yield info(better.finding.code, f"{better.finding} Ask for it with {better.flags}.")
        yield from self.invariance.notes if self.invariance else ()

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from words.confirmation_tables(self.tested).items()
        if self.invariance:
            yield "Invariance", group_words.invariance_table(self.invariance)
            yield "Items that differ", group_words.breaks_table(self.invariance)

    def _charts(self) -> Iterator[Drawing]:
        yield self.path_diagram
        if self.invariance and self.invariance.means_comparable:
            yield self.means_chart

    def _summary(self) -> dict[str, Any]:
        table, settings = self.study.own_table, self.chosen.settings
        return {
            "method": "cfa",
            "settings": settings.as_dict()
            | {"missing": settings.missing, "reverse": self.tested.reverse},
            "rows": {"read": table.observations or len(table.frame), "used": self.tested.rows},
            "versions": library_versions(),
            **self.tested.summary(),
            **(self.invariance.summary() if self.invariance else {}),
        }
