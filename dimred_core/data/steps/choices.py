"""The user's choices, checked against one table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dimred_core.data.identity import MOST_CATEGORIES, seem_to_identify
from dimred_core.data.input_kinds import settled
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Column, Role, Table
from dimred_core.data.text.choosing import roles_beside, text_input
from dimred_core.data.weight_columns import usual_weight
from dimred_core.errors import DimredError
from dimred_core.notes import Note, info, listing, warning


@dataclass(frozen=True, eq=False)
class Choices:
    preparation: Preparation  # with names as the table spells them, one to an entry
    roles: Mapping[str, Role]
    numbers: tuple[str, ...]  # the inputs, by how they are analysed
    categories: tuple[str, ...]
    codes: Mapping[str, tuple[float, ...]]  # numbers that mean missing, by column
    blanks: Mapping[str, tuple[int, ...]]  # rows whose cell the user set aside, by column
    notes: tuple[Note, ...]
    weight: str | None = None  # the column that weights the rows
    text: str | None = None  # the column of free text, if that is the input


def resolve(table: Table, preparation: Preparation) -> Choices:
    given = spelled_out(table, preparation)
    weight = weight_column(table, given)
    roles = _roles_beside(table, given, weight)
    defaults: tuple[Note, ...] = ()
    if text := text_input(table, given, roles):
        preparation, roles, inputs = given, roles_beside(roles, text), []
    else:
        preparation, defaults = settled(
            table, given, roles, lambda: _unused_categories(table, given)
        )
        roles = _roles_beside(table, preparation, weight)
        inputs = [table.by_name[name] for name, role in roles.items() if role is Role.INPUT]
    asked = set(preparation.categorical)
    categories = tuple(c.name for c in inputs if c.kind == "text" or c.name in asked)
    numbers = tuple(c.name for c in inputs if c.kind == "number" and c.name not in asked)
    blanks: dict[str, tuple[int, ...]] = {}
    for cell in preparation.blank_cells:
        row, _, name = cell.partition(":")
        blanks[name] = (*blanks.get(name, ()), int(row))
    codes = _codes(table, preparation, numbers)
    notes = (*defaults, *_role_notes(table, preparation, roles))
    return Choices(preparation, roles, numbers, categories, codes, blanks, notes, weight, text)


def _roles_beside(table: Table, preparation: Preparation, weight: str | None) -> dict[str, Role]:
    roles = _roles(table, preparation)
    if weight and roles[weight] is Role.INPUT:
        roles[weight] = Role.IGNORED
    return roles


def _unused_categories(table: Table, preparation: Preparation) -> tuple[str, ...]:
    roles = _roles(table, preparation)
    named = {preparation.label, *(entry.rpartition("=")[0] for entry in preparation.roles)}
    return tuple(x for x in category_columns(table) if roles[x] is Role.LABEL and x not in named)


def weight_column(table: Table, preparation: Preparation) -> str | None:
    """The one that is named, or else a recognised one that the user has given no other use."""
    if preparation.weight is not None:
        return Names(table.by_name).unless_none(preparation.weight)
    if usual_weight(table.columns) is None:
        return None
    roles = _roles(table, preparation := spelled_out(table, preparation))
    unused = (x for x in table.columns if roles[x.name] is Role.IGNORED)
    return usual_weight([x for x in unused if x.name not in preparation.exclude])


def refuse_unusable_inputs(table: Table, choices: Choices) -> None:
    for column in table.columns:
        if choices.roles[column.name] is Role.INPUT and column.doubt:
            raise DimredError(column.doubt)
        if choices.roles[column.name] is Role.INPUT and column.kind == "date":
            raise DimredError(f"{column.name} holds dates, so it cannot be an input. Leave it out.")


def with_roles(table: Table, preparation: Preparation, chosen: Mapping[str, Role]) -> Preparation:
    """A resolved preparation in which these columns have these roles, whatever it said before."""

    def without(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in chosen)

    before = None if preparation.target in chosen else preparation.target
    kept = [entry for entry in preparation.roles if entry.rpartition("=")[0] not in chosen]
    changed = [
        f"{name}={role}"
        for name, role in chosen.items()
        if role not in (Role.TARGET, Role.PROTECTED)
        and (preparation.columns or role is not table.by_name[name].role)
    ]
    protected = (name for name in chosen if chosen[name] is Role.PROTECTED)
    return replace(
        preparation,
        roles=(*kept, *changed),
        exclude=without(preparation.exclude),
        categorical=without(preparation.categorical),
        protected=(*without(preparation.protected), *protected),
        text=None if preparation.text in chosen else preparation.text,
        label=None if preparation.label in chosen else preparation.label,
        target=next((name for name in chosen if chosen[name] is Role.TARGET), before),
    )


def with_roles_kept(table: Table, asked: Preparation, chosen: Mapping[str, Role]) -> Preparation:
    """As `with_roles`, for the user's own choices. What is automatic stays so, and yields."""
    preparation = with_roles(table, spelled_out(table, asked), chosen)
    roles = resolve(table, preparation).roles
    overruled = (f"{name}={role}" for name, role in chosen.items() if roles[name] is not role)
    return replace(preparation, roles=tuple(dict.fromkeys((*preparation.roles, *overruled))))


def spelled_out(table: Table, asked: Preparation) -> Preparation:
    """The same choices with exact names, and with each item of a list in an entry of its own."""
    names = Names([*table.by_name, *table.sparse_columns])
    keep_all = [entry.strip().lower() for entry in asked.keep_codes] == ["all"]
    coded = tuple(column.name for column in table.columns if column.missing_codes or column.is_item)
    return replace(
        asked,
        columns=names.many(asked.columns),
        exclude=names.many(asked.exclude),
        protected=names.many(asked.protected),
        categorical=_categorical(table, asked, names),
        keep_codes=coded if keep_all else names.many(asked.keep_codes),
        label=names.one(asked.label) if asked.label else None,
        target=names.one(asked.target) if asked.target else None,
        where=(asked.where or "").strip() or None,
        roles=tuple(_role(item, names) for item in _items(asked.roles, r"=\s*\w+")),
        drop_rows=tuple(_row(item, table) for item in _items(asked.drop_rows, "")),
        missing_codes=tuple(_code(item, names) for item in _items(asked.missing_codes, r"\d")),
        blank_cells=tuple(
            _cell(item, table, names)
            for entry in asked.blank_cells
            for item in re.split(r",(?=\s*\d+\s*:)", entry)
        ),
    )


def category_columns(table: Table) -> list[str]:
    """The columns that are kept as labels unless the user says, and that hold a few categories."""
    labels = [column.name for column in table.columns if column.role is Role.LABEL]
    few = (name for name in labels if 1 < table.frame[name].nunique() <= MOST_CATEGORIES)
    return [name for name in few if name not in seem_to_identify(table)]


def _categorical(table: Table, asked: Preparation, names: Names) -> tuple[str, ...]:
    """`all` is every category column that the user has given no other use."""
    if [entry.strip().lower() for entry in asked.categorical] != ["all"] or names.find("all"):
        return names.many(asked.categorical)
    used = names.many(
        [*asked.exclude, *asked.protected, *filter(None, (asked.label, asked.target))]
    )
    return tuple(name for name in category_columns(table) if name not in used)


def _items(entries: tuple[str, ...], ending: str) -> list[str]:
    """Split at each comma that follows `ending`: other commas belong to a name."""
    pattern = re.compile(rf"(.*?{ending}|.+)\s*(?:,|$)")
    return [item.strip() for entry in entries for item in pattern.findall(entry) if item.strip()]


def _role(item: str, names: Names) -> str:
    name, _, role = item.rpartition("=")
    if not name or role.strip().lower() not in list(Role):
        raise DimredError(f"Write {item!r} as column=role. The roles are {', '.join(Role)}.")
    return f"{names.one(name)}={role.strip().lower()}"


def _row(item: str, table: Table) -> str:
    if not item.strip().isdecimal() or int(item) >= len(table.frame):
        last = len(table.frame) - 1
        raise DimredError(f"There is no row {item.strip()}. Rows are numbered from 0 to {last}.")
    return str(int(item))


def _cell(item: str, table: Table, names: Names) -> str:
    row, colon, name = item.partition(":")
    if not colon:
        raise DimredError(f"Write the cell {item!r} as row:column, such as 12:price.")
    return f"{_row(row, table)}:{names.one(name)}"


def _code(item: str, names: Names) -> str:
    name, _, code = item.rpartition("=")
    try:
        float(code)
    except ValueError:
        raise DimredError(f"Write the missing code {item!r} as 9, or as column=9.") from None
    return f"{names.one(name)}={code.strip()}" if name else code.strip()


def _roles(table: Table, preparation: Preparation) -> dict[str, Role]:
    roles = {column.name: column.role for column in table.columns}
    if preparation.columns:
        roles |= {name: Role.IGNORED for name, role in roles.items() if role is Role.INPUT}
    roles |= dict.fromkeys(preparation.columns + preparation.categorical, Role.INPUT)
    edited = {name: Role(role) for name, _, role in (x.rpartition("=") for x in preparation.roles)}
    roles |= edited
    roles |= dict.fromkeys(preparation.exclude, Role.IGNORED)
    roles |= {preparation.label: Role.LABEL} if preparation.label else {}
    roles |= dict.fromkeys(preparation.protected, Role.PROTECTED)
    chosen = [name for name, role in edited.items() if role is Role.TARGET]
    if target := preparation.target or (chosen[-1] if chosen else None):
        roles |= {name: Role.LABEL for name, role in roles.items() if role is Role.TARGET}
        roles[target] = Role.TARGET
    return {name: roles[name] for name in table.by_name}


def _codes(
    table: Table, preparation: Preparation, numbers: tuple[str, ...]
) -> dict[str, tuple[float, ...]]:
    kept = set(preparation.keep_codes)
    codes = {c.name: c.missing_codes for c in table.columns if c.name not in kept}
    for item in preparation.missing_codes:
        named, _, code = item.rpartition("=")
        for name in [named] if named else numbers:
            codes[name] = (*codes.get(name, ()), float(code))
    return {
        name: found
        for name, found in codes.items()
        if found and name in table.by_name and table.by_name[name].kind == "number"
    }


def _role_notes(
    table: Table, preparation: Preparation, roles: Mapping[str, Role]
) -> tuple[Note, ...]:
    named = {preparation.label, preparation.target, *preparation.exclude}
    by_reason: dict[str, list[str]] = {}
    for column in table.columns:
        if column.role is roles[column.name] is not Role.INPUT and column.name not in named:
            by_reason.setdefault(_why(column), []).append(column.name)
    notes = [
        info("not-analysed", f"Not analysed ({reason}): {listing(names, most=12)}.")
        for reason, names in by_reason.items()
    ]
    held_back = [
        name
        for name in preparation.columns + preparation.categorical
        if roles.get(name) in (Role.TARGET, Role.LABEL, Role.PROTECTED)
    ]
    if held_back:
        text = "A target, label or protected attribute is never an input. Left out:"
        notes.append(warning("never-an-input", f"{text} {listing(held_back)}."))
    return tuple(notes)


def _why(column: Column) -> str:
    usual = {Role.LABEL: "kept as a label", Role.DATE: "date", Role.TARGET: "the target"}
    return column.reason or usual.get(column.role, str(column.role))
