"""Which columns are a questionnaire's items, and which, such as age, only came with them."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.column_arrays import column_array, extremes
from dimred_core.methods.factors.polychoric import MOST_CATEGORIES
from dimred_core.methods.factors.scales import FEWEST_ITEMS
from dimred_core.notes import Note, info, listing

EVERY_INPUT = "To use every input, set factor_items to all."
_ROWS_ENOUGH_FOR_RANGES = 20_000
_FEWEST_RATINGS = 4
_FEW_LONE = 0.15  # of the ratings, up to which those with names of their own stand out
_ABOUT_THE_PERSON = re.compile(
    r"(?i)(age|sex|gender|edu|educ|education|income|race|ethnicity|region|marital|children|kids"
    r"|grade|year|wave|group|condition)([_ .]?(group|band|level|cat|category|status|code))?"
)


@dataclass(frozen=True)
class Questionnaire:
    """Most columns are answers on rating scales, and a few, such as age, are not."""

    items: tuple[str, ...]
    others: tuple[str, ...]


@stage
def find_questionnaire(prepared: Prepared) -> Questionnaire | None:
    if prepared.matrix or not isinstance(prepared.values, np.ndarray):
        return None
    numbers = [column.name for column in prepared.preparer.numbers]
    if not set(numbers) <= prepared.table.by_name.keys():  # as when they are a text's words
        return None
    spans = _spans(prepared, [x for x in numbers if not _ABOUT_THE_PERSON.fullmatch(x)])
    ratings = Counter(span for span in spans.values() if span[1] - span[0] > 1)
    if not ratings:
        return None
    (low, high), alike = ratings.most_common(1)[0]
    # Counts have ranges of every size. An item may only lack an extreme answer or two.
    if 3 * alike < ratings.total():
        return None
    siblings = Counter(map(name_stem, spans))
    fitting = {
        name
        for name, (first, last) in spans.items()
        if low <= first and last <= high and last - first >= max(2, (high - low) / 2)
    }
    # Among trust1 and trust2 of 1 to 7, a lone "tenure" of 1 to 5 is probably not an item.
    lone = {name for name in fitting if siblings[name_stem(name)] == 1}
    if len(lone) <= _FEW_LONE * len(fitting):
        fitting -= {name for name in lone if spans[name] != (low, high)}
    # A second scale may have other steps, and is known by its names.
    items = tuple(x for x in spans if x in fitting or siblings[name_stem(x)] >= FEWEST_ITEMS)
    others = tuple(name for name in prepared.preparer.inputs if name not in items)
    if len(fitting) < max(_FEWEST_RATINGS, len(items) / 3):
        return None
    return Questionnaire(items, others) if 0 < 2 * len(others) <= len(items) else None


def ratings_only(prepared: Prepared) -> tuple[Preparation, tuple[Note, ...]]:
    """The preparation without what is no item, unless the user has said which columns to use."""
    chosen = prepared.preparation
    if (
        chosen.factor_items == "all"
        or chosen.columns
        or not (found := find_questionnaire(prepared))
    ):
        return chosen, ()
    asked = {*chosen.categorical, *(entry.rpartition("=")[0] for entry in chosen.roles)}
    if not (others := [name for name in found.others if name not in asked]):
        return chosen, ()
    text = f"Most columns are ratings, so factors leave out {listing(others, 12)}. {EVERY_INPUT}"
    return replace(chosen, exclude=(*chosen.exclude, *others)), (info("ratings-only", text),)


def name_stem(name: str) -> str:
    """What the items of one scale share: "trust" of trust2, "Q4" of Q4_2."""
    numbered = re.fullmatch(r"(.*?)[_ .]*\d+[_ ]?[rR]?", name)
    return numbered[1] if numbered else re.split(r"[_ .]", name)[0]


def _spans(prepared: Prepared, names: list[str]) -> dict[str, tuple[int, int]]:
    """The lowest and highest answer of each column that holds a few whole numbers."""
    table = prepared.table
    # The first rows rule out most measures, which spares a wide table's copy.
    first = column_array(table.frame.head(50), names)
    names = [x for x, cells in zip(names, first, strict=True) if not np.any(cells % 1 > 0)]
    if not names:
        return {}
    columns = column_array(prepared.frame.head(_ROWS_ENOUGH_FOR_RANGES), names)
    return {
        name: (int(low), int(high))
        for name, column, low, high in zip(names, columns, *extremes(columns), strict=True)
        if 0 < high - low < MOST_CATEGORIES and not np.any(column > np.floor(column))
    }
