"""A study's outcomes as a project, holding as much of the data as the user allows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Analysis, Labeler, Task
from dimred_core.analyses.drift import drift_baseline
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.names import without_anchors
from dimred_core.data.preparation import Preparation
from dimred_core.notes import Finding
from dimred_core.project.project import Fitted, Project, WithheldModel, WriteUp
from dimred_core.report.discretion import Discretion
from dimred_core.report.pins import anonymous_pin
from dimred_core.report.review import Checks, Review

Holding = Literal["all", "needed", "none"]
"""The file itself; only coordinates, and the rows that a model is made of; nothing of any row."""

# Keys of `result.json` that are about columns, or about the table as a whole.
_ABOUT_NO_ROW = frozenset({
    "method", "rows", "columns", "data_digest", "versions", "chunked", "suggested_k",
    "eigenvalues", "singular_values", "variance_ratio", "loadings", "phi", "structure",
    "communalities", "uniquenesses", "ss_loadings", "kmo", "kmo_items", "bartlett", "fit", "scales",
    "stress", "neighbors_kept", "trustworthiness", "continuity", "distances_kept",
    "parallel_k", "reverse_keyed", "direction_undecided",
    "column_coordinates", "column_contributions", "column_cos2", "chi_square", "df", "p_value",
    "seeds", "seed_agreement", "groups", "prediction", "text",
})  # fmt: skip


def fitted_of(checks: Checks, holding: Holding) -> Fitted:
    """The first analysis's result, with what new rows and a replay are compared against."""
    lead = checks.analyses[0]
    assert isinstance(lead, MethodAnalysis)
    result = lead.result
    keeps_rows = result.model.keeps_rows or result.preparer.keeps_rows
    is_anonymous = holding == "none" or (holding == "needed" and not keeps_rows)
    question = (lead.prepared, result, is_anonymous)
    baseline = lead.study.runner(Task(drift_baseline, question, "Measuring the old rows"))
    return Fitted(result, baseline, checks.summary(), tuple(one.name for one in checks.analyses))


def labelers_of(analyses: Iterable[Analysis]) -> tuple[Labeler, ...]:
    return tuple(filter(None, (analysis.labeler for analysis in analyses)))


def project_of(bare: Project, found: Checks, holding: Holding) -> Project:
    """`bare` has the recipe, the write-up and any data."""
    discretion = Discretion(found.analyses[0].prepared)
    each = found.by_method().values() if isinstance(found, Review) else [found]
    findings = (
        finding
        for analysis in found.analyses
        if holding != "none" or discretion.allows(analysis.quoted_columns)
        for finding in analysis.verdicts
    )
    project = replace(
        bare,
        fitted=tuple(fitted_of(checks, holding) for checks in each),
        labelers=labelers_of(found.analyses),
        findings=tuple(findings),
    )
    return without_data(project, discretion) if holding == "none" else project


def led_by(project: Project, method: str) -> Project:
    """With this method's model first, which is the one that places new rows by default."""
    ordered = sorted(project.fitted, key=lambda one: one.result.method != method)
    return replace(project, fitted=tuple(ordered))


def with_view_of(project: Project, open_one: Project) -> Project:
    """The view may name rows and cells, so only a project that holds its data takes it."""
    if project.source is None:
        return project
    return replace(project, view=open_one.view, other_sheets=open_one.other_sheets)


def without_data(project: Project, discretion: Discretion) -> Project:
    """Built anew from parts that are about no single row, so that nothing else can come along.

    Its fitted results were made with the holding "none", and its findings may be handed over.
    """
    asked = project.recipe[Preparation]
    where, findings, old = discretion.preparation(asked).where, project.findings, project.write_up
    if where != asked.where:
        text = "The row filter is not in this project, since it names identifiers."
        findings += (Finding("filter-withheld", text, "Type it again with the data.", "caution"),)
    pins = tuple(filter(None, (anonymous_pin(pin, discretion) for pin in old.pins)))
    # Edits to the groups, and the anchors of their names, say which rows belong together.
    recipe = project.recipe.choose(Preparation, where=where).choose(GroupChoices, group_edits=())
    if project.recipe[GroupChoices].group_edits:
        text = "The edits to the groups are not in this project, since they name rows."
        detail = "New rows still get the edited groups."
        findings += (Finding("group-edits-withheld", text, detail, "caution"),)
    return Project(
        project.data_name,
        replace(recipe, names=without_anchors(recipe.names)),
        write_up=WriteUp(old.title, old.notes, pins, old.order, old.dropped),
        fitted=tuple(_without_rows(one, discretion) for one in project.fitted),
        labelers=tuple(one.without_rows() for one in project.labelers if not one.keeps_rows),
        findings=findings,
        data_digest=project.data_digest,
        roles=project.roles,
    )


def rows_held(project: Project) -> str:
    """What a project holds of single rows, in words; empty if nothing."""
    if project.source is not None:
        return "the whole table"
    if any(part.holds_rows for part in project.fitted) or any(
        one.keeps_rows for one in project.labelers
    ):
        return "the rows themselves, scaled, since new rows are placed among them"
    if any(len(one.result.points) for one in project.fitted):
        return "each row's coordinates, from which its values can be estimated"
    return ""


def _without_rows(fitted: Fitted, discretion: Discretion) -> Fitted:
    result, preparer = fitted.result, fitted.result.preparer
    model = WithheldModel() if fitted.holds_rows else result.model.without_rows()
    bare = replace(
        result,
        preparation=discretion.preparation(result.preparation),
        preparer=preparer.without_rows(),
        model=model,
        points=np.empty((0, result.points.shape[1])),
        rows=np.empty(0, int),
        index=pd.RangeIndex(0),
        notes=(),
    )
    summary = {key: value for key, value in fitted.summary.items() if key in _ABOUT_NO_ROW}
    return Fitted(bare, fitted.baseline, summary, fitted.analyses)
