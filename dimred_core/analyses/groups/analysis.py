"""Groups and their verdicts, as an analysis."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.groups import findings as words
from dimred_core.analyses.groups import profile_findings
from dimred_core.analyses.groups.evidence import Groups
from dimred_core.analyses.groups.judge import judge_groups
from dimred_core.analyses.groups.outside import Association, associations, mean_scores
from dimred_core.analyses.groups.profiles import Profile, layout_drivers, profile
from dimred_core.analyses.names import group_signatures, names_for
from dimred_core.data.labelling import labelled
from dimred_core.data.prepare import Prepared
from dimred_core.notes import Finding, Note, listing

if TYPE_CHECKING:
    from dimred_core.figures.coloring import Coloring
    from dimred_core.figures.style import Chart

_MOST_PROFILED, _MOST_PROFILE_COLUMNS = 12, 9


class Grouping(Analysis):
    """Which groups are real, and what sets them apart?"""

    title, page = "Which groups are real", "Groups"
    is_nested = False
    name_kind = "groups"

    @property
    def obstacle(self) -> str:
        if matrix := self.study.table.matrix:
            return f"Groups are checked against the original rows, and a {matrix} matrix has none."
        return "" if self.is_asked else "Groups are judged only with more than one seed."

    @property
    def is_asked(self) -> bool:
        return self.study.map.choices.seeds > 1

    @property
    def methods(self) -> tuple[str, ...]:
        return self.study.map.methods

    @property
    def prepared(self) -> Prepared:
        return self.study.map.prepared

    @property
    @once
    def judged(self) -> Groups:
        self.require()
        return self.run(judge_groups, *self.study.map.question, text="Judging the groups")

    @property
    @once
    def signatures(self) -> pd.DataFrame:
        """What the user's names for the groups are tied to."""
        return group_signatures(self.prepared, self.judged.labels)

    @property
    @once
    def names(self) -> list[str]:
        """The user's name for each group, or ""."""
        return names_for(self.study.recipe.names, self.name_kind, self.signatures)

    @property
    def titles(self) -> dict[int, str]:
        return words.group_names(self.judged, self.names)

    @property
    def membership(self) -> pd.DataFrame:
        """Each row's `group`, `group_name` and `verdict`, under the input's index."""
        index = self.study.table.frame.index[self.prepared.rows]
        return words.membership(self.judged, self.names).set_axis(index)

    @property
    @once
    def drivers(self) -> pd.Series:
        """How much of each column a row's place on the map tells."""
        points = self.study.map.result.points
        return self.study.map.run(layout_drivers, self.prepared, points, text="Ranking columns")

    def profile(self, rows: np.ndarray) -> Profile:
        """What sets some of the mapped rows apart: a mask, or their positions."""
        return profile(self.prepared, rows)

    def associations(self, only_holding: bool = False) -> tuple[Association, ...]:
        """The groups against the columns that had no part in forming them."""
        labels = self.judged.labels
        if only_holding:
            labels = np.where(np.isin(labels, self._holding), labels, -1)
        return self.run(associations, self.prepared, labels, text="Comparing the groups")

    def mean_scores(self, method: str) -> pd.DataFrame | None:
        """Each group's mean on the components ("pca") or the factors ("efa"), if there are any."""
        from dimred_core.figures.scatter import axis_names

        components, factors = self.study.components, self.study.factors
        if factors.has_none if method == "efa" else not components.suggested_k:
            return None
        axes = factors if method == "efa" else components
        result = axes.result
        scores = pd.DataFrame(result.points, result.rows, axis_names(result, axes.names))
        return mean_scores(scores.reindex(self.prepared.rows), self.judged.labels)

    def coloring(self, seed: int = 0) -> "Coloring | None":
        from dimred_core.analyses.groups.figures import group_coloring

        return group_coloring(self.judged, self.names, seed)

    @property
    def finds_structure(self) -> bool | None:
        return None if self.judged.too_few_rows else bool(self._holding)

    def sections(self) -> Iterator[Section]:
        judged, mapped = self.judged, self.study.map
        verdicts = words.verdict_table(judged, self.names)[words.BRIEF_COLUMNS]
        yield Section(
            "map",
            self.title,
            mapped.page,
            self.findings[0],
            partial(mapped.chart, self.coloring(), mapped.twin),
            mapped.findings,
            verdicts if judged.groups else None,
            words.groups_sentence(judged, self.names),
            weight=90,
        )
        if self._holding:
            yield self._profiles_section()

    def limits(self) -> Iterator[str]:
        yield (
            "That the groups are useful, or that there are no others. "
            if self._holding
            else "That there are no groups at all. "
        ) + "The check is cautious: it can miss a very small group, or groups that overlap."

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "groups.csv", labelled(self.prepared, self.membership)

    @property
    def _holding(self) -> list[int]:
        return [group.number for group in self.judged.having("holds")]

    @property
    def _leading_shifts(self) -> pd.DataFrame:
        shifts = self.signatures[self._holding[:_MOST_PROFILED]]
        # Each group's strongest column first, then each one's second, so that all get their say.
        turn = shifts.abs().rank(ascending=False, method="first").min(axis=1)
        return shifts.loc[turn.nsmallest(_MOST_PROFILE_COLUMNS).index].T

    def _profiles_section(self) -> Section:
        titles, shifts, sentence = self.titles, self._leading_shifts, ""
        text = f"The groups that hold differ most in {listing(shifts.columns[:3])}."
        finding = Finding("groups-differ", text)
        each = [
            profile_findings.profile_finding(
                self.profile(self.judged.labels == number), True, f"the rows of {titles[number]}"
            )
            for number in shifts.index
        ]
        if found := self.associations(only_holding=True):
            outside = profile_findings.associations_finding(found, titles)
            if found[0].beyond_chance:
                finding, sentence = outside, profile_findings.association_sentence(found[0], titles)
            else:
                each.append(outside)
        title, chart = "What sets the groups apart", self._profiles_chart
        return Section(
            "profiles", title, self.page, finding, chart, tuple(each), None, sentence, weight=20
        )

    def _profiles_chart(self) -> "Chart":
        from dimred_core.analyses.groups.figures import scores_chart

        return replace(
            scores_chart(self._leading_shifts, self.titles, "columns that most set them apart"),
            caption="Each group's mean, in standard deviations above (+) or below (-) the average. "
            "These columns formed the groups, so they describe them and do not confirm them.",
        )

    def _findings(self) -> Iterator[Finding]:
        yield words.groups_finding(self.judged)

    def _notes(self) -> Iterator[Note]:
        yield from self.judged.notes

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.judged.groups:
            yield "Groups", labelled(self.prepared, self.membership)
            yield "Verdicts", words.verdict_table(self.judged, self.names)

    def _charts(self) -> Iterator[Drawing]:
        yield lambda: self.study.map.chart(self.coloring())
        if self._holding:
            yield self._profiles_chart

    def _summary(self) -> dict[str, Any]:
        runs = self.study.map.seeds
        return {
            "seeds": self.study.map.choices.seeds,
            "groups": self.judged.summary(),
            "seed_agreement": runs and runs.neighbors_agree,
        }
