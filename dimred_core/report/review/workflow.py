"""The whole workflow in one call, under the user's choices or else the defaults."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dimred_core.analyses.audit.checks import Audit, audit
from dimred_core.analyses.components.how_many import Advice, advise
from dimred_core.analyses.confirmation.choice import ModelSource, Origin, choose_model
from dimred_core.analyses.confirmation.confirmation import CfaSettings, Confirmation, confirm
from dimred_core.analyses.confirmation.invariance import Invariance, check_invariance
from dimred_core.analyses.factors.findings import is_readable, suits_factors
from dimred_core.analyses.groups import Groups, judge_groups, profile
from dimred_core.analyses.groups.outside import Association, associations
from dimred_core.analyses.groups.profiles import Profile
from dimred_core.analyses.labels.check import LabelCheck, check_labels
from dimred_core.analyses.maps.fidelity import Fidelity, measure_fidelity, metric_of
from dimred_core.analyses.maps.seeds import across_seeds
from dimred_core.analyses.maps.twin import fit_twin
from dimred_core.analyses.prediction import Prediction, score_by_k
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods import pca
from dimred_core.methods.base import Examination
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.examination import examine
from dimred_core.methods.fitting import fit_method, input_kind, prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.notes import Note, info
from dimred_core.project.recipe import Recipe, map_setup_of
from dimred_core.work import portion, progress

_MOST_PROFILED = 12


@dataclass(frozen=True, eq=False)
class Review:
    """A part is None where it does not apply to the data."""

    audit: Audit
    advice: Advice | None = None
    components: Result | None = None
    factors: Result | None = None
    model_origin: Origin = "theory"
    confirmation: Confirmation | None = None  # only if the user has built a model
    invariance: Invariance | None = None
    map: Result | None = None
    examination: Examination | None = None
    fidelity: Fidelity | None = None
    seeds: int = 1
    seed_agreement: float | None = None
    twin: np.ndarray | None = None
    groups: Groups | None = None
    profiles: Mapping[int, Profile] = field(default_factory=dict)  # of groups that hold, by number
    associations: tuple[Association, ...] = ()
    labels: LabelCheck | None = None
    prediction: Prediction | None = None
    skipped: tuple[Note, ...] = ()

    @property
    def results(self) -> list[Result]:
        return [result for result in (self.components, self.factors, self.map) if result]


def what_matters(table: Table, recipe: Recipe) -> Recipe:
    """The recipe without choices of view, so that a new colour needs no new review."""
    method = recipe.map_method(is_matrix=table.matrix is not None)
    sections = ("preparation", "pca", "efa", method, "prediction")
    kept = Recipe({name: dict(sorted(recipe.choices.get(name, {}).items())) for name in sections})
    if "step" in recipe.choices.get("factors", {}):  # The user has gone on from exploring.
        kept = kept.choose("factors", **recipe.settings("factors", ModelSource).as_dict())
        kept = kept.choose("cfa", **recipe.settings("cfa", CfaSettings).as_dict())
    return kept.choose("map", **replace(recipe.map, method=method, twin=True).as_dict())


@stage
def review(table: Table, recipe: Recipe, factor_names: tuple[str, ...] = ()) -> Review:
    prepared = prepare_for("pca", table, recipe.preparation)
    parts: dict[str, Any] = {"skipped": ()}

    @contextmanager
    def step(start: float, end: float, doing: str) -> Iterator[None]:
        """One method's refusal, of a tiny table say, does not end the review."""
        progress(start, doing)
        try:
            with portion(start, end):
                yield
        except DimredError as error:
            parts["skipped"] += (info("skipped", f"{doing} was skipped. {error}"),)

    progress(0, "Auditing the table")
    parts["audit"] = audit(prepared)
    with step(0.05, 0.1, "Counting components"):
        if input_kind(prepared) in pca.METHOD.takes:
            parts["advice"] = advice = advise(prepared)
            chosen = {"k": max(advice.suggested_k, 2), **recipe.choices.get("pca", {})}
            parts["components"] = fit_method(prepared, "pca", pca.PcaSettings.pick(chosen))
    with step(0.1, 0.2, "Looking for factors"):
        with_gaps = prepare_for("efa", table, recipe.preparation)
        is_wanted = recipe.choices.get("efa", {}).get("k") is not None or "cfa" in recipe.choices
        if is_wanted or (prepared.matrix in (None, "correlation") and suits_factors(with_gaps)):
            factors = fit_method(with_gaps, "efa", recipe.method_settings("efa"))
            parts["factors"] = factors if is_wanted or is_readable(factors) else None
    with step(0.2, 0.2, "Testing the factor model"):
        if "cfa" in recipe.choices:
            _confirm(parts, prepare_for("efa", table, recipe.preparation), recipe, factor_names)
    with step(0.2, 0.85, "Drawing the map"):
        _map_and_judge(parts, *map_setup_of(table, recipe))
    with step(0.85, 0.9, "Checking the labels"):
        if (column := _label_to_check(prepared)) and "map" in parts:
            parts["labels"] = check_labels(prepared, column, metric_of(parts["map"]))
    with step(0.9, 1, "Testing prediction"):
        if prepared.named(Role.TARGET):
            method = "pca" if table.sparse is None else "svd"
            parts["prediction"] = score_by_k(table, recipe.preparation, recipe.prediction, method)
    return Review(**parts)


def _confirm(
    parts: dict[str, Any], prepared: Prepared, recipe: Recipe, names: tuple[str, ...]
) -> None:
    source, settings = recipe.settings("factors", ModelSource), recipe.settings("cfa", CfaSettings)
    chosen = choose_model(prepared, source, settings, recipe.settings("efa", EfaSettings), names)
    parts["model_origin"] = chosen.origin
    parts["confirmation"] = confirm(prepared, chosen.settings, chosen.within)
    if chosen.settings.group:
        parts["invariance"] = check_invariance(prepared, chosen.settings)


def _map_and_judge(
    parts: dict[str, Any], prepared: Prepared, method: str, settings: Any, seeds: int
) -> None:
    with portion(0, 0.15):
        parts["map"] = result = fit_method(prepared, method, settings)
    with portion(0.15, 0.2):
        parts["examination"] = examine(prepared, result)
        parts["fidelity"] = measure_fidelity(prepared, result)
    if prepared.matrix or (seeds == 1 and find_method(method).varies_by_seed):
        return
    with portion(0.2, 0.6):
        runs = across_seeds(prepared, method, settings, seeds)
    parts |= {"seeds": seeds, "seed_agreement": runs.neighbors_agree}
    with portion(0.6, 0.85):
        parts["groups"] = groups = judge_groups(prepared, method, settings, seeds)
    with portion(0.85, 1):
        parts["twin"] = fit_twin(prepared, method, settings)
    if holding := [group.number for group in groups.having("holds")]:
        parts["profiles"] = {
            number: profile(prepared, groups.labels == number)
            for number in holding[:_MOST_PROFILED]
        }
        held = np.where(np.isin(groups.labels, holding), groups.labels, -1)
        parts["associations"] = associations(prepared, held)


def _label_to_check(prepared: Prepared) -> str | None:
    """The column that the user named, or else a table's only label."""
    if prepared.matrix:
        return None
    labels = prepared.named(Role.LABEL)
    return prepared.preparation.label or (labels[0] if len(labels) == 1 else None)
