"""The user's choices about groups: how many, and edits to them."""

from dataclasses import dataclass

from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

MOST_GROUPS = 50


@stored("groups")
@dataclass(frozen=True)
class GroupChoices(Settings):
    groups: int | None = setting(
        None,
        label="Number of groups",
        help="Divide the rows into exactly this many, and judge those. By default Dimred shows the "
        "finest division that the evidence supports.",
        low=2,
        high=MOST_GROUPS,
        slider=(2, 12, 1),
    )
    group_edits: tuple[str, ...] = setting(
        (),
        label="Edits to the groups",
        help="In order, by row numbers from 0: 'split 17' halves the group that holds row 17, "
        "'merge 17 + 40' joins two groups, and 'gather 3-20 25' makes a group of those rows.",
        advanced=True,
        by_row=True,
    )
