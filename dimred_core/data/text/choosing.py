"""Whether a column of text is the input, and what then becomes of the other columns."""

from collections.abc import Mapping

from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.steps.categories import MOST_LEVELS
from dimred_core.data.table import Role, Table
from dimred_core.data.text.columns import free_text_columns, is_text_off
from dimred_core.errors import DimredError

_MOSTLY_FILLED = 0.5  # A comment box that few have used is not what a table is about.
_MOST_LABELS = 20  # More number columns than this are a block, such as vectors made elsewhere.


def text_input(table: Table, preparation: Preparation, roles: Mapping[str, Role]) -> str | None:
    """`roles` are those that the columns would have without it."""
    if is_text_off(table, preparation):
        return None
    if preparation.text is not None:
        return _usable(table, Names(table.by_name).one(preparation.text), roles)
    inputs = [name for name, role in roles.items() if role is Role.INPUT]
    numbers = [name for name in inputs if table.by_name[name].kind == "number"]
    is_alone = len(numbers) < 2 and not (preparation.categorical or table.sparse is not None)
    if not (is_alone or preparation.text_model or len(numbers) < len(inputs)):
        return None
    for name in free_text_columns(table):
        cells = table.frame[name]
        if name in inputs and name not in preparation.categorical and cells.nunique() > MOST_LEVELS:
            return name
        is_free = roles[name] is Role.LABEL and name != preparation.label
        is_wanted = is_alone and not preparation.columns and inputs == numbers
        is_filled = cells.count() >= _MOSTLY_FILLED * len(cells)
        if is_free and (
            preparation.text_model or (is_wanted and (is_filled or not _has_more(table)))
        ):
            return _usable(table, name, roles)
    if preparation.text_model:
        raise DimredError("A sentence model needs a column of text. Name one with text.")
    return None


def roles_beside(roles: Mapping[str, Role], text: str) -> dict[str, Role]:
    """Other inputs, such as a rating, are kept to colour by and to compare the groups on."""
    others = [name for name, role in roles.items() if role is Role.INPUT and name != text]
    role = Role.LABEL if len(others) <= _MOST_LABELS else Role.IGNORED
    return {**roles, **dict.fromkeys(others, role), text: Role.INPUT}


def _has_more(table: Table) -> bool:
    """Whether there is more than a rating, or a label or two, beside the texts."""
    usable = [x for x in table.columns if x.role in (Role.INPUT, Role.LABEL)]
    return len(usable) - len(free_text_columns(table)) > 2


def _usable(table: Table, name: str, roles: Mapping[str, Role]) -> str:
    if table.matrix or table.sparse is not None:
        raise DimredError("Text cannot be the input in a file that holds a matrix. Leave text out.")
    if (kind := table.by_name[name].kind) != "text":
        raise DimredError(f"{name} holds {kind}s, and not text. Name another column with text.")
    if roles[name] in (Role.TARGET, Role.PROTECTED):
        raise DimredError(f"{name} cannot be both the text and a {roles[name]} column.")
    return name
