"""Components, as an analysis."""

from collections.abc import Iterator
from typing import Any, cast

import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.cells.genes import gene_findings, gene_loadings
from dimred_core.analyses.components import findings as words
from dimred_core.analyses.components import tables
from dimred_core.analyses.components.across import AcrossGroups, across_groups
from dimred_core.analyses.components.bootstrap import LoadingIntervals, loading_intervals
from dimred_core.analyses.components.how_many import Advice, HowMany, advise, how_many
from dimred_core.analyses.components.meaning import Meaning, meaning_of
from dimred_core.analyses.components.reconstruction import Reconstruction, reconstruction
from dimred_core.analyses.fitted import MethodAnalysis, is_small
from dimred_core.analyses.texts.analysis import NOT_FOR_TEXT
from dimred_core.data.dependence import Dependence
from dimred_core.data.labelling import labelled
from dimred_core.data.names import Names
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.pca import METHOD, PcaModel
from dimred_core.notes import Finding, counted, percent

_MOST_DESCRIBED = 5
_PICTURE_AXES = 2
_MOST_TOLD = 3  # components on a report's first page


class Components(MethodAnalysis):
    """How many dimensions are there, and what does each mean?"""

    title, page = "How many dimensions there are", "Components"
    methods = ("pca",)

    @property
    def obstacle(self) -> str:
        if self.prepared.text:
            return f"Components {NOT_FOR_TEXT}"
        if (kind := input_kind(self.prepared)) in METHOD.takes:
            return ""
        return (
            f"Components need a table of rows or a correlation matrix, and this is a {kind} matrix."
        )

    @property
    def is_offered(self) -> bool:
        return not self.study.correspondence.is_usual

    @property
    @once
    def advice(self) -> Advice:
        return self.run(advise, *self._rows, text="Counting components", is_light=self._is_small)

    @property
    def suggested_k(self) -> int:
        """The advised number of components, which may be 0."""
        return self.advice.suggested_k

    @property
    def usual_k(self) -> int:
        """How many are kept unless the user says: those advised, or enough for a picture."""
        if self.obstacle:
            return _PICTURE_AXES
        return min(max(self.suggested_k, _PICTURE_AXES), len(self.advice.shares))

    @property
    def model(self) -> PcaModel:
        return cast(PcaModel, self.result.model)

    @property
    @once
    def meaning(self) -> Meaning:
        return meaning_of(self.model, self.result.columns, self.names)

    @property
    @once
    def genes(self) -> pd.DataFrame | None:
        """Of single cells: each gene's correlation with each kept component."""
        if self.prepared.table.expression is None:
            return None
        return gene_loadings(self.prepared, self.result.points, self.meaning.names)

    @property
    @once
    def meanings(self) -> list[Finding]:
        """What each of the first advised components follows."""
        if (genes := self.genes) is not None:
            return gene_findings(genes, self.meaning.shares)[
                : min(self.suggested_k, _MOST_DESCRIBED)
            ]
        described = 0 if self.advice.basis == "given" else min(self.suggested_k, _MOST_DESCRIBED)
        return words.meaning_findings(self.meaning, self.advice)[:described]

    @property
    @once
    def criteria(self) -> HowMany:
        """Every criterion for the number of components."""
        text = "Weighing the criteria"
        return self.run(how_many, *self._rows, text=text, is_light=self._is_small)

    @property
    @once
    def intervals(self) -> LoadingIntervals | None:
        """How far the loadings move under resampling. None without enough independent rows."""
        if (
            self.prepared.matrix
            or self.study.kind.dependence
            or len(self.prepared.rows) <= self.model.k + 2
        ):
            return None
        return self.run(loading_intervals, self.prepared, self.model, text="Resampling the rows")

    @property
    @once
    def lost(self) -> Reconstruction:
        """What the kept components throw away."""
        text = "Rebuilding the rows"
        return self.run(
            reconstruction, self.prepared, self.model, text=text, is_light=self._is_small
        )

    def across(self, column: str) -> AcrossGroups:
        """Whether the same components appear within each group or period of a column."""
        column = Names(self.study.own_table.by_name).one(column)
        return self.run(across_groups, self.prepared, self.model, column, text="Comparing groups")

    def row_details(self) -> pd.DataFrame:
        """Each row's scores, contributions and cos²."""
        added = tables.row_table(self.prepared, self.model, self.meaning.names)
        return labelled(self.prepared, added)

    @property
    def finds_structure(self) -> bool | None:
        is_untested = self.advice.columns == 1 or self.advice.basis == "given"
        return None if is_untested or self.advice.is_undecided else self.suggested_k > 0

    def sections(self) -> Iterator[Section]:
        from dimred_core.analyses.components.figures import top_columns_chart

        first, *rest = self.findings
        told = min(self.suggested_k, _MOST_TOLD)
        has_meaning = self.suggested_k and self.advice.basis != "given"
        yield Section(
            self.name,
            self.title,
            self.page,
            first,
            next(self._charts()),
            tuple(rest) if self.suggested_k else (),
            sentence=words.summary_sentence(self.advice, self.meaning),
            weight=80,
            question="dimensions",
            picture=(lambda: top_columns_chart(self.meaning, most=told)) if has_meaning else None,
        )

    def limits(self) -> Iterator[str]:
        k = self.suggested_k
        yield (
            f"Curved patterns, or anything in the {percent(1 - self.advice.held_by(k))} of the "
            f"variance that lies outside {counted(k, 'component')}. Variance is not importance."
            if k
            else "That no relation exists. Components see only straight-line patterns that columns "
            "share, and a column can matter to an outcome all on its own."
        )

    def record(self) -> Iterator[tuple[str, str]]:
        yield from super().record()
        yield "Dimensions kept", f"{self.suggested_k} advised; {self.model.k} computed for charts"

    @property
    def _rows(self) -> tuple[Prepared, Dependence | None]:
        return self.prepared, self.study.kind.dependence or None

    @property
    def _is_small(self) -> bool:
        return is_small(self.prepared)

    def _findings(self) -> Iterator[Finding]:
        yield words.how_many_finding(self.advice)
        yield from words.picture_cautions(self.advice)
        yield from self.meanings

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from self._axis_tables(self.meaning.loadings)
        if self.genes is not None:
            yield "Gene loadings", self.genes
        yield "Eigenvalues", tables.eigenvalue_table(self.advice)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.components import figures
        from dimred_core.figures.coloring import default_coloring

        prepared, pair = self.prepared, tuple(range(min(self.model.k, _PICTURE_AXES)))
        yield lambda: figures.scree_chart(self.advice)
        if not prepared.matrix:
            points = self.result.points
            yield lambda: figures.score_chart(
                prepared, points, self.meaning, pair, default_coloring(prepared)
            )
        yield lambda: figures.top_columns_chart(self.meaning)
        if len(pair) == _PICTURE_AXES:
            yield lambda: figures.circle_chart(self.meaning)

    def _summary(self) -> dict[str, Any]:
        # A large table's model has only the kept eigenvalues, and the advice has all.
        spectrum = {"eigenvalues": self.advice.eigenvalues, "variance_ratio": self.advice.shares}
        return super()._summary() | spectrum | {"suggested_k": self.suggested_k}
