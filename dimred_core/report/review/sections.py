"""A review's findings, each with its chart, in the order of the report."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.audit.figures import outlier_chart
from dimred_core.analyses.audit.findings import leading_issue
from dimred_core.analyses.components.figures import scree_chart
from dimred_core.analyses.components.findings import component_findings
from dimred_core.analyses.components.meaning import meaning_of
from dimred_core.analyses.confirmation import findings as cfa_words
from dimred_core.analyses.factors.figures import loadings_chart, means_chart, path_diagram
from dimred_core.analyses.factors.findings import factors_finding, reliability_finding
from dimred_core.analyses.groups import findings as group_words
from dimred_core.analyses.groups.figures import group_coloring, scores_chart
from dimred_core.analyses.groups.profile_findings import (
    associations_finding,
    profile_finding,
)
from dimred_core.analyses.labels.figures import overlap_chart
from dimred_core.analyses.labels.findings import label_finding
from dimred_core.analyses.maps.figures import map_with_twin
from dimred_core.analyses.maps.findings import fidelity_finding, map_caption
from dimred_core.analyses.prediction.figures import score_by_k_chart
from dimred_core.analyses.prediction.findings import prediction_findings
from dimred_core.figures.perceptual_map import perceptual_map
from dimred_core.figures.style import Chart
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.pca import PcaModel
from dimred_core.notes import Finding, counted, listing
from dimred_core.project.project import Pin
from dimred_core.report.findings import summary
from dimred_core.report.review.reviewed import Reviewed

MOST_SENTENCES = 5

_MOST_SUPPORTING, _MOST_PROFILE_COLUMNS = 7, 9
_BY_IMPORTANCE = (
    "map",
    "components",
    "prediction",
    "labels",
    "confirmation",
    "invariance",
    "factors",
    "profiles",
    "data",
)


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    title: str
    page: str  # where its evidence is in the app
    finding: Finding
    chart: Callable[[], Chart] | None = None  # drawn only when it is wanted
    supporting: tuple[Finding, ...] = ()
    table: pd.DataFrame | None = None
    sentence: str = ""  # for the summary, where the finding cannot stand alone


def all_sections(reviewed: Reviewed) -> list[Section]:
    """The review's sections and the pinned charts, in the analyst's order, dropped ones too."""
    makers = (_components, _factors, _confirmation, _map, _profiles, _labels, _prediction, _data)
    write_up = reviewed.project.write_up
    sections = [section for make in makers for section in make(reviewed)]
    sections += map(_pinned, write_up.pins)
    place = {key: at for at, key in enumerate(write_up.order)}
    return sorted(sections, key=lambda section: place.get(section.key, len(place)))


def kept_sections(reviewed: Reviewed) -> list[Section]:
    dropped = reviewed.project.write_up.dropped
    return [section for section in all_sections(reviewed) if section.key not in dropped]


def headline(reviewed: Reviewed) -> Finding | None:
    """The one verdict that stands above the sections: that there is nothing here."""
    advice, groups = reviewed.found.advice, reviewed.found.groups
    if advice is None or advice.suggested_k or groups is None or groups.having("holds"):
        return None
    return None if groups.too_few_rows or advice.columns == 1 else summary.no_structure(advice)


def summary_sentences(reviewed: Reviewed, sections: list[Section]) -> list[str]:
    """One sentence from each of the weightiest sections."""
    said = {
        section.key: section.sentence or summary.as_one_sentence(section.finding)
        for section in sections
        if section.key in _BY_IMPORTANCE
    }
    opening = [top.text for top in [headline(reviewed)] if top]
    if opening:
        said.pop("components", None)  # It would say the same again.
    weightiest = sorted(said, key=_BY_IMPORTANCE.index)[: MOST_SENTENCES - len(opening)]
    return opening + [sentence for key, sentence in said.items() if key in weightiest]


def _components(reviewed: Reviewed) -> Iterator[Section]:
    advice, result = reviewed.found.advice, reviewed.found.components
    if advice and result and isinstance(result.model, PcaModel):
        meaning = meaning_of(result.model, result.columns, reviewed.axis_names(result))
        first, *rest = component_findings(advice, meaning)
        yield Section(
            "components",
            "How many dimensions there are",
            "Components",
            first,
            lambda: scree_chart(advice),
            tuple(rest[:_MOST_SUPPORTING]) if advice.suggested_k else (),
            sentence=summary.dimensions_sentence(advice),
        )


def _factors(reviewed: Reviewed) -> Iterator[Section]:
    if result := reviewed.found.factors:
        names = reviewed.axis_names(result)
        tables, finding = FactorTables.of(result, names), factors_finding(result, names)
        yield Section(
            "factors",
            "What lies behind the columns",
            "Factors",
            finding,
            lambda: loadings_chart(result, names, narrow=True),
            (reliability_finding(tables),),
            sentence=summary.factors_sentence(tables, names) if finding.tone == "found" else "",
        )


def _confirmation(reviewed: Reviewed) -> Iterator[Section]:
    found = reviewed.found
    if tested := found.confirmation:
        yield Section(
            "confirmation",
            "Whether the factor model holds",
            "Factors",
            cfa_words.confirmation_finding(tested, found.model_origin),
            lambda: path_diagram(tested.loadings, tested.correlations),
            (cfa_words.validity_finding(tested),),
        )
    if across := found.invariance:
        means, margins = across.means, across.margins
        yield Section(
            "invariance",
            "Whether the items mean the same in every group",
            "Factors",
            cfa_words.invariance_finding(across),
            None if means is None or margins is None else lambda: means_chart(means, margins),
            table=cfa_words.invariance_table(across)
            .round(3)
            .astype("str")
            .fillna("")
            .reset_index(),
        )


def _map(reviewed: Reviewed) -> Iterator[Section]:
    found = reviewed.found
    result, groups = found.map, found.groups
    if result is None:
        return
    prepared = reviewed.prepared_for(result)
    findings = [
        groups and group_words.groups_finding(groups),
        found.examination and found.examination.finding,
        found.fidelity and fidelity_finding(found.fidelity),
    ]
    coloring, table = None, None
    if groups and groups.groups:
        names = reviewed.group_names
        coloring = group_coloring(groups, names)
        table = group_words.verdict_table(groups, names)[group_words.BRIEF_COLUMNS]

    def chart() -> Chart:
        if prepared.matrix:
            return perceptual_map(prepared, result, list(prepared.columns))
        caption = map_caption(result.method)
        if found.twin is not None:
            caption += " " + group_words.twin_caption(prepared.table.sparse is not None)
        return map_with_twin(prepared, result, found.twin, caption, coloring)

    if present := [finding for finding in findings if finding]:
        title = "Which groups are real" if groups else "What is close to what"
        sentence = summary.groups_sentence(groups, reviewed.group_names) if groups else ""
        yield Section("map", title, "Map", present[0], chart, tuple(present[1:]), table, sentence)


def _profiles(reviewed: Reviewed) -> Iterator[Section]:
    found = reviewed.found
    if not (found.groups and found.profiles):
        return
    names = group_words.group_names(found.groups, reviewed.group_names)
    shifts = reviewed.group_signatures[list(found.profiles)]
    # Each group's strongest column first, then each one's second, so that all get their say.
    turn = shifts.abs().rank(ascending=False, method="first").min(axis=1)
    leading = list(turn.nsmallest(_MOST_PROFILE_COLUMNS).index)
    finding = Finding("x", f"The groups that hold differ most in {listing(leading[:3])}.")
    each = [
        profile_finding(profile, is_discovery=True, subject=f"the rows of {names[number]}")
        for number, profile in found.profiles.items()
    ]
    sentence = ""
    if found.associations:
        outside = associations_finding(found.associations, names)
        if outside.tone == "found":
            strongest = next(one for one in found.associations if one.beyond_chance)
            finding, sentence = outside, summary.association_sentence(strongest, names)
        else:
            each.append(outside)

    def chart() -> Chart:
        drawn = scores_chart(shifts.loc[leading].T, names, "columns that most set them apart")
        return replace(
            drawn,
            caption="Each group's mean, in standard deviations above (+) or below (-) the average. "
            "These columns formed the groups, so they describe them and do not confirm them.",
        )

    title = "What sets the groups apart"
    yield Section("profiles", title, "Groups", finding, chart, tuple(each), sentence=sentence)


def _labels(reviewed: Reviewed) -> Iterator[Section]:
    check = reviewed.found.labels
    if check and check.checked and check.related:
        title = "Whether the labels fit"
        yield Section("labels", title, "Groups", label_finding(check), lambda: overlap_chart(check))


def _prediction(reviewed: Reviewed) -> Iterator[Section]:
    if prediction := reviewed.found.prediction:
        first, *rest = prediction_findings(prediction)
        title = "Whether reducing helps a model"
        yield Section(
            "prediction", title, "Predict", first, lambda: score_by_k_chart(prediction), tuple(rest)
        )


def _data(reviewed: Reviewed) -> Iterator[Section]:
    audit = reviewed.found.audit
    if (issue := leading_issue(audit)) is None:
        return
    finding, errors = issue.finding, audit.outliers.errors
    if errors and not reviewed.project.write_up.raw_rows:  # The audit's own words quote the cell.
        columns = listing(dict.fromkeys(error.column for error in errors))
        finding = Finding(
            "entry-errors",
            f"{counted(len(errors), 'likely entry error')} in {columns} stayed in the analysis.",
            "Such a value lies far beyond the rest of its column, in an otherwise ordinary row.",
            "caution",
        )
    chart = (lambda: outlier_chart(audit.outliers)) if errors else None
    yield Section("data", "What to mend in the data", "Data", finding, chart)


def _pinned(pin: Pin) -> Section:
    def chart() -> Chart:
        return Chart(pin.title, pin.caption, go.Figure(json.loads(pin.figure), _validate=False))

    finding = Finding("pin", "", f"Pinned by the analyst, with {pin.made_with}.", "nothing")
    return Section(pin.key, pin.title, "Report", finding, chart)
