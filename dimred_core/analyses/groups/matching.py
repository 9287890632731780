"""Finding a group again in another map."""

import numpy as np

from dimred_core.analyses.groups.islands import Terrain

# Under this overlap, a seed's panel shows the group as gone.
_RECOGNIZABLE = 0.5


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Jaccard's index of two masks."""
    return float((one & other).sum() / max((one | other).sum(), 1))


def match(members: np.ndarray, terrain: Terrain, in_pieces: bool) -> np.ndarray:
    """Mark the rows that stand for a group in another map.

    A group that the original columns vouch for may be drawn `in_pieces`, or touching another, so
    long as its rows keep to themselves. Any other must be one island again.
    """
    parts = (terrain.hills if in_pieces else terrain.islands) + 1
    sizes, shared = np.bincount(parts), np.bincount(parts, members)
    shared[0] = 0
    if in_pieces:
        return (2 * shared > sizes)[parts]
    if parts.max() < 2:  # The whole map is one island.
        return np.zeros_like(members)
    return parts == 1 + np.argmax((shared / (sizes + members.sum() - shared + 1e-9))[1:])


def matched_labels(members: list[np.ndarray], matches: list[np.ndarray]) -> np.ndarray:
    """Number each row by the group that it stands for. The better match has a contested row."""
    labels = np.full(len(members[0]), -1)
    overlaps = [overlap(*pair) for pair in zip(members, matches, strict=True)]
    for position in np.argsort(overlaps):
        if overlaps[position] >= _RECOGNIZABLE:
            labels[matches[position]] = position + 1
    return labels
