"""The map, as an analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.maps import findings as words
from dimred_core.analyses.maps.fidelity import Fidelity, flat_view, measure_fidelity, true_neighbors
from dimred_core.analyses.maps.first_look import place_rows
from dimred_core.analyses.maps.seeds import SeedRuns, across_seeds
from dimred_core.analyses.maps.settings import (
    FIRST_LOOK_ABOVE,
    FIRST_LOOK_ROWS,
    MapChoices,
    usual_method,
)
from dimred_core.analyses.maps.twin import fit_twin
from dimred_core.data.labelling import original_rows
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.row_runs import as_runs, in_runs
from dimred_core.errors import DimredError
from dimred_core.methods.base import Examination
from dimred_core.methods.examination import examine
from dimred_core.methods.maps import MapSettings
from dimred_core.methods.registry import find_method
from dimred_core.notes import Finding, Note, info
from dimred_core.parameters import Settings

if TYPE_CHECKING:
    from dimred_core.analyses.maps.rows import MapRows
    from dimred_core.figures.coloring import Coloring
    from dimred_core.figures.style import Chart
    from dimred_core.study import Study

_SCORES = ("neighbors_kept", "trustworthiness", "continuity", "distances_kept")


class Map(MethodAnalysis):
    """What do the rows look like, and how faithful is the picture?"""

    title, page = "What is close to what", "Map"
    declares = (MapChoices,)

    @property
    def choices(self) -> MapChoices:
        return self.study.settings(MapChoices)

    @property
    def methods(self) -> tuple[str, ...]:
        """The usual method stands in for one that cannot use the file as it is now read."""
        table, chosen = self.study.own_table, self.choices.map_method
        kind = table.matrix or ("rows" if table.sparse is None else "sparse")
        if chosen and kind in find_method(chosen).takes:
            return (chosen,)
        return (usual_method(table),)

    @property
    def method_settings(self) -> Settings:
        return self.study.method_settings(self.method)

    @property
    def is_large(self) -> bool:
        count, runs = len(self.study.own_table.frame), self.study.settings(Preparation).only_rows
        if count > FIRST_LOOK_ABOVE and runs:
            count = int(in_runs(runs, count).sum())
        return count > FIRST_LOOK_ABOVE

    @property
    def is_first_look(self) -> bool:
        """Whether a large table is mapped from a sample that the user did not ask for."""
        is_sampled = self.study.settings(Preparation).sample is not None
        return self.is_large and not self.choices.all_rows and not is_sampled

    @property
    def preparation(self) -> Preparation:
        asked = self.study.settings(Preparation)
        return replace(asked, sample=FIRST_LOOK_ROWS) if self.is_first_look else asked

    @property
    def prepared(self) -> Prepared:
        return self.study.prepared(self.method, self.preparation)

    @property
    def every_prepared(self) -> Prepared:
        """With the rows that a first look leaves out."""
        return self.study.prepared(self.method) if self.is_first_look else self.prepared

    @property
    def seed_count(self) -> int:
        return self.choices.seeds if find_method(self.method).varies_by_seed else 1

    @property
    def question(self) -> tuple[Prepared, str, Settings, int]:
        return self.prepared, self.method, self.method_settings, self.seed_count

    @property
    @once
    def fidelity(self) -> Fidelity | None:
        """None for a matrix, or a handful of rows."""
        return self.run(measure_fidelity, self.prepared, self.result, text="Checking the picture")

    @property
    @once
    def drawn_fidelity(self) -> Fidelity | None:
        """Of the first two dimensions, which are the picture. `fidelity` is of them all."""
        flat = flat_view(self.result)
        if flat is self.result:
            return self.fidelity
        return self.run(measure_fidelity, self.prepared, flat, text="Checking the picture")

    @property
    def ceilings(self) -> dict[str, float]:
        """The most that the number of rows allows of each slider, known before any fit."""
        settings = self.method_settings
        if not isinstance(settings, MapSettings):
            return {}
        sliders = {n: p.slider for n, p in settings.parameters().items() if p.slider and n != "k"}
        tops = settings.pick(settings.as_dict() | {n: x[1] for n, x in sliders.items()} | {"k": 2})
        return _lowered(tops, tops.suited_to(len(self.prepared.rows))[0])

    @property
    def lowered(self) -> dict[str, float]:
        """The value that was used, of each setting that was too large for the table."""
        return _lowered(self.result.requested, self.result.settings)

    @property
    @once
    def examination(self) -> Examination:
        """The method's own account of how well it fitted."""
        return self.run(examine, self.prepared, self.result, text="Checking the fit")

    @property
    @once
    def seeds(self) -> SeedRuns | None:
        """The same map from other random starts, if there are any."""
        if self.seed_count == 1:
            return None
        return self.run(across_seeds, *self.question, text="Trying other seeds")

    @property
    @once
    def twin(self) -> np.ndarray:
        """What the method draws of a copy of the table that has no groups."""
        return self.run(fit_twin, *self.question[:3], text="Drawing noise")

    def neighbors_of(self, position: int) -> np.ndarray:
        """The rows nearest to one in the table itself. All are positions among the mapped rows."""
        return self.run(true_neighbors, self.prepared, self.result, position, text="Searching")

    @property
    @once
    def unjudged_rows(self) -> "MapRows":
        """The mapped rows, for a picture that does not wait for their groups."""
        from dimred_core.analyses.maps.rows import MapRows

        return MapRows.plain(self.prepared, self.result)

    @property
    @once
    def rows(self) -> "MapRows":
        """The mapped rows, with their groups if those are judged."""
        groups = self.study.groups
        return self.unjudged_rows if groups.obstacle else self.unjudged_rows.grouped(groups)

    @property
    def leaves_rows_out(self) -> bool:
        """Whether it is a first look at fewer rows than there are."""
        return self.is_first_look and len(self.prepared.rows) < len(self.every_prepared.rows)

    @property
    @once
    def every_row(self) -> "MapRows":
        """As `rows`, with those that a first look leaves out placed among them."""
        if not self.leaves_rows_out:
            return self.rows
        every, groups = self.every_prepared, self.study.groups
        question = (every.table, every.rows, self.result)
        points = self.run(place_rows, *question, text="Placing the other rows")
        numbers = np.full(len(points), -1)
        if self.rows.marks:
            numbers = groups.membership["group"].to_numpy(int, na_value=-1)
        return self.rows.with_the_rest(every, points, numbers)

    def paths(self, rows: "MapRows") -> list[np.ndarray]:
        """For rows in time, their positions in order: one list, or one for each unit."""
        return rows.paths(self.study.kind.prepared, self.study.kind.dependence)

    def drill(self, rows: Iterable[int] | str) -> "Study":
        """A new study of only these rows of the table, counted from 0, to map and judge afresh."""
        runs, recipe = rows if isinstance(rows, str) else as_runs(rows), self.study.recipe
        if not runs:
            raise DimredError("Choose some rows to drill into.")
        names = tuple(name for name in recipe.names if name.kind != self.study.groups.name_kind)
        recipe = replace(recipe, names=names).reset(*self.study.groups.declares)
        return self.study.replace(recipe.choose(Preparation, only_rows=runs))

    def chart(self, coloring: "Coloring | None", twin: np.ndarray | None = None) -> "Chart":
        from dimred_core.analyses.maps.figures import main_map, map_with_twin
        from dimred_core.figures.perceptual_map import perceptual_map

        prepared, caption = self.prepared, words.map_caption(self.method)
        if prepared.matrix:
            return perceptual_map(prepared, self.result, list(prepared.columns))
        if twin is None:
            return main_map(prepared, self.result, caption, coloring)
        caption += " " + words.twin_caption(prepared)
        return map_with_twin(prepared, self.result, twin, caption, coloring)

    def labeled_chart(self, width: int = 700, height: int = 460, key: bool = True) -> "Chart":
        """The map in its groups' colours, with their names on it, for a plot of this size.

        Where only a number fits, a key is added beneath, unless the host has its own.
        """
        from dimred_core.analyses.maps.figures import Look, named_map

        if self.prepared.matrix:
            return self.chart(None)
        rows, caption = self.rows, words.map_caption(self.method)
        if self.leaves_rows_out:
            caption += f" {words.first_look_sentence(self.prepared, self.every_prepared)}"
        chart = named_map(rows, self.result, caption, Look(rows.by_group), (width, height))
        if not key:
            chart.figure.layout.showlegend = False
        return chart

    def sections(self) -> Iterator[Section]:
        """Where groups are judged, the map is in their section."""
        if self.study.groups.obstacle and (found := self.findings):
            chart = partial(self.chart, None)
            yield Section("map", self.title, self.page, found[0], chart, found[1:], weight=90)

    def limits(self) -> Iterator[str]:
        if self.leaves_rows_out:
            yield f"Very small groups. The map uses a random {len(self.prepared.rows):,} rows."
        if not (method := find_method(self.method)).axis:
            yield (
                f"How large or how far apart groups are. {method.title} stretches and shrinks "
                "regions freely, and other settings draw another picture."
            )

    def record(self) -> Iterator[tuple[str, str]]:
        yield from super().record()
        if hasattr(settings := self.result.settings, "seed"):
            yield "Seeds", ", ".join(map(str, self.seeds.seeds if self.seeds else [settings.seed]))
        if self.fidelity:
            scores = words.scores(self.fidelity, self.seeds)
            measured = (f"{one.name.lower()} {one.value} (chance {one.chance})" for one in scores)
            yield "Map validation", "; ".join(measured)

    def _findings(self) -> Iterator[Finding]:
        if own := self.examination.finding:
            yield own
        if self.drawn_fidelity:
            yield words.fidelity_finding(self.drawn_fidelity)

    def _notes(self) -> Iterator[Note]:
        if (chosen := self.choices.map_method) not in (None, self.method):
            titles = find_method(str(chosen)).title, find_method(self.method).title
            yield info(
                "method-replaced", "{} cannot use this file, so {} is drawn.".format(*titles)
            )
        yield from super()._notes()
        yield from words.fidelity_notes(self.fidelity) if self.fidelity else ()

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Coordinates", original_rows(self.prepared, added=self.coordinates)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.maps.figures import seed_panels
        from dimred_core.figures.coloring import default_coloring
        from dimred_core.figures.details import detail_chart

        yield lambda: self.chart(default_coloring(self.prepared))
        if runs := self.seeds:
            yield partial(seed_panels, runs)
        for detail in self.examination.details:
            yield partial(detail_chart, detail)

    def _summary(self) -> dict[str, Any]:
        scores = {name: getattr(self.fidelity, name) for name in _SCORES} if self.fidelity else {}
        return super()._summary() | scores


def _lowered(asked: Settings, used: Settings) -> dict[str, float]:
    pairs = ((name, value, getattr(used, name)) for name, value in asked.as_dict().items())
    return {
        name: now
        for name, before, now in pairs
        if isinstance(before, int | float) and isinstance(now, int | float) and now < before
    }
