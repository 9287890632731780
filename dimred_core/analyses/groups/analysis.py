"""Groups and their verdicts, as an analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.groups import findings as words
from dimred_core.analyses.groups.classes import JudgedClass, judge_classes
from dimred_core.analyses.groups.counts import stability_by_count
from dimred_core.analyses.groups.editor import Editor
from dimred_core.analyses.groups.evidence import Groups, Recurrence
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.labeler import (
    GroupLabeler,
    assign_rows,
    labeler_for,
    membership_table,
)
from dimred_core.analyses.groups.matching import overlaps_by_map
from dimred_core.analyses.groups.outside import Association, associations, mean_scores
from dimred_core.analyses.groups.profiles import Profile, layout_drivers
from dimred_core.analyses.groups.section import group_sections
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.groups.wording import described, markers_table, typical_texts
from dimred_core.analyses.names import GroupSignatures, names_for
from dimred_core.data.labelling import labelled, original_rows
from dimred_core.data.prepare import Prepared
from dimred_core.data.thinning import thinned
from dimred_core.notes import Finding, Note, counted, level_name

if TYPE_CHECKING:
    from dimred_core.figures.coloring import Coloring
    from dimred_core.figures.style import Chart
    from dimred_core.study import Study


class Grouping(Analysis):
    """Who are the groups, and how firm is each?"""

    title, page = "Which groups are real", "Groups"
    declares = (GroupChoices,)
    is_nested = False
    name_kind = "groups"

    @property
    def choices(self) -> GroupChoices:
        return self.study.settings(GroupChoices)

    @property
    def obstacle(self) -> str:
        if matrix := self.study.own_table.matrix:
            return f"Groups are checked against the original rows, and a {matrix} matrix has none."
        if self.is_asked:
            return ""
        return "Groups are judged only with more than one seed, or with a number of groups."

    @property
    def is_asked(self) -> bool:
        return self.study.map.choices.seeds > 1 or bool(self.choices.changed())

    @property
    def methods(self) -> tuple[str, ...]:
        return self.study.map.methods

    @property
    def prepared(self) -> Prepared:
        """The mapped rows. In a first look at a large table, `membership` has the others too."""
        return self.study.map.prepared

    @property
    @once
    def judged(self) -> Groups:
        """Its labels are of the mapped rows, and its sizes of all."""
        found, weights = self._found, self.study.map.every_prepared.weights
        if self.study.map.is_first_look:
            found = found.counting(*self._of_every_row)
        return found.weighted(self._of_every_row[0], weights) if weights else found

    @property
    @once
    def by_count(self) -> pd.DataFrame:
        """For each number of groups, how many get each verdict, and how many are steady."""
        return self.run(stability_by_count, self._thinned, text="Trying other numbers of groups")

    @property
    @once
    def on_other_maps(self) -> list[Recurrence]:
        """How far each group keeps to itself on the maps from the other seeds."""
        runs, labels = self.judged.groups and self.study.map.seeds, self.judged.labels
        if not runs:
            return [Recurrence()] * len(self.judged.groups)
        overlaps = self.run(overlaps_by_map, labels, runs.aligned[1:], text="Comparing the maps")
        return [Recurrence(each) for each in zip(*overlaps, strict=True)]

    @property
    def signatures(self) -> GroupSignatures:
        """What the user's names for the groups are tied to."""
        return GroupSignatures(self.prepared, self.judged.labels)

    @property
    @once
    def names(self) -> list[str]:
        """The user's name for each group, or ""."""
        return names_for(self.study.recipe.names, self.name_kind, self.signatures)

    @property
    def titles(self) -> dict[int, str]:
        """By number: the user's name, or else the suggested one."""
        return words.group_names(self.judged, self.names)

    @property
    def verdict_table(self) -> pd.DataFrame:
        on_maps = [one for one in self.on_other_maps if one.overlaps]
        return words.verdict_table(self.judged, self.names, on_maps)

    @property
    def membership(self) -> pd.DataFrame:
        """Each row's `group`, `group_name`, `verdict` and `sureness`, under the input's index."""
        verdicts = tuple(group.verdict for group in self.judged.groups)
        by_group = {"group_name": tuple(self.titles.values()), "verdict": verdicts}
        index = self.study.own_table.frame.index[self.study.map.every_prepared.rows]
        return membership_table(*self._of_every_row, by_group).set_axis(index)

    def rows(self, number: int | None = None) -> pd.DataFrame:
        """One group's rows, or all rows, as they were read and with their membership."""
        wanted: Any = slice(None) if number is None else self._of_every_row[0] == number
        return original_rows(self.study.map.every_prepared, wanted, self.membership[wanted])

    @property
    def labeler(self) -> GroupLabeler | None:
        return labeler_for(self.prepared.preparer, self.judged, self.titles.values())

    @property
    def editor(self) -> Editor:
        return Editor(self.prepared.rows, self.judged)

    def split(self, number: int) -> "Study":
        """A new study in which this group is divided in two."""
        return self._edited(self.editor.split(number))

    def merge(self, one: int, other: int) -> "Study":
        """A new study in which these two groups are one."""
        return self._edited(self.editor.merge(one, other))

    def gather(self, rows: Iterable[int]) -> "Study":
        """A new study in which these rows of the table, counted from 0, are a group."""
        return self._edited(self.editor.gather(rows))

    def classes(self, column: str) -> tuple[JudgedClass, ...]:
        """The classes of a label column, judged as groups are. None if it has no classes."""
        question = (self._thinned, column, self.judged.labels)
        judged = self.run(judge_classes, *question, text="Judging the classes")
        sizes = self.class_sizes(column) if judged else {}
        return tuple(replace(one, size=sizes[one.name]) for one in judged)

    def class_sizes(self, column: str) -> dict[str, int]:
        """Of every class, judged or not, over all rows."""
        counts = self.study.map.every_prepared.frame[column].value_counts()
        return {level_name(value): int(count) for value, count in counts.items() if count}

    @property
    @once
    def drivers(self) -> pd.Series:
        """How much of each column a row's place on the map tells."""
        points = self.study.map.result.points
        return self.study.map.run(layout_drivers, self.prepared, points, text="Ranking columns")

    def profile(self, rows: np.ndarray) -> Profile:
        """What sets some of the mapped rows apart: a mask, or their positions."""
        return described(self.prepared, rows)

    @property
    @once
    def markers(self) -> pd.DataFrame | None:
        """Each group's distinctive words or genes and, among texts, its most typical raw row."""
        question = (self.prepared, self.judged.labels, self.titles)
        return self.run(markers_table, *question, text="Describing the groups", is_light=True)

    def typical_texts(self, number: int, most: int = 5) -> pd.Series:
        """The different texts nearest to a group's centre, by row."""
        return typical_texts(self.prepared, self.judged.labels == number, most)

    def associations(self) -> tuple[Association, ...]:
        """The groups against the columns that had no part in forming them."""
        found = self.study.kind.dependence
        question = (self.prepared, self.judged.labels, found.unit, found.time)
        return self.run(associations, *question, text="Comparing the groups")

    def mean_scores(self, method: str) -> pd.DataFrame | None:
        """Each group's mean on the components ("pca") or the factors ("efa"), if there are any."""
        from dimred_core.figures.scatter import axis_names

        components, factors = self.study.components, self.study.factors
        if factors.has_none if method == "efa" else not components.suggested_k:
            return None
        axes = factors if method == "efa" else components
        result = axes.result
        scores = pd.DataFrame(result.points, result.rows, axis_names(result, axes.names))
        prepared = self.prepared
        return mean_scores(scores.reindex(prepared.rows), self.judged.labels, prepared.weights)

    def coloring(self) -> "Coloring | None":
        from dimred_core.analyses.groups.figures import group_coloring

        return group_coloring(self.judged, self.names)

    @property
    def finds_structure(self) -> bool | None:
        return None if self.judged.too_few_rows else bool(self.judged.supported_count)

    def sections(self) -> Iterator[Section]:
        return group_sections(self)

    def limits(self) -> Iterator[str]:
        yield (
            "That the groups are useful, or that there are no others. "
            if self.judged.supported_count
            else "That there are no groups at all. "
        ) + "The check is cautious: it can miss a very small group, or groups that lie close."

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "groups.csv", labelled(self.study.map.every_prepared, self.membership)

    def record(self) -> Iterator[tuple[str, str]]:
        count, edits = self.choices.groups, len(self.choices.group_edits)
        chosen = f"{count}, as asked" if count else "number chosen by Dimred"
        yield "Groups", chosen + (f"; {counted(edits, 'edit')} by the analyst" if edits else "")

    @property
    @once
    def _found(self) -> Groups:
        return self.run(find_groups, self._thinned, self.choices, text="Finding the groups")

    @property
    @once
    def _thinned(self) -> Prepared:
        if not (found := self.study.kind.dependence):
            return self.prepared
        if self.prepared.table.expression:  # See `donors`.
            return replace(self.prepared, unit=found.unit)
        question = (self.prepared, found.unit, found.time)
        return self.run(thinned, *question, text="Looking at the rows", is_light=True)

    @property
    @once
    def _of_every_row(self) -> tuple[np.ndarray, np.ndarray]:
        """The group and the sureness."""
        found, mapped, rows = self._found, self.prepared.rows, self.study.map.every_prepared.rows
        if len(rows) == len(mapped):
            return found.labels, found.sureness
        if found.model is None:
            return np.full(len(rows), -1), np.full(len(rows), np.nan)
        question = (self.prepared.preparer, found.model, self.study.own_table, rows)
        labels, sureness = map(np.array, self.run(assign_rows, *question, text="Grouping all rows"))
        # A group that was drawn by hand has exactly the mapped rows that were picked.
        is_mapped, was_kept = np.isin(rows, mapped), np.isin(mapped, rows)
        labels[is_mapped], sureness[is_mapped] = found.labels[was_kept], found.sureness[was_kept]
        return labels, sureness

    def _edited(self, edit: str) -> "Study":
        edits = (*self.choices.group_edits, edit)
        return self.study.replace(self.study.recipe.choose(GroupChoices, group_edits=edits))

    def portraits_chart(self) -> "Chart":
        from dimred_core.analyses.groups.figures import portraits_chart

        assert self.judged.portraits is not None
        return portraits_chart(self.judged.portraits, self.titles)

    def _counts_chart(self) -> "Chart":
        from dimred_core.analyses.groups.figures import counts_chart

        return counts_chart(self.by_count)

    def _findings(self) -> Iterator[Finding]:
        yield words.groups_finding(self.judged)

    def _notes(self) -> Iterator[Note]:
        yield from words.membership_notes(self.judged, self._of_every_row[0])
        yield from self.judged.notes
        yield from self.study.kind.not_weighted("The search for groups")

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.judged.groups:
            yield "Groups", labelled(self.study.map.every_prepared, self.membership)
            yield "Verdicts", self.verdict_table
        if self.markers is not None:
            yield "Markers", self.markers

    def _charts(self) -> Iterator[Drawing]:
        yield lambda: self.study.map.chart(self.coloring())
        if self.judged.groups:
            yield self.portraits_chart
        if not self.judged.too_few_rows:
            yield self._counts_chart

    def _summary(self) -> dict[str, Any]:
        runs = self.study.map.seeds
        return {
            "seeds": self.study.map.choices.seeds,
            "groups": self.judged.summary(self.titles.values(), self.on_other_maps),
            "seed_agreement": runs and runs.neighbors_agree,
        }
