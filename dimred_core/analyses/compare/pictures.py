"""Fit some trials, score each picture, and look in it for the table's groups."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.compare.trials import Trial
from dimred_core.analyses.groups.evidence import Groups
from dimred_core.analyses.groups.matching import SAME_GROUP, overlaps_in
from dimred_core.analyses.maps.fidelity import Fidelity, measure_fidelity
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.map_space import map_space, space_neighbors
from dimred_core.methods.maps import MapSettings
from dimred_core.methods.result import as_drawn
from dimred_core.notes import Note, warning
from dimred_core.parameters import Settings


@dataclass(frozen=True, eq=False)
class Picture:
    trial: Trial
    settings: Settings  # as really used
    points: np.ndarray  # two columns; a line for each of the user's rows, NaN if left out here
    fidelity: Fidelity | None
    variance: float | None  # the share that the picture holds, where that has a meaning
    overlaps: dict[int, float]  # for each group that holds or overlaps, by its number
    notes: tuple[Note, ...]

    @property
    def groups_back(self) -> list[int]:
        return [number for number, overlap in self.overlaps.items() if overlap >= SAME_GROUP]

    @property
    def groups_lost(self) -> list[int]:
        return [number for number, overlap in self.overlaps.items() if overlap < SAME_GROUP]


@dataclass(frozen=True, eq=False)
class Comparison:
    outcomes: tuple[Picture, ...]
    notes: tuple[Note, ...]  # a warning for each trial that could not be fitted, then the rest

    @property
    def real_groups(self) -> int:
        return len(self.outcomes[0].overlaps)


@stage
def compare(prepared: Prepared, groups: Groups, trials: tuple[Trial, ...]) -> Comparison:
    """`groups` are those of `prepared`. Previews are tuples of the outcomes so far."""
    with work.portion(0, 0.1):
        _search_once(prepared, trials)
    with work.portion(0.1, 1):
        attempts = work.fan_out(
            _attempt, trials, prepared, groups, text="Drawing each map", preview=_so_far
        )
    refusals = [attempt for attempt in attempts if isinstance(attempt, Note)]
    outcomes = _so_far(dict(enumerate(attempts)))
    if not outcomes:
        raise DimredError(refusals[0].text if refusals else "Choose something to compare.")
    return Comparison(outcomes, (*refusals, *(note for one in outcomes for note in one.notes)))


def _search_once(prepared: Prepared, trials: tuple[Trial, ...]) -> None:
    """Make the widest neighbour search first, so that each narrower one is a slice of it."""
    alike = (trial for trial in trials if trial.preparation == trials[0].preparation)
    mapped = [(one, one.settings) for one in alike if isinstance(one.settings, MapSettings)]
    needs = []
    with suppress(DimredError):  # which its trial will report
        for trial, settings in mapped:
            own, metric = _prepared_for(trial, prepared), settings.as_dict()["metric"]
            count = len(map_space(own, metric).values)
            needs.append((settings.neighbors_needed(count), metric, own))
    for width, metric, own in sorted(needs, key=lambda need: -need[0]):
        space_neighbors(own, metric, width)


def _attempt(trial: Trial, prepared: Prepared, groups: Groups) -> Picture | Note:
    try:
        own = _prepared_for(trial, prepared)
        result = fit_method(own, trial.method, trial.settings)
    except DimredError as refusal:
        return warning("trial-refused", f"{trial.title} is left out. {refusal}")
    drawn = as_drawn(result.points)
    shared = np.isin(own.rows, prepared.rows)
    positions = np.where(shared, np.searchsorted(prepared.rows, own.rows), -1)
    points = np.full((len(prepared.rows), 2), np.nan)
    points[positions[shared]] = drawn[shared]
    real = [group.number for group in groups.supported]
    labels = np.where(np.isnan(points[:, 0]), -1, groups.labels)
    overlaps = dict(enumerate(overlaps_in(labels, points), start=1)) if real else {}
    shares = result.model.variance_shares()
    return Picture(
        trial=trial.as_used(result.settings),
        settings=result.settings,
        points=points,
        fidelity=measure_fidelity(own, result),
        variance=None if shares is None else float(shares[:2].sum()),
        overlaps={number: overlaps.get(number, 0.0) for number in real},
        notes=tuple(
            replace(note, text=f"{trial.title}: {note.text}")
            for note in result.notes
            if note not in own.notes
        ),
    )


def _prepared_for(trial: Trial, prepared: Prepared) -> Prepared:
    own = prepare_for(trial.method, prepared.table, trial.preparation)
    if trial.preparation.sample and not np.array_equal(own.rows, prepared.rows):
        # Two samples would have few rows in common.
        whole = replace(trial.preparation, sample=None)
        return prepare_for(trial.method, prepared.table, whole, prepared.rows)
    return own


def _so_far(finished: dict[int, Picture | Note]) -> tuple[Picture, ...]:
    """Outcomes in order, without repeats."""
    distinct: dict[Trial, Picture] = {}
    for _, outcome in sorted(finished.items()):
        if isinstance(outcome, Picture):
            distinct.setdefault(
                replace(outcome.trial, title="", settings=outcome.settings), outcome
            )
    return tuple(distinct.values())
