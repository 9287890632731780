"""A comparison of pictures, as an analysis."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, once
from dimred_core.analyses.compare import findings as words
from dimred_core.analyses.compare import trials
from dimred_core.analyses.compare.pictures import Comparison, Picture, compare
from dimred_core.analyses.compare.recommendation import BestSetting, recommend
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.analyses.method_choice import method_setting
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.notes import Finding, Note, listing, warning
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

if TYPE_CHECKING:
    from dimred_core.project.recipe import Recipe


@stored("compare")
@dataclass(frozen=True)
class CompareSettings(Settings):
    vary: str = setting(
        "method",
        label="Try another",
        help="Preparation means the scaling, and the treatment of missing cells.",
        choices={"method": "Method", "setting": "Setting", "preparation": "Preparation"},
    )
    compare_methods: tuple[str, ...] | None = setting(
        None, label="Methods", help="Each runs under its own settings, in two dimensions."
    )
    sweep_method: str | None = method_setting("Method", "The method whose settings are tried.")
    sweep: tuple[str, ...] = setting(
        (), label="Values", help="The values to try for a setting, as in perplexity=5,15,30."
    )


class Compare(Analysis):
    """Does the picture survive another method, setting or preparation?"""

    title, page = "Whether the picture survives other choices", "Compare"
    declares = (CompareSettings,)
    is_offered = False

    @property
    def settings(self) -> CompareSettings:
        return self.study.settings(CompareSettings)

    @property
    def obstacle(self) -> str:
        if matrix := self.study.own_table.matrix:
            return (
                f"Pictures are scored against the rows of a table, and a {matrix} matrix has none."
            )
        return self.study.groups.obstacle

    @property
    def prepared(self) -> Prepared:
        return self.study.map.prepared

    @property
    def able(self) -> dict[str, str]:
        """The title of each method that can use this table."""
        return methods_taking(input_kind(self.prepared))

    @property
    def compared_methods(self) -> list[str]:
        return [name for name in self._wanted_methods if name in self.able]

    @property
    def _wanted_methods(self) -> list[str]:
        """At first, the map's method beside the quick ones, so that nothing waits for UMAP."""
        usual = (self.study.map.method, "tsne", "pca" if "pca" in self.able else "svd")
        chosen = usual if self.settings.compare_methods is None else self.settings.compare_methods
        names = (find_method(name).name for entry in chosen for name in entry.split(","))
        return list(dict.fromkeys(names))

    @property
    def sweepable_methods(self) -> list[str]:
        return [name for name in self.able if trials.sweepable(name)]

    @property
    def swept_method(self) -> str:
        wanted = (self.settings.sweep_method, self.study.map.method, "tsne")
        return next(name for name in wanted if name in self.sweepable_methods)

    @property
    def swept_values(self) -> dict[str, str]:
        """The values to try for each of that method's swept settings, as they were typed."""
        typed = {}
        for entry in self.settings.sweep:
            name, _, values = entry.partition("=")
            typed[name.strip().replace("-", "_")] = values
        known = {p.name for method in self.sweepable_methods for p in trials.sweepable(method)}
        if unknown := sorted(typed.keys() - known):
            raise DimredError(
                f"{listing(unknown)} cannot be swept. Write, say, perplexity=5,15,30. The settings "
                f"are {listing(sorted(known), most=20)}."
            )
        swept = trials.sweepable(self.swept_method)
        return {p.name: typed.get(p.name) or trials.usual_values(p) for p in swept}

    @property
    def methods(self) -> tuple[str, ...]:
        others = {"method": self.compared_methods, "setting": [self.swept_method]}
        return (self.study.map.method, *others.get(self.settings.vary, ()))

    @property
    @once
    def trials(self) -> tuple[trials.Trial, ...]:
        study, mapped = self.study, self.study.map
        if self.settings.vary == "preparation":
            return trials.preparation_trials(self.prepared, mapped.method, mapped.method_settings)
        if self.settings.vary == "method":
            settings = {name: study.method_settings(name) for name in self.compared_methods}
            return trials.method_trials(settings, mapped.preparation)
        method, typed = self.swept_method, self.swept_values
        values = {p.name: trials.parse_values(p, typed[p.name]) for p in trials.sweepable(method)}
        settings_now = study.method_settings(method)
        return trials.sweep_trials(method, settings_now, values, mapped.preparation)

    @property
    @once
    def comparison(self) -> Comparison:
        self.require()
        tried, groups = self.trials, self.study.groups.judged
        return self.run(compare, self.prepared, groups, tried, text="Drawing each map")

    @property
    def best(self) -> BestSetting | None:
        """The setting to use, of a sweep."""
        return recommend(self.comparison) if self.settings.vary == "setting" else None

    def adopting(self, picture: Picture, recipe: "Recipe") -> "Recipe":
        """A recipe under which the map is this very picture."""
        trial, now = picture.trial, self.study.map.preparation
        values = trial.settings.as_dict()
        if isinstance(trial.settings, PcaSettings) and trial.settings.rotation == "none":
            del values["k"]  # The first two components are the same, however many are kept.
        changes = {n: x for n, x in trial.preparation.as_dict().items() if x != getattr(now, n)}
        recipe = recipe.choose(type(trial.settings), **values).choose(Preparation, **changes)
        return recipe.choose(MapChoices, map_method=trial.method)

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Compared", "; ".join(one.trial.title for one in self.comparison.outcomes)

    def _findings(self) -> Iterator[Finding]:
        comparison, titles = self.comparison, self.study.groups.titles
        if self.settings.vary == "method":
            yield words.methods_finding(comparison, titles)
        elif self.settings.vary == "setting":
            yield words.sweep_finding(comparison, self.best, list(self.swept_values))
        else:
            yield words.preparation_finding(comparison, titles)

    def _notes(self) -> Iterator[Note]:
        yield from (*self._unused_choices(), *self.comparison.notes, *self.prepared.notes)

    def _unused_choices(self) -> Iterator[Note]:
        settings, asked = self.settings, self.settings.sweep_method
        if settings.vary == "method" and settings.compare_methods:
            for name in (x for x in self._wanted_methods if x not in self.able):
                text = f"{find_method(name).title} cannot use this table, so it is left out."
                yield warning("method-left-out", text, name)
        if settings.vary == "setting" and asked and asked != self.swept_method:
            why = "has no setting to sweep" if asked in self.able else "cannot use this table"
            text = f"{find_method(asked).title} {why}, so {self.able[self.swept_method]} is swept."
            yield warning("method-replaced", text, asked)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Pictures compared", words.score_table(self.comparison)
        if self.comparison.real_groups:
            titles = self.study.groups.titles
            yield "Groups in each picture", words.overlap_table(self.comparison, titles)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.compare.figures import comparison_chart

        pictures, best = self.comparison.outcomes, self.best and self.best.outcome
        coloring = self.study.groups.coloring()
        yield lambda: comparison_chart(pictures, self.prepared, coloring, None, best or None)

    def _summary(self) -> dict[str, Any]:
        return {
            "varied": self.settings.vary,
            "pictures": [
                {
                    "title": one.trial.title,
                    "method": one.trial.method,
                    "settings": one.settings.as_dict(),
                    "neighbors_kept": one.fidelity and one.fidelity.neighbors_kept,
                    "distances_kept": one.fidelity and one.fidelity.distances_kept,
                    "groups_back": one.groups_back,
                }
                for one in self.comparison.outcomes
            ],
        }
