"""The user's choices about the map, other than its method's own settings."""

from dataclasses import dataclass

from dimred_core.analyses.method_choice import method_setting
from dimred_core.data.table import Table
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

FIRST_LOOK_ABOVE = 20_000
FIRST_LOOK_ROWS = 10_000


@stored("map")
@dataclass(frozen=True)
class MapChoices(Settings):
    map_method: str | None = method_setting(
        "Method", "How the map is drawn: by default t-SNE, or MDS for a matrix."
    )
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


def usual_method(table: Table) -> str:
    return "mds" if table.matrix else "tsne"
