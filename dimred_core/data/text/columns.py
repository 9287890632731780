"""Which columns hold free text, as opposed to categories, names or codes."""

from typing import TYPE_CHECKING

import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.names import NONE, Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.reading.naming import name_words
from dimred_core.data.table import Role, Table
from dimred_core.data.text.words import word_count

if TYPE_CHECKING:
    from dimred_core.data.prepared import Prepared

NO_TEXT = NONE
_QUICK_BYTES = 3_000_000
_CELLS_LOOKED_AT, _LETTERS_LOOKED_AT = 500, 300
# Names of people and products run to two or three words, and a survey's answers are few.
_USUAL_WORDS, _WORDS_IF_SO_NAMED, _FEWEST_TEXTS = 4, 2, 12
_LONGEST_NAME, _MOSTLY = 7, 0.75  # words; a share of the cells
_SO_NAMED = {"text", "review", "comment", "comments", "feedback", "abstract", "description",
             "title", "message", "question", "query", "sentence", "tweet", "remarks",
             "body"}  # fmt: skip
_ABOUT_A_PERSON = {"address", "street", "name", "names", "author", "authors", "url", "path"}


@stage
def free_text_columns(table: Table) -> tuple[str, ...]:
    """The one with the most to read comes first."""
    sizes = {
        column.name: _words_in(table.frame[column.name], set(name_words(column.name)))
        for column in table.columns
        if column.kind == "text" and column.role is Role.LABEL and not table.matrix
    }
    return tuple(sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name]))


def readable_column(prepared: "Prepared") -> str | None:
    """The free text that says what each row is: the input itself, or a column beside the inputs."""
    if prepared.text or is_text_off(prepared.table, prepared.preparation):
        return prepared.text
    beside = (x for x in free_text_columns(prepared.table) if prepared.roles[x] is Role.LABEL)
    return next(beside, None)


def is_slow_to_prepare(table: Table, preparation: Preparation) -> bool:
    """Whether there may be so much text to read that a page should show progress."""
    if preparation.text_model:
        return True
    named = [preparation.text] if preparation.text in table.by_name else []
    if not named and sum(column.role is Role.INPUT for column in table.columns) > 1:
        return False
    return any(
        table.frame[name].nbytes > _QUICK_BYTES for name in named or free_text_columns(table)
    )


def is_text_off(table: Table, preparation: Preparation) -> bool:
    return Names(table.by_name).means_none(preparation.text)


def _words_in(cells: pd.Series, header: set[str]) -> float:
    """About how many words the different cells hold, or 0 if they are not free text."""
    distinct = cells.dropna().drop_duplicates()
    is_so_named = bool(header & _SO_NAMED)
    if len(distinct) < _FEWEST_TEXTS or (header & _ABOUT_A_PERSON and not is_so_named):
        return 0
    if len(distinct) <= 100 and len(distinct) < cells.count() / 2 and not is_so_named:
        return 0
    some = distinct.iloc[:: 1 + len(distinct) // _CELLS_LOOKED_AT].astype("str")
    words = some.str[:_LETTERS_LOOKED_AT].map(word_count)
    is_text = words.median() >= (_WORDS_IF_SO_NAMED if is_so_named else _USUAL_WORDS)
    if not is_so_named and words.median() <= _LONGEST_NAME and some.map(_is_name).mean() > _MOSTLY:
        return 0
    return words.mean() * len(distinct) * is_text


def _is_name(cell: str) -> bool:
    """As "Allen, Miss. Elisabeth Walton" or "12 Mill Road, Leeds" is: no word is in lower case."""
    return cell != cell.upper() and not any(word.islower() for word in cell.split())
