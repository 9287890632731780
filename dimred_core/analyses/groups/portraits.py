"""Who the groups are: the columns that define them, and a name for each in the table's words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.k_means import centers_of
from dimred_core.analyses.groups.markers import distinct_names, ranked_markers, shares
from dimred_core.analyses.groups.profiles import category_levels, in_original_units
from dimred_core.data import averages
from dimred_core.data.correlation import standard_ranks
from dimred_core.data.features import Features, naming_features
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import may_describe
from dimred_core.data.sampling import sample_rows
from dimred_core.data.short_names import short_names
from dimred_core.notes import amount, level_name, upper_first

_ROWS_A_GROUP = 500
_MOST_COLUMNS, _MOST_MARKERS = 10, 20
_NOTABLE = 0.4  # standard deviations from the average
_TRUE_OF = 0.6  # of a group's rows, for a trait to be in its name
_FOR_LACKING = 0.7  # What a group has says more than what it lacks.
_NARROW = 0.7  # of the spread of all rows
_SAME_TRAIT = 0.9  # the correlation at which a second column would say nothing new
_USUAL_TRAITS, _MOST_TRAITS, _LONGEST = 2, 3, 48
_LONGEST_COLUMN = 36
_YES, _NO = {"yes", "true", "y"}, {"no", "false", "n", "none"}
_UNIT = re.compile(r",? (mm|cm|km|g|kg|pct|usd|eur|gbp)$")
_SAID_OF_A_ROW = re.compile(r"(is|female|male|married|senior|active)\b", re.IGNORECASE)
_OF_LENGTH = re.compile(r"tenure|length|duration", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Portraits:
    names: tuple[str, ...]  # "" where nothing stands out
    # A line for each group, by number, and the columns that define the groups.
    shifts: pd.DataFrame  # how far above or below the average, in standard deviations of ranks
    typical: pd.DataFrame  # the median, or the share of the rows
    is_share: tuple[bool, ...]
    noun: str = "column"  # or "word" or "gene", where those stand in for the columns


def portray(prepared: Prepared, labels: np.ndarray) -> Portraits:
    """`labels` number the groups from 1."""
    if features := naming_features(prepared):
        return _by_markers(features, labels)
    members = [np.flatnonzero(labels == number) for number in range(1, labels.max() + 1)]
    sampled = [rows[sample_rows(len(rows), _ROWS_A_GROUP, 0)] for rows in members]
    cells = in_original_units(prepared, np.concatenate(sampled))
    own = np.repeat(np.arange(len(members)), [len(rows) for rows in sampled])
    given = prepared.weights.given if prepared.weights else np.ones(len(labels))
    pairs = zip(members, sampled, strict=True)
    weights = np.concatenate([given[b] * given[a].sum() / given[b].sum() for a, b in pairs])
    scores = standard_ranks(cells.to_numpy())
    scores = scores - np.average(scores, axis=0, weights=weights)
    scores /= np.sqrt(np.average(scores**2, axis=0, weights=weights)) + 1e-12
    is_flag = (cells.isin([0, 1]) | cells.isna()).all().to_numpy()
    shifts = centers_of(scores * weights[:, None], own) / centers_of(weights[:, None], own)
    # That a row lacks one of many categories says little of who it is.
    strengths = np.where(_is_one_of_many(prepared, cells.columns) & (shifts < 0), 0, abs(shifts))
    # A group of most of the rows is near the average by its size alone, so it is given more say.
    rest = 1 - np.bincount(own, weights) / weights.sum()
    traits = [
        _traits(prepared, cells, scores, own == at, strengths[at] / _room(rest[at]), is_flag)
        if may_describe(len(rows))
        else []
        for at, rows in enumerate(members)
    ]
    shown = _defining(scores, strengths)
    columns, numbers = cells.columns[shown], np.arange(1, len(members) + 1)
    every_row = in_original_units(prepared, np.arange(len(labels)), columns)
    medians, means = (
        averages.by_group(average, every_row, labels, prepared.weights)
        for average in (averages.median, averages.mean)
    )
    typical = medians.mask(np.tile(is_flag[shown], (len(medians), 1)), means)
    # The figures of a tiny group would be those of its rows, and this chart is handed over.
    described = numbers[[may_describe(len(rows)) for rows in members]]
    typical = typical.loc[described].reindex(numbers)
    names = tuple(_told_apart(_names(traits), typical.loc[:, ~is_flag[shown]]))
    return Portraits(
        _with_the_rest(names, labels),
        pd.DataFrame(shifts[:, shown], numbers, columns).loc[described].reindex(numbers),
        typical,
        tuple(is_flag[shown].tolist()),
    )


def _told_apart(names: tuple[str, ...], medians: pd.DataFrame) -> Iterator[str]:
    """Steps of one scale have the same traits, so each is called by a median too."""
    for number, name in enumerate(names, start=1):
        alike = medians[[other == name for other in names]].dropna(axis=1)
        spelled = alike.map(lambda median: amount(median, 2))
        telling = [column for column in spelled if spelled[column].is_unique]
        if name and len(alike) > 1 and telling:
            name += f", {_words(telling[0])} near {spelled.loc[number, telling[0]]}"
        yield name


def _room(rest: float) -> float:
    """How far a group can be from the average, against one of half of the rows."""
    return min(2 * rest, 1) or 1


def _by_markers(features: Features, labels: np.ndarray) -> Portraits:
    masks = {number: labels == number for number in range(1, labels.max() + 1)}
    masks = {number: mask for number, mask in masks.items() if may_describe(mask.sum())}
    best = {number: ranked_markers(features, mask).tolist() for number, mask in masks.items()}
    # Each group's first marker, then each one's second, but shown in the order of the groups.
    turns = sorted((turn, n, at) for n, found in best.items() for turn, at in enumerate(found))
    owners: dict[int, int] = {}
    for _, number, at in turns:
        if len(owners) < _MOST_MARKERS:
            owners.setdefault(at, number)
    shown = np.array(sorted(owners, key=owners.__getitem__), int)
    numbers, columns = np.arange(1, labels.max() + 1), [features.names[at] for at in shown]
    lines = [shares(features, mask, shown) for mask in masks.values()]
    typical = pd.DataFrame(lines, list(masks), columns, float).reindex(numbers)
    overall = shares(features, np.ones(len(labels), bool), shown)
    each = ([features.names[at] for at in best.get(number, ())] for number in numbers)
    distinct = (distinct_names(names, features.noun) for names in each)
    return Portraits(
        _with_the_rest(tuple(", ".join(own[:_MOST_TRAITS]) for own in distinct), labels),
        (typical - overall) / np.sqrt(overall * (1 - overall)),
        typical,
        (True,) * len(shown),
        features.noun,
    )


def _is_one_of_many(prepared: Prepared, columns: pd.Index) -> np.ndarray:
    levels = category_levels(prepared).items()
    return columns.isin([name for name, (_, level) in levels if level.lower() not in _YES])


def _distinct(scores: np.ndarray, candidates: np.ndarray, most: int, limit: float) -> list[int]:
    chosen: list[int] = []
    for column in candidates.tolist():
        if len(chosen) == most:
            break
        if not chosen or np.abs(np.corrcoef(scores[:, [column, *chosen]].T)[0, 1:]).max() < limit:
            chosen.append(column)
    return chosen


def _defining(scores: np.ndarray, strengths: np.ndarray) -> list[int]:
    """Each group's strongest column first, then each one's second, so that all get their say."""
    turns = np.argsort(np.argsort(-strengths.round(9), axis=1, kind="stable"), axis=1)
    turns = np.where(strengths >= _NOTABLE, turns, strengths.shape[1]).min(axis=0)
    order = np.lexsort((-strengths.max(axis=0).round(9), turns))
    notable = order[strengths.max(axis=0)[order] >= min(_NOTABLE, strengths.max())]
    return _distinct(scores, notable[scores[:, notable].any(axis=0)], _MOST_COLUMNS, 0.999)


def _traits(
    prepared: Prepared,
    cells: pd.DataFrame,
    scores: np.ndarray,
    inside: np.ndarray,
    strengths: np.ndarray,
    is_flag: np.ndarray,
) -> list[str]:
    long = [name for name in prepared.preparer.inputs if len(name) > _LONGEST_COLUMN]
    short = dict(zip(long, short_names(long), strict=True))
    names = [short.get(name, name) for name in cells.columns]
    ours, above = scores[inside], scores[inside].mean(axis=0) > 0
    true_of = (np.where(above, ours, -ours) > 0).mean(axis=0)
    worth = np.where((strengths >= _NOTABLE) & (true_of >= _TRUE_OF), strengths * true_of, 0)
    worth = np.where(is_flag & ~above, worth * _FOR_LACKING, worth)
    order = np.argsort(-worth.round(9), kind="stable")[: np.count_nonzero(worth)]
    if not len(order):
        # A group in the middle of a scale is told by how narrow it is there.
        spreads = np.where(is_flag | ~scores.any(axis=0), np.inf, ours.std(axis=0))
        narrowest = int(spreads.argmin())
        level = _level_of(cells.iloc[:, narrowest], inside)
        return [f"{level} {_words(names[narrowest])}"] if spreads.min() < _NARROW else []
    levels = category_levels(prepared)

    def phrase(at: int) -> str:
        name, column = names[at], cells.iloc[:, at]
        if column.name in levels:
            source, level = levels[column.name]
            return _level_phrase(short.get(source, source), level, above[at])
        if not is_flag[at] and column.nunique() == 2:  # codes, of which neither is high or low
            return f"{_words(name)} {level_name(column.max() if above[at] else column.min())}"
        return _phrase(_words(name), above[at], is_flag[at])

    return [phrase(at) for at in _distinct(scores, order, _MOST_TRAITS, _SAME_TRAIT)]


def _level_of(column: pd.Series, inside: np.ndarray) -> str:
    """Where most rows share a column's lowest or highest value, that end is also the average."""
    usual = column[inside].median()
    if usual == column.min():
        return "no" if usual == 0 else "low"
    return "high" if usual == column.max() else "middling"


def _words(column: str) -> str:
    if column.isdigit():
        return f"column {column}"
    # A survey's grid repeats its question, and puts each item in brackets.
    item = re.fullmatch(r".+\[(.+)\]", column) if len(column) > _LONGEST_COLUMN else None
    words = _UNIT.sub("", " ".join((item[1] if item else column).replace("_", " ").split()))
    if len(words) > _LONGEST_COLUMN:
        words = f"{words[: _LONGEST_COLUMN // 2 - 1]}…{words[-_LONGEST_COLUMN // 2 :]}"
    return words or column


def _phrase(column: str, above: bool, is_flag: bool) -> str:
    if is_flag:
        lacking = "not" if _SAID_OF_A_ROW.match(column) else "no"
        column = re.sub(r"^(is|has) ", "", column)
        return column if above else f"{lacking} {column}"
    high, low = ("long", "short") if _OF_LENGTH.search(column) else ("high", "low")
    return f"{high if above else low} {column}"


def _level_phrase(column: str, level: str, above: bool) -> str:
    column = _words(column)
    if level.lower() in _YES | _NO:
        return _phrase(column, above and level.lower() in _YES, True)
    if len(level) < 3 or not level[0].isalpha():
        return f"{column} {level}"
    is_whole = level.lower().startswith("no ") or column.lower() in level.lower()
    return level if is_whole else f"{level} {column}"


def _names(traits: list[list[str]]) -> tuple[str, ...]:
    """As few traits as tell the groups apart."""
    names = []
    for own in traits:
        count = _USUAL_TRAITS if len(", ".join(own[:_USUAL_TRAITS])) <= _LONGEST else 1
        others = [other for other in traits if other is not own]
        while count < len(own) and any(set(own[:count]) <= set(x[:count]) for x in others):
            count += 1
        names.append(upper_first(", ".join(own[:count])))
    return tuple(names)


def _with_the_rest(names: tuple[str, ...], labels: np.ndarray) -> tuple[str, ...]:
    """Where one sizeable group has nothing of its own, it is what the others leave."""
    sizes = np.bincount(labels[labels > 0], minlength=len(names) + 1)[1:]
    nameless = [at for at, name in enumerate(names) if not name and may_describe(sizes[at])]
    return tuple(
        "The rest" if any(names) and nameless == [at] else name for at, name in enumerate(names)
    )
