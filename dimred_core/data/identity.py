"""Which columns say who a row is, whatever their role. Their values are not handed over unasked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.cache import stage
from dimred_core.data.reading.naming import is_about_kinds, is_named_as_code, name_words
from dimred_core.data.reading.roles import ROW_NAMES
from dimred_core.data.table import Column, Role, Table

if TYPE_CHECKING:
    from dimred_core.data.prepared import Prepared

# Past this many values, text more often names people or things than kinds of them.
MOST_CATEGORIES = 25
_ROWS_TO_A_CATEGORY = 3
_PERSONAL = {"name", "names", "surname", "firstname", "lastname", "fullname", "username", "email",
             "mail", "phone", "telephone", "mobile", "address", "iban", "passport"}  # fmt: skip
_PEOPLE = {"patient", "customer", "client", "employee", "student", "person", "user", "subject",
           "participant", "respondent", "member", "owner", "author", "manager", "doctor", "agent",
           "teacher", "interviewer", "player", "rep", "salesperson", "seller", "staff", "worker",
           "pupil", "nurse", "driver", "rater", "judge", "candidate", "who"}  # fmt: skip
# How cells look that name someone, and from how many different ones that is no accident.
_LOOKS = {
    r".*@.*": 1,
    r"\p{Lu}[^\s\d+]*(?:,? \p{Lu}[^\s\d+]*){1,2}": 8,  # Ada Byron, and not CD14+ Monocyte
    r"\pL{1,4}[-_ #]?\d{2,}": 8,  # P-017
}


def identifying_columns(prepared: "Prepared") -> list[str]:
    """In the table's order. A column that the user has made an input is not one."""
    suspected = seem_to_identify(prepared.table)
    return [
        name
        for name, role in prepared.roles.items()
        if role is Role.IDENTIFIER or (name in suspected and role is not Role.INPUT)
    ]


@stage
def seem_to_identify(table: Table) -> frozenset[str]:
    return frozenset(column.name for column in table.columns if _identifies(table, column))


def _identifies(table: Table, column: Column) -> bool:
    if column.role is Role.IDENTIFIER:
        return True
    if column.kind == "date" or (column.kind == "number" and column.role is Role.INPUT):
        return False
    if _is_named_for_someone(column.name):
        return True
    if column.kind == "number":
        return False
    if table.expression and is_about_kinds(column.name):  # An atlas has many types.
        return False
    cells = table.frame[column.name].dropna()
    values = pa.array(cells.drop_duplicates(), pa.string())
    if len(values) > min(MOST_CATEGORIES, len(cells) / _ROWS_TO_A_CATEGORY):
        return True
    alike = {look: pc.match_substring_regex(values, f"^{look}$").true_count for look in _LOOKS}
    return any(alike[look] >= max(least, 0.8 * len(values)) for look, least in _LOOKS.items())


def names_kinds(header: str, names: Sequence[str]) -> bool:
    """Whether the names of a cross-table's rows are plainly categories, and nobody's own."""
    words = set(name_words(header))
    if not words or words & _PEOPLE or header == ROW_NAMES or _is_named_for_someone(header):
        return False
    values = pa.array(names, pa.string())
    alike = (pc.match_substring_regex(values, f"^{look}$").true_count for look in _LOOKS)
    is_short = len(names) <= MOST_CATEGORIES
    return is_short and max(alike) < len(names) / 2 and not any("@" in name for name in names)


def _is_named_for_someone(header: str) -> bool:
    words = set(name_words(header))
    is_personal = words & _PERSONAL or (words and words <= _PEOPLE)
    return is_named_as_code(header) or bool(is_personal and not is_about_kinds(header))
