"""Whether whole numbers are counts of one thing, sorted into columns.

Ratings, pixels, marks and a player's statistics are whole numbers too, and dividing those by their
row's total would spoil them. `python -m benchmarks.kinds` measures these rules on public tables.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dimred_core.data.reading.codes import LONGEST_SCALE
from dimred_core.data.reading.naming import name_words

# Past these, there are too many points to name on one map, and rows are cases, not categories.
MOST_CROSSED_ROWS, MOST_CROSSED_COLUMNS = 100, 29
_FEWEST_NUMBERED = 8  # columns such as gene1, gene2, ...
_MANY_COLUMNS = 100
_FEWEST_ROWS, _HANDFUL, _FEW_ROWS = 4, 6, 12
_MOST_GAPS = 0.02
_SHORTEST_SCALE = 5
_UNEQUAL = 1.25  # the ninth decile of the rows' totals, over the first
_WIDE_SPREAD = 0.5  # a column's deviation, over its mean. Marks and sizes have about 0.2.
_LIKE_POISSON = 0.7  # Counts have a variance of at least their mean, and ratings have less.

_MEASURES = frozenset(re.findall(r"\w+", """
    age weight wt height ht length len width depth size area volume mass distance dist speed time
    duration minute min hour second sec day week wk month year yr date start end temp temperature
    pressure price cost income salary wage pay revenue profit sale expenditure spend budget gdp tax
    amount value rate ratio percent pct share index score mark grade rank rating level iq test exam
    quiz math maths english science reading writing pop population density elevation altitude
    latitude longitude calorie energy protein fat sugar sodium fiber dose hp mpg cyl power mean avg
    average median max sd number num count n total trial game played win won loss lost draw drawn
    point pts goal assist shot run hit rebound yard attendance q item question px pixel wave visit
    t rt band channel feature attack defense
"""))  # fmt: skip
_MARGINS = {"total", "totals", "sum", "all", "grand total", "row total", "gesamt", "summe",
            "totale", "totaal"}  # fmt: skip


def margin_among(names: Sequence[str], cells: np.ndarray) -> str | None:
    """A first or last column that is called a total, and is the sum of the others."""
    for at in (-1, 0) if len(names) > 2 else ():
        is_named = " ".join(name_words(names[at])) in _MARGINS
        if is_named and np.allclose(2 * np.nan_to_num(cells[:, at]), np.nansum(cells, axis=1)):
            return names[at]
    return None


def are_whole(cells: np.ndarray) -> bool:
    """Whether no cell is negative or has a fraction."""
    return not ((cells < 0).any() or (cells % 1 > 0).any())


def blanks_mean_none(cells: np.ndarray) -> bool:
    """A pivot table leaves a cell empty where nothing was counted, and so has no zeros."""
    return not (cells == 0).any()


def fits_one_map(rows: int, names: Sequence[str], either_way: bool = False) -> bool:
    """Whether counts of this shape are a cross-table, rather than a line for each case."""
    down, across = sorted((rows, len(names)), reverse=True) if either_way else (rows, len(names))
    is_small = down <= MOST_CROSSED_ROWS and across <= MOST_CROSSED_COLUMNS
    return is_small and not _are_numbered(names)


def may_be_cross_table(names: Sequence[str], cells: np.ndarray) -> bool:
    """Of a table whose only other column names its rows."""
    is_complete = blanks_mean_none(cells) or not np.isnan(cells).any()
    if len(cells) < 2 or len(names) < 2 or not (is_complete and are_whole(cells)):
        return False
    if _plainly_measured_share(names) >= 1 / 2 or not fits_one_map(len(cells), names):
        return False
    are_percentages = (np.abs(np.nansum(cells, axis=1) - 100) <= 2).all()
    return bool((cells > LONGEST_SCALE).any() and not are_percentages)


def is_cross_table(names: Sequence[str], cells: np.ndarray) -> bool:
    """Of those that may be: cells of one kind, which range from a few to many."""
    cells = np.nan_to_num(cells)
    means = cells.mean(axis=0)
    are_abbreviated = np.median([len(name) for name in names]) <= 2
    is_measured = _plainly_measured_share(names) >= 1 / 4
    if min(cells.shape) < 3 or are_abbreviated or is_measured or not means.all():
        return False
    has_wide_spread = np.median(cells.std(axis=0, ddof=1) / means) >= 0.7 * _WIDE_SPREAD
    # Columns in different units do not overlap.
    ordered = cells[:, np.argsort(means)]
    overlap = (ordered.max(axis=0)[:-1] >= ordered.min(axis=0)[1:]).all()
    # A population, beside its parts, leads in every row.
    has_a_whole = len(cells) > _FEW_ROWS and (cells.argmax(axis=1) == means.argmax()).all()
    if has_a_whole or _share_a_ceiling(cells):
        return False
    # A few rows cannot show that much, but their cells may stray from the margins as counts do.
    is_uneven = has_wide_spread or means.max() > 2 * means.min()
    is_small_tally = len(cells) <= _HANDFUL and is_uneven and _stray_like_counts(cells)
    return bool(is_small_tally or (has_wide_spread and overlap))


def are_rows_of_counts(names: Sequence[str], cells: np.ndarray) -> bool:
    """Many columns of one kind, which scatter as counts do, in rows with unequal totals."""
    is_wide = len(names) > MOST_CROSSED_COLUMNS or _are_numbered(names)
    if not is_wide or len(cells) < _FEWEST_ROWS or not are_whole(cells):
        return False
    if _measured_share(names) > 0.2 or np.isnan(cells).mean() > _MOST_GAPS:
        return False
    cells = np.nan_to_num(cells)
    cells = cells[cells.any(axis=1)][:, np.ptp(cells, axis=0) > 0]
    if len(cells) < _FEWEST_ROWS or cells.shape[1] < _FEWEST_NUMBERED:
        return False
    low, high = np.quantile(cells.sum(axis=1), [0.1, 0.9])
    means, variances = cells.mean(axis=0), cells.var(axis=0, ddof=1)
    if high < _UNEQUAL * low or np.mean(variances > _LIKE_POISSON * means) < 0.85:
        return False
    if _share_a_ceiling(cells) or _are_mostly_flags(cells) or _has_other_units(cells):
        return False
    is_skewed = np.median(np.mean((cells - means) ** 3, axis=0) / variances**1.5) > 0.3
    is_scattered = is_skewed and np.median(np.sqrt(variances) / means) >= _WIDE_SPREAD
    return bool(is_scattered or _scatter_grows_with_level(cells))


def _stray_like_counts(cells: np.ndarray) -> bool:
    """Chi-square for each degree of freedom is 1 for unrelated counts. Units put it anywhere."""
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    chi_square = np.sum((cells - expected) ** 2 / np.maximum(expected, 1e-9))
    return bool(0.3 < chi_square / ((len(cells) - 1) * (cells.shape[1] - 1)) < 30)


def _measured_share(names: Sequence[str]) -> float:
    words = (name_words(re.sub(r"\d+", " ", name)) for name in names)
    measured = [any(x in _MEASURES or x.removesuffix("s") in _MEASURES for x in y) for y in words]
    return sum(measured) / max(len(names), 1)


def _plainly_measured_share(names: Sequence[str]) -> float:
    """Names such as "Grade 1" and "Age 18-24" are classes of one measure, so they do not count."""
    plain = [name for name in names if not re.search(r"\d", name)]
    return _measured_share(plain) * len(plain) / len(names)


def _are_numbered(names: Sequence[str]) -> bool:
    """As in gene1, gene2 or ctrl_1, treated_1, and unlike the bands 18-24 and 25-34."""
    stems = Counter(x[1] for name in names if (x := re.fullmatch(r"(\D*[^\W\d]\D*)\d+", name)))
    numbered = sum(count for count in stems.values() if count > 2)
    return numbered >= max(_FEWEST_NUMBERED, 0.8 * len(names))


def _share_a_ceiling(cells: np.ndarray) -> bool:
    """Pixels, ratings and percentages stop at one value. Counts stop anywhere."""
    tops = cells.max(axis=0)
    at_the_top = np.count_nonzero(tops >= (0.97 if tops.max() < 256 else 1) * tops.max())
    busiest = tops[np.argsort(-cells.sum(axis=0))[: max(len(tops) // 2, 1)]]
    values, columns = np.unique(busiest, return_counts=True)
    at_one_value = columns[values >= _SHORTEST_SCALE].max(initial=0)
    return bool(at_the_top >= max(3, 0.1 * len(tops)) or at_one_value >= max(4, 0.4 * len(busiest)))


def _are_mostly_flags(cells: np.ndarray) -> bool:
    """A rare word is also 0 or 1, but a count that is often 1 is sometimes 2."""
    is_common = (cells > 0).sum(axis=0) >= np.clip(0.1 * len(cells), 10, 30)
    flags = np.count_nonzero(is_common & (cells.max(axis=0) == 1))
    return bool(cells.max() <= 2 or flags > 0.2 * max(is_common.sum(), 5))


def _has_other_units(cells: np.ndarray) -> bool:
    """An age or an amount among small counts would be most of each row's total."""
    sums = cells.sum(axis=0)
    return bool(sums.max() > 0.6 * sums.sum())


def _scatter_grows_with_level(cells: np.ndarray) -> bool:
    """For large counts, which are not skewed: what the totals leave grows with a column's mean."""
    means, totals = cells.mean(axis=0), cells.sum(axis=1)
    left = np.var(cells - np.outer(totals / totals.mean(), means), axis=0, ddof=1) + 1e-9
    low, high = np.quantile(means, [0.1, 0.9])
    follows = np.corrcoef(np.log(means), np.log(left))[0, 1] if high > 3 * low else 0
    return bool(follows > (0.8 if cells.shape[1] >= _MANY_COLUMNS else 0.9))
