"""Every choice that the user has made, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

S = TypeVar("S", bound=Settings)

FIRST_LOOK_ABOVE = 20_000
FIRST_LOOK_ROWS = 10_000


@dataclass(frozen=True)
class MapChoices(Settings):
    method: str | None = setting(None, label="Method", help="How the map is drawn.")
    seeds: int = setting(
        5,
        label="Seeds",
        help="How many random starts to compare. With more than one, groups are judged.",
        low=1,
        high=50,
        slider=(1, 10, 1),
    )
    all_rows: bool = setting(
        False, label="Map all rows", help="Slower than the first look at a sample."
    )
    twin: bool = setting(
        True, label="Noise twin", help="Show the same method on a copy that has no groups."
    )


@stored("recipe")
@dataclass(frozen=True)
class Recipe:
    """Choices by section: "reading", "preparation", "map", a method's name, and so on."""

    choices: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    methods: tuple[str, ...] = ()  # those that were fitted, latest first

    def settings(self, section: str, cls: type[S]) -> S:
        return cls.pick(self.choices.get(section, {}))

    def choose(self, section: str, **values: Any) -> "Recipe":
        merged = {**self.choices.get(section, {}), **values}
        return replace(self, choices={**self.choices, section: merged})

    def using(self, method: str) -> "Recipe":
        return replace(self, methods=(method, *(name for name in self.methods if name != method)))

    def method_settings(self, method: str) -> Settings:
        declared = find_method(method)
        return self.settings(declared.name, declared.settings)

    @property
    def reading(self) -> Reading:
        return self.settings("reading", Reading)

    @property
    def preparation(self) -> Preparation:
        return self.settings("preparation", Preparation)

    @property
    def prediction(self) -> PredictionSettings:
        return self.settings("prediction", PredictionSettings)

    @property
    def map(self) -> MapChoices:
        return self.settings("map", MapChoices)

    def map_method(self, is_matrix: bool) -> str:
        return self.map.method or ("mds" if is_matrix else "tsne")

    def map_preparation(self, rows: int) -> Preparation:
        """As `preparation`, but a large table is sampled for a first look."""
        if rows <= FIRST_LOOK_ABOVE or self.map.all_rows or self.preparation.sample:
            return self.preparation
        return replace(self.preparation, sample=FIRST_LOOK_ROWS)


def map_setup_of(table: Table, recipe: Recipe) -> tuple[Prepared, str, Settings, int]:
    """The map's data, method, settings and number of seeds."""
    method = find_method(recipe.map_method(is_matrix=table.matrix is not None))
    if (table.matrix or "rows") not in method.takes:  # The file is now read in another way.
        method = find_method(Recipe().map_method(is_matrix=table.matrix is not None))
    prepared = prepare_for(method.name, table, recipe.map_preparation(len(table.frame)))
    seeds = recipe.map.seeds if method.varies_by_seed else 1
    return prepared, method.name, recipe.method_settings(method.name), seeds
