"""From a table and a method to a verdict for each group in its map."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core import work
from dimred_core.analyses.groups.candidates import Candidate, find_candidates
from dimred_core.analyses.groups.evidence import VERDICTS, Group, Groups, Recurrence, Verdict
from dimred_core.analyses.groups.islands import (
    Terrain,
    find_terrain,
    picture,
    smallest_group,
)
from dimred_core.analyses.groups.matching import match, matched_labels, overlap
from dimred_core.analyses.groups.space import gap_space
from dimred_core.analyses.maps.seeds import across_seeds
from dimred_core.analyses.maps.stand_ins import stand_in
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method
from dimred_core.notes import Note, info
from dimred_core.parameters import Settings

ROWS_JUDGED = 5_000
RESAMPLES = 3
RESAMPLE_SHARE = 0.8

OtherMap = tuple[np.ndarray, Terrain]
"""Another map: the positions of its rows among those judged, and what is seen in it."""


@stage
def judge_groups(prepared: Prepared, method: str, settings: Settings, seeds: int = 5) -> Groups:
    """Find the groups in the map that `settings` give, and test each."""
    if prepared.matrix:
        raise DimredError(
            f"Groups are checked against the original rows, and a {prepared.matrix} matrix has "
            "none. Open the table that it was made from."
        )
    with work.portion(0, 0.55):
        maps = [result.points for result in across_seeds(prepared, method, settings, seeds).results]
    judged = sample_rows(len(prepared.rows), ROWS_JUDGED, 0)
    notes = _notes(len(prepared.rows), len(judged))
    with work.portion(0.55, 0.7):
        candidates = candidates_in(prepared, maps[0])
    if not candidates:
        nowhere = np.full(len(maps[0]), -1, np.int16)
        return Groups(method, (), (nowhere,) * len(maps), len(judged), notes)

    reseeded = [(np.arange(len(judged)), find_terrain(points[judged])) for points in maps[1:]]
    with work.portion(0.7, 1):
        resampled = work.fan_out(
            _resample, range(RESAMPLES), prepared, method, settings, text="Trying other samples"
        )
    returns = [(_recurrence(one, reseeded), _recurrence(one, resampled)) for one in candidates]
    verdicts = verdicts_for(candidates, returns)
    order = sorted(range(len(candidates)), key=lambda at: VERDICTS.index(verdicts[at]))
    labels = _panel_labels([candidates[at] for at in order], reseeded, maps, judged)
    groups = tuple(
        Group(
            number=number,
            size=int(np.count_nonzero(labels[0] == number)),
            verdict=verdicts[at],
            seeds=returns[at][0],
            resamples=returns[at][1],
            nearest=order.index(candidates[at].nearest) + 1,
            gap=candidates[at].gap,
            islands=candidates[at].islands,
            columns=tuple(prepared.columns[position] for position in candidates[at].columns),
            copies=candidates[at].copies,
        )
        for number, at in enumerate(order, start=1)
    )
    return Groups(method, groups, labels, len(judged), notes)


def verdicts_for(
    candidates: list[Candidate], returns: list[tuple[Recurrence, Recurrence]]
) -> list[Verdict]:
    verdicts: list[Verdict] = []
    for candidate, (seeds, resamples) in zip(candidates, returns, strict=True):
        if candidate.columns and not candidate.parted:
            verdicts.append("one-column")
        elif seeds.steady and resamples.steady:
            verdicts.append("holds" if candidate.parted else "slice")
        else:
            verdicts.append("fragile")
    # What is left when a few fragile scraps are cut off is the table, not a group in it.
    return ["fragile" for _ in verdicts] if verdicts.count("holds") == 1 else verdicts


def candidates_in(prepared: Prepared, points: np.ndarray) -> list[Candidate]:
    """The part of the check that needs only one map. No group holds unless it is parted here."""
    judged = sample_rows(len(points), ROWS_JUDGED, 0)
    terrain = find_terrain(points[judged])
    if terrain.hills.max() < 1:
        return []
    return find_candidates(gap_space(prepared.values[judged]), terrain)


def overlaps_in(groups: Groups, points: np.ndarray, rows: np.ndarray | None = None) -> list[float]:
    """Each group's overlap with its match in any other map; see `SAME_GROUP`.

    If that map has other rows, `rows` gives each point's position among the groups' rows, or -1.
    """
    rows = np.arange(len(points)) if rows is None else rows
    shared = np.flatnonzero(rows >= 0)
    shared = shared[sample_rows(len(shared), ROWS_JUDGED, 0)]
    terrain, labels = find_terrain(points[shared]), groups.labels[rows[shared]]
    return [
        overlap(members, match(members, terrain, group.verdict in ("holds", "one-column")))
        for group in groups.groups
        for members in [labels == group.number]
    ]


def _resample(turn: int, prepared: Prepared, method: str, settings: Any) -> OtherMap:
    judged = sample_rows(len(prepared.rows), ROWS_JUDGED, 0)
    kept = sample_rows(len(judged), round(RESAMPLE_SHARE * len(judged)), seed=turn + 1)
    part = stand_in(prepared, f"resample {turn}", prepared.values[judged[kept]], judged[kept])
    if hasattr(settings, "seed"):
        settings = replace(settings, seed=settings.seed // 2 + 1_000 + turn)
    return kept, find_terrain(fit_method(part, method, settings).points)


def _match(candidate: Candidate, rows: np.ndarray, terrain: Terrain) -> np.ndarray:
    return match(candidate.members[rows], terrain, candidate.parted or bool(candidate.columns))


def _recurrence(candidate: Candidate, trials: list[OtherMap]) -> Recurrence:
    matches = [(rows, _match(candidate, rows, terrain)) for rows, terrain in trials]
    return Recurrence(tuple(overlap(candidate.members[rows], found) for rows, found in matches))


def _panel_labels(
    candidates: list[Candidate],
    reseeded: list[OtherMap],
    maps: list[np.ndarray],
    judged: np.ndarray,
) -> tuple[np.ndarray, ...]:
    members = [candidate.members for candidate in candidates]
    panels = [members, *([_match(one, *trial) for one in candidates] for trial in reseeded)]
    return tuple(
        _for_all_rows(matched_labels(members, matches), points, judged)
        for matches, points in zip(panels, maps, strict=True)
    )


def _for_all_rows(labels: np.ndarray, points: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Give a row that was not judged the label of the nearest one on the map that was."""
    from scipy.spatial import KDTree

    if len(judged) < len(points):
        points = picture(points)
        closest = KDTree(points[judged]).query(points, workers=work.threads())[1]
        closest[judged] = np.arange(len(judged))
        labels = labels[closest]
    return labels.astype(np.int16)


def _notes(rows: int, judged: int) -> tuple[Note, ...]:
    if judged == rows:
        return ()
    return (
        info(
            "judged-on-sample",
            f"Groups were judged on a fixed random sample of {judged:,} of the {rows:,} rows. "
            "Each other row joined the group of the nearest sampled row on the map. Islands of "
            f"under {smallest_group(rows):,} rows get no verdict.",
        ),
    )
