"""What else must change when the target does, on whichever page it was changed."""

from dimred_core.analyses.prediction.settings import PredictionChoices
from dimred_core.data.dependence import RowSettings
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.steps.choices import resolve, with_roles_kept
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.project.recipe import Recipe


def following_the_target(old: Recipe, new: Recipe, table: Table) -> Recipe:
    """What was said of the old target does not carry over, and the new one has no other use."""
    if old[Preparation] == new[Preparation]:
        return new
    try:
        before, now = (resolve(table, recipe[Preparation]) for recipe in (old, new))
    except DimredError:  # The recipe names a column that is not there, which its page says.
        return new
    was, target = (
        next((name for name, role in each.roles.items() if role is Role.TARGET), None)
        for each in (before, now)
    )
    if was == target:
        return new
    names = Names(table.by_name)
    freed = {use: None for use, x in new.chosen(RowSettings).items() if names.find(x) == target}
    plus = [x for x in new[PredictionChoices].plus_columns if names.find(x) != target]
    new = new.choose(PredictionChoices, target_kind="auto")
    if target is None:
        return new
    new = new.choose(RowSettings, **freed).choose(PredictionChoices, plus_columns=plus)
    if was and now.roles[was] is Role.INPUT:  # One outcome would give the other away.
        kept_out = with_roles_kept(table, new[Preparation], {was: Role.LABEL})
        new = new.choose(Preparation, **kept_out.as_dict())
    if (weight := new[Preparation].weight) and names.find(weight) == target:
        new = new.choose(Preparation, weight=None)
    return new
