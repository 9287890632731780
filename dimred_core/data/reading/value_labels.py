"""What the value labels and declared levels of a statistical file say about its codes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from dimred_core.data.reading.numbers import means_missing
from dimred_core.data.reading.options import Rule, to_undo
from dimred_core.data.reading.source import RawColumn
from dimred_core.data.reading.words import is_answer, scale_steps
from dimred_core.notes import Note, info, listing

_FEWEST_IN_A_BATTERY = 3


def order_by_labels(columns: Sequence[RawColumn]) -> list[Note]:
    """Survey tools number answers as they were typed in, which may not be the scale's order."""
    scales = [(column, *scale) for column in columns if (scale := _scale_of(column))]
    rising = {number for _, number, steps, _ in scales if _is_sorted(steps.values())}
    changed = []
    for column, number, steps, is_even in scales:
        order = [*steps.values()]
        # Codes that run backwards are in order too, unless others on that scale run forwards.
        in_order = _is_sorted(order) or (_is_sorted(order[::-1]) and number not in rising)
        ranks = sorted(set(order))
        scores = {
            code: code if in_order and is_even else ranks.index(step) + 1.0
            for code, step in steps.items()
        }
        cells = np.full(len(column.cells), np.nan)
        for code, score in scores.items():
            cells[column.cells == code] = score
        if not np.array_equal(cells, column.cells, equal_nan=True):
            words = [(word, scores[code]) for word, code in column.words if code in scores]
            column.cells, column.words = cells, tuple(sorted(words, key=lambda pair: pair[1]))
            changed.append(column.name)
    text = (
        f"Scored by their value labels, since their codes are not the steps of the scale: "
        f"{listing(changed, most=8)}. {to_undo(Rule.LABEL_ORDER)}"
    )
    return [info("labels-scored", text)] if changed else []


def _scale_of(column: RawColumn) -> tuple[int, dict[float, int], bool] | None:
    """Which scale the labels are on, each code's step on it, and whether the codes may stay."""
    if not column.words or not isinstance(column.cells, np.ndarray) or column.cells.dtype != float:
        return None
    labelled = sorted(column.words, key=lambda pair: pair[1])
    answers = {code: word for word, code in labelled if not means_missing(word)}
    given = column.cells[~np.isnan(column.cells)]
    if len(answers) < 3 or not np.isin(given, [code for _, code in labelled]).all():
        return None
    if not (scale := scale_steps([*answers.values()])):
        return None
    number, steps, is_two_sided = scale
    # Uneven codes for never, monthly and weekly may be meant as amounts.
    is_even = not is_two_sided or np.ptp(np.diff([*answers])) == 0
    return number, dict(zip(answers, steps, strict=True)), bool(is_even)


def _is_sorted(steps: Collection[int]) -> bool:
    return list(steps) == sorted(steps)


def mark_categories(nominal: Sequence[RawColumn]) -> None:
    """SPSS calls any column with few values nominal, unasked, so the items of a scale often are."""
    numbers = [column for column in nominal if isinstance(column.cells, np.ndarray)]
    # Items share their labels or, if they have none, a name such as q1, q2, q3.
    kinds = [column.words or re.sub(r"\d+[a-z]?", "0", column.name) for column in numbers]
    alike = Counter(kinds)
    for column, kind in zip(numbers, kinds, strict=True):
        is_scale = sum(is_answer(word) for word, _ in column.words) > 1
        column.is_nominal = not is_scale and alike[kind] < _FEWEST_IN_A_BATTERY
