"""Rows whose label disagrees with their neighbours in the original space."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.map_space import map_space, space_neighbors
from dimred_core.methods.neighbors import nearest_to
from dimred_core.notes import Note, info
from dimred_core.work import progress

NEIGHBORS = 15
MOST_CATEGORIES = 1_000
_FEWEST_ROWS = 20
_MOST_PAIRS = 4e9  # of rows to compare; past it, neighbours come from a sample
_BLOCK = 50_000
# A category has a place of its own if its rows' agreement closes this much of the way from
# chance to perfect. Only such a category can be contradicted, or suggested.
_COHERENT = 0.25
_BEYOND_CHANCE = 3.5  # standard errors, so that a small category is not coherent by luck
# Relative to each category's usual agreement, since a loose category's rows all have few of their
# own near them. A doubted row has this little of its own, and this much of the suggested one.
_DOUBTED, _SUPPORTED = 0.22, 0.7
_MAJORITY = 0.5  # of the neighbours, so that no other category has more


@dataclass(frozen=True, eq=False)
class LabelCheck:
    column: str
    suspects: pd.DataFrame  # row, label, likely, own_share, likely_share; the surest first
    categories: pd.DataFrame  # by name: rows, agreement, chance, coherent
    overlap: pd.DataFrame  # the share of each category's neighbours (a line) that are each other's
    neighbors: int
    notes: tuple[Note, ...] = ()

    @property
    def suspect_rows(self) -> np.ndarray:
        """Positions in the table, the surest first."""
        return self.suspects["row"].to_numpy()

    def suspects_among(self, prepared: Prepared) -> np.ndarray:
        """The same rows, as positions among the prepared ones."""
        return np.searchsorted(prepared.rows, self.suspect_rows)

    @property
    def checked(self) -> bool:
        return self.neighbors > 0

    @property
    def related(self) -> bool:
        """Whether the columns say enough about the labels to contradict any."""
        return int(self.categories["coherent"].sum()) >= 2


@stage
def check_labels(prepared: Prepared, column: str, metric: str = "euclidean") -> LabelCheck:
    """Flag a row if few of its neighbours share its label, and most share one other."""
    if column not in prepared.table.frame:
        raise DimredError(f"There is no column called {column!r} to check.")
    codes, names = pd.factorize(prepared.frame[column], sort=True)
    if reason := _why_not(prepared, column, codes):
        return _unchecked(column, reason)
    labeled = np.flatnonzero(codes >= 0)
    codes = codes[labeled]
    votes, voters, notes = _votes(prepared, metric, labeled, codes)
    names, k = pd.Index(names.astype(str)), votes.shape[1]

    # A category of five rows can fill only four places among a row's neighbours.
    sizes = np.bincount(codes[voters], minlength=len(names))
    room = np.clip(sizes - 1, 1, k)
    own = np.minimum((votes == codes[:, None]).sum(axis=1) / room[codes], 1)
    categories = _categories(own[voters], codes[voters], room, k).set_axis(names)
    categories.insert(0, "rows", np.bincount(codes))
    usual, coherent = categories["agreement"].to_numpy(), categories["coherent"].to_numpy()

    doubted = np.flatnonzero(coherent[codes] & (own <= _DOUBTED * usual[codes]))
    likely, support = _commonest(votes[doubted])
    flagged = coherent[likely] & (likely != codes[doubted])
    flagged &= support >= np.maximum(_MAJORITY * k, _SUPPORTED * usual[likely] * room[likely])
    doubted, likely, support = doubted[flagged], likely[flagged], support[flagged]
    suspects = pd.DataFrame(
        {
            "row": prepared.rows[labeled[doubted]],
            "label": names[codes[doubted]],
            "likely": names[likely],
            "own_share": (votes[doubted] == codes[doubted, None]).mean(axis=1),
            "likely_share": support / k,
        }
    )
    surest = np.argsort(suspects["own_share"] - suspects["likely_share"], kind="stable")
    ranked = suspects.iloc[surest].reset_index(drop=True)
    return LabelCheck(column, ranked, categories, _overlap(votes, codes, names), k, notes)


def _why_not(prepared: Prepared, column: str, codes: np.ndarray) -> str:
    sizes = np.bincount(codes[codes >= 0])
    if prepared.matrix:
        return "a matrix has no original rows to compare"
    if column in prepared.preparer.inputs:
        return "it is one of the analysed columns, so neighbours share it by construction"
    if sizes.sum() < _FEWEST_ROWS:
        return f"fewer than {_FEWEST_ROWS} rows have a label"
    if len(sizes) < 2:
        return "every row has the same label"
    if len(sizes) > MOST_CATEGORIES or sizes[sizes >= 5].sum() < sizes.sum() / 2:
        return f"its {len(sizes):,} different values are too many to be categories"
    return ""


def _unchecked(column: str, reason: str) -> LabelCheck:
    suspects = pd.DataFrame(columns=["row", "label", "likely", "own_share", "likely_share"])
    categories = pd.DataFrame(columns=["rows", "agreement", "chance", "coherent"])
    note = info("labels-unchecked", f"The labels in {column} were not checked, because {reason}.")
    return LabelCheck(column, suspects.astype({"row": int}), categories, pd.DataFrame(), 0, (note,))


def _votes(
    prepared: Prepared, metric: str, labeled: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, tuple[Note, ...]]:
    """The labels of each labelled row's neighbours, and the rows that had a vote.

    Copies of a row that share its label have one vote between them, and none on themselves.
    """
    space = map_space(prepared, metric)
    places = space.positions[labeled]
    kinds = places.astype(np.int64) * MOST_CATEGORIES + codes
    distinct = np.unique(kinds, return_index=True)[1]
    most = max(4_000, int(_MOST_PAIRS / len(codes)))
    k = max(1, min(NEIGHBORS, len(distinct) // 8))
    if len(space.values) == len(prepared.rows) == len(codes) <= most:
        return codes[space_neighbors(prepared, metric, k).indices], distinct, ()

    # Shuffled, or equal distances would favour the top of a file that is sorted by label.
    voters = np.random.default_rng(0).permutation(distinct)[:most]
    votes = np.empty((len(codes), k), np.int16)
    for start in range(0, len(codes), _BLOCK):
        progress(start / len(codes), "Checking labels")
        block = slice(start, start + _BLOCK)
        rows, among = space.values[places[block]], space.values[places[voters]]
        found = voters[nearest_to(rows, among, k + 1, space.metric).indices]
        itself_last = np.argsort(kinds[found] == kinds[block, None], axis=1, kind="stable")
        votes[block] = codes[np.take_along_axis(found, itself_last[:, :k], axis=1)]
    sampled = info(
        "labels-from-sample",
        f"Every label was compared with its neighbours among {most:,} sampled rows.",
    )
    return votes, voters, (sampled,) if len(distinct) > most else ()


def _categories(own: np.ndarray, codes: np.ndarray, room: np.ndarray, k: int) -> pd.DataFrame:
    sizes = np.bincount(codes, minlength=len(room))
    agreement = np.bincount(codes, own, len(room)) / np.maximum(sizes, 1)
    share = np.maximum(sizes - 1, 0) / (len(codes) - 1)
    chance = np.minimum(share * k / room, 1)
    # Twice the binomial variance, since neighbours are often mutual.
    error = np.sqrt(2 * share * (1 - share) * k / np.maximum(sizes, 1)) / room
    coherent = agreement - chance > np.maximum(_COHERENT * (1 - chance), _BEYOND_CHANCE * error)
    return pd.DataFrame({"agreement": agreement, "chance": chance, "coherent": coherent})


def _commonest(votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
    return votes[np.arange(len(votes)), support.argmax(axis=1)], support.max(axis=1)


def _overlap(votes: np.ndarray, codes: np.ndarray, names: pd.Index) -> pd.DataFrame:
    count = len(names)
    pairs = sum(np.bincount(codes * count + column, minlength=count**2) for column in votes.T)
    table = np.reshape(pairs, (count, count))
    return pd.DataFrame(table / table.sum(axis=1, keepdims=True), index=names, columns=names)
