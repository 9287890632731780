"""Compare a saved result with its refit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core.project.project import Fitted

_TOLERANCE = 1e-6  # relative
_NOT_RESULTS = ("notes", "findings", "versions", "data_digest")


@dataclass(frozen=True)
class Replayed:
    method: str
    same_data: bool
    differing: tuple[str, ...]  # "coordinates", and keys of result.json
    largest_move: float | None  # as a share of the saved map's reach; None if the shapes differ
    new_versions: Mapping[str, tuple[str, str]]


def compare(saved: Fitted, refitted: Fitted) -> Replayed:
    then, now = saved.result, refitted.result
    move = None
    if then.points.shape == now.points.shape:
        reach = np.abs(then.points - then.points.mean(axis=0)).max() or 1
        move = float(np.abs(then.points - now.points).max() / reach)
    differing = [*_differing_keys(saved.summary, refitted.summary)]
    if move is None or not move <= _TOLERANCE:
        differing.insert(0, "coordinates")
    versions = {
        name: (version, now.versions.get(name, "absent"))
        for name, version in then.versions.items()
        if version != now.versions.get(name)
    }
    same_data = then.data_digest == now.data_digest
    return Replayed(then.method, same_data, tuple(differing), move, versions)


def _differing_keys(then: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    return (key for key in then if key not in _NOT_RESULTS and not _same(then[key], now.get(key)))


def _same(then: Any, now: Any) -> bool:
    """A later version may add keys, so only the saved ones are compared."""
    if isinstance(then, Mapping):
        return isinstance(now, Mapping) and not any(_differing_keys(then, now))
    if isinstance(then, list | tuple):
        return (
            isinstance(now, list | tuple) and len(then) == len(now) and all(map(_same, then, now))
        )
    if isinstance(then, float) and isinstance(now, float | int):
        return abs(then - now) <= _TOLERANCE * max(abs(then), 1e-3)
    return bool(then == now)
