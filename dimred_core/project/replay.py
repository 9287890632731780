"""Compare a saved result with its refit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core.methods.result import Result
from dimred_core.notes import Finding, listing
from dimred_core.project.project import Fitted

_TOLERANCE = 1e-6  # relative
_NOT_RESULTS = ("settings", "notes", "findings", "versions", "data_digest")


@dataclass(frozen=True)
class Replayed:
    method: str
    same_data: bool
    differing: tuple[str, ...]  # "coordinates", and keys of result.json
    largest_move: float | None  # as a share of the saved map's reach; None if the shapes differ
    new_versions: Mapping[str, tuple[str, str]]
    is_revised: bool  # The method itself has changed since.


def compare(saved: Fitted, now: Result, summary: Mapping[str, Any]) -> Replayed:
    then = saved.result
    move = None
    if then.points.shape == now.points.shape:
        reach = np.abs(then.points - then.points.mean(axis=0)).max() or 1
        move = float(np.abs(then.points - now.points).max() / reach)
    differing = [*_differing_keys(saved.summary, summary)]
    # A project without its data has no coordinates to compare.
    if len(then.points) and (move is None or not move <= _TOLERANCE):
        differing.insert(0, "coordinates")
    versions = {
        name: (version, now.versions.get(name, "absent"))
        for name, version in then.versions.items()
        if version != now.versions.get(name)
    }
    same_data = then.data_digest == now.data_digest
    is_revised = then.revision != now.revision
    return Replayed(then.method, same_data, tuple(differing), move, versions, is_revised)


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


def replay_findings(comparisons: list[Replayed]) -> list[Finding]:
    first = comparisons[0]
    data = "matches the data" if first.same_data else "differs from the data"
    findings = [Finding("replay-data", f"This file {data} that the project was fitted to.")]
    for found in comparisons:
        if not found.differing:
            findings.append(Finding("replay-matches", f"The {found.method} result matches."))
            continue
        text = f"The {found.method} result differs in {listing(found.differing, most=20)}."
        if "coordinates" in found.differing and found.largest_move is not None:
            text += f" The largest move is {100 * found.largest_move:.2g}% of the map's reach."
        findings.append(Finding("replay-differs", text, tone="caution"))
        if found.is_revised:
            text = (
                f"Dimred's {found.method} method has changed since this project was saved, so a "
                "refit gives another result even from the same data and seed. The saved result "
                "is intact: it opens, and places new rows, as it did."
            )
            findings.append(Finding("method-revised", text))
    if first.new_versions:
        changes = (f"{name} {old} is now {new}" for name, (old, new) in first.new_versions.items())
        findings.append(
            Finding("versions-changed", f"Versions have changed: {listing(changes, most=20)}.")
        )
    return findings
