"""Exploratory factors, as an analysis."""

from collections.abc import Iterator

import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.factors import findings as words
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.methods.efa import METHOD, EfaSettings
from dimred_core.methods.factors.screening import Screening, screen
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import input_kind
from dimred_core.notes import Finding


class Factors(MethodAnalysis):
    """Which latent traits explain these columns?"""

    title, page = "What lies behind the columns", "Factors"
    methods = ("efa",)

    @property
    def settings(self) -> EfaSettings:
        return self.study.settings(EfaSettings)

    @property
    def obstacle(self) -> str:
        if input_kind(self.prepared) in METHOD.takes:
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
            and self.run(words.suits_factors, self.prepared, text="Looking for factors")
            and words.is_readable(self.result)
        )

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
    @once
    def solution(self) -> FactorTables:
        return FactorTables.of(self.result, self.names)

    def sections(self) -> Iterator[Section]:
        from dimred_core.analyses.factors.figures import loadings_chart

        result, names, (finding, *rest) = self.result, self.names, self.findings
        is_sound = finding.tone == "found"
        yield Section(
            self.name,
            self.title,
            self.page,
            finding,
            lambda: loadings_chart(result, names, narrow=True),
            tuple(rest),
            sentence=words.factors_sentence(self.solution, names) if is_sound else "",
            weight=30,
        )

    def limits(self) -> Iterator[str]:
        if not self.study.confirmation.is_included:
            yield (
                "That the factors exist. They were found and described on the same rows, and their "
                "names are an interpretation. A confirmatory model on other rows is the test."
            )

    def _findings(self) -> Iterator[Finding]:
        if self.has_none:
            yield words.no_factors_finding(self.screening)
            return
        yield words.factors_finding(self.result, self.names)
        yield words.reliability_finding(self.solution)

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

        if not self.has_none:
            solution = self.solution
            pattern = solution.by_item(solution.model.loadings)
            yield lambda: figures.loadings_chart(self.result, self.names)
            yield lambda: figures.path_diagram(pattern, solution.correlations(), figures.SALIENT)
        if parallel := self.screening.parallel:
            yield lambda: figures.parallel_chart(parallel)
