"""Exploratory factors, as an analysis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.factors import findings as words
from dimred_core.analyses.factors.paper import Paper
from dimred_core.analyses.factors.reporting import exploratory_paper
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.names import Name, names_for, renamed
from dimred_core.analyses.texts.analysis import NOT_FOR_TEXT
from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.names import Names
from dimred_core.data.prepare import Prepared
from dimred_core.methods.efa import METHOD, EfaSettings
from dimred_core.methods.factors.scales import SALIENT, own_loadings
from dimred_core.methods.factors.screening import Screening, screen
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import input_kind
from dimred_core.notes import Finding, Note, listing
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

_FEW_ITEMS = 4  # An experiment may have this many columns of codes.


@stored("factor-choices")
@dataclass(frozen=True)
class FactorChoices(Settings):
    factor_rows: str = setting(
        "related",
        label="Rows of units or series",
        help="Whether the count of factors, and a model's tests, allow for rows that are alike.",
        choices={"related": "Allow for their likeness", "independent": "Take them as independent"},
        advanced=True,
    )


class Factors(MethodAnalysis):
    """Which latent traits explain these columns?"""

    title, page = "What lies behind the columns", "Factors"
    methods = ("efa",)
    declares = (FactorChoices,)

    @property
    @once
    def prepared(self) -> Prepared:
        """With the columns by which the rows hang together, if they do."""
        prepared = super().prepared
        if input_kind(prepared) != "rows" or not self._allows_for_dependence:
            return prepared
        found = self.study.kind.dependence
        return replace(prepared, unit=found.unit, time=found.time) if found else prepared

    @property
    def _allows_for_dependence(self) -> bool:
        return self.study.settings(FactorChoices).factor_rows == "related"

    @property
    def settings(self) -> EfaSettings:
        return self.study.settings(EfaSettings)

    @property
    def obstacle(self) -> str:
        if self.study.prepared().text:
            return f"Factors {NOT_FOR_TEXT}"
        if input_kind(super().prepared) in METHOD.takes:
            return ""
        return "Factor analysis needs a dense table of rows, or a correlation matrix."

    @property
    def is_offered(self) -> bool:
        """Unless their number was set, only factors that are sound and simple are reported."""
        model_test = self.study.confirmation
        if self.settings.k is not None or (model_test.is_included and model_test.is_explored):
            return True
        return (
            self.prepared.matrix in (None, "correlation")
            and not self.study.kind.dependence
            and kind_of(self.study.kind.prepared) is InputKind.MEASUREMENTS
            and self.run(words.suits_factors, self.prepared, text="Looking for factors")
            and words.is_readable(self.result)
            and (self._is_of_items or self._adds_no_doubt)
        )

    @property
    def _is_of_items(self) -> bool:
        is_item = [column.is_item for column in self.prepared.preparer.numbers]
        return bool(self.prepared.matrix) or sum(is_item) > max(_FEW_ITEMS, len(is_item) / 2)

    @property
    def _adds_no_doubt(self) -> bool:
        """Measurements need no latent traits, so factors must fit and match the components."""
        fits = words.factors_finding(self.result).tone == "found"
        return fits and self.screening.suggested_k == self.study.components.suggested_k

    @property
    @once
    def screening(self) -> Screening:
        """Whether there are factors, and how many, before any is extracted."""
        settings = self.settings
        kind = "pearson" if self.prepared.matrix else settings.correlation
        return self.run(screen, self.prepared, kind, settings.seed, text="Screening")

    @property
    def has_none(self) -> bool:
        """Whether there is nothing to extract, and the user has not asked for it all the same."""
        return self.settings.k is None and self.screening.suggested_k == 0

    @property
    def has_result(self) -> bool:
        return not self.has_none

    @property
    @once
    def solution(self) -> FactorTables:
        return FactorTables.of(self.result, self.names)

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that the user has stated to be reverse-keyed."""
        return Names(list(self.study.own_table.by_name)).many(self.settings.reverse)

    def opposed_items(self, factor: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A factor's own items: those that it rises with, and those that it falls with."""
        own, items = own_loadings(self.solution.model.loadings)[:, factor], self.solution.items
        return tuple(items[own > 0]), tuple(items[own < 0])

    def key_with(self, factor: int, turned: bool) -> tuple[str, ...]:
        """The key that holds a factor as it now points, or turns it round."""
        rising, falling = self.opposed_items(factor)
        others = (name for name in self.key if name not in (*rising, *falling))
        return (*others, *(rising if turned else falling))

    def names_with_turned(self, names: tuple[Name, ...], factor: int) -> tuple[Name, ...]:
        """The user's names, with this factor's also tied to its other direction."""
        text = names_for(names, self.name_kind, self.signatures)[factor]
        return renamed(names, self.name_kind, -self.signatures, factor, text) if text else names

    @property
    def paper(self) -> Paper:
        """A paragraph and a table in a journal's form, with `html()` and `docx()`."""
        return exploratory_paper(self.result, self.solution, SALIENT)

    def sections(self) -> Iterator[Section]:
        from dimred_core.analyses.factors.figures import loadings_chart

        if self.has_none:
            yield from super().sections()
            return
        result, names, (finding, *rest) = self.result, self.names, self.findings
        is_sound = finding.tone == "found"
        chart = partial(loadings_chart, result, names, narrow=True)
        inputs = self.study.prepared().preparer.inputs
        others = [name for name in inputs if name not in result.preparer.inputs]
        is_wanted = self._is_of_items or self.settings.k is not None or any(names)
        yield Section(
            self.name,
            self.title,
            self.page,
            finding,
            chart,
            tuple(rest),
            sentence=words.factors_sentence(self.solution, names) if is_sound else "",
            weight=81 if is_sound and is_wanted else 65,
            question="dimensions" if is_sound else "",
            picture=chart,
            left_out=(f"The factors leave out {listing(others)}.",) if others else (),
        )

    def limits(self) -> Iterator[str]:
        if self.has_result and not self.study.confirmation.is_included:
            yield (
                "That the factors exist. They were found and described on the same rows, and their "
                "names are an interpretation. A confirmatory model on other rows is the test."
            )

    def record(self) -> Iterator[tuple[str, str]]:
        return super().record() if self.has_result else iter(())

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        return super().files() if self.has_result else iter(())

    def _summary(self) -> dict[str, Any]:
        return super()._summary() if self.has_result else {}

    def _findings(self) -> Iterator[Finding]:
        if self.has_none:
            yield words.no_factors_finding(self.screening)
            return
        yield words.factors_finding(self.result, self.names)
        if self.screening.suggested_k != 0:  # Unrelated series can have a high alpha.
            yield words.reliability_finding(self.solution)

    def _notes(self) -> Iterator[Note]:
        if self.has_none:
            yield from self.prepared.notes
            return
        yield from super()._notes()
        what = "The test of fit" if self._allows_for_dependence else "Factor analysis"
        yield from self.study.kind.not_allowed_for(what)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.has_none:
            return
        solution = self.solution
        loadings = pd.DataFrame(solution.model.loadings, solution.items, solution.names)
        yield from self._axis_tables(loadings)
        yield "Factor correlations", solution.correlations()
        yield "Reliability", solution.reliability()

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.factors import figures
        from dimred_core.analyses.factors.path_diagram import path_diagram

        if not self.has_none:
            solution = self.solution
            pattern = solution.by_item(solution.model.loadings)
            yield lambda: figures.loadings_chart(self.result, self.names)
            yield lambda: path_diagram(pattern, solution.correlations(), SALIENT)
        if self.screening.parallel:
            yield lambda: figures.parallel_chart(self.screening)
