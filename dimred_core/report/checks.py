"""One fit with its checks: what `dimred run` writes, a project saves and a replay repeats."""

from dataclasses import dataclass
from typing import Any

from dimred_core.analyses.components.findings import how_many_finding, picture_cautions
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.drift import drift_baseline
from dimred_core.analyses.factors.findings import factors_finding
from dimred_core.analyses.groups import Groups, judge_groups
from dimred_core.analyses.groups.findings import groups_finding
from dimred_core.analyses.labels.check import check_labels
from dimred_core.analyses.labels.findings import label_finding
from dimred_core.analyses.maps.fidelity import measure_fidelity, metric_of
from dimred_core.analyses.maps.findings import fidelity_finding, fidelity_notes
from dimred_core.analyses.maps.seeds import across_seeds
from dimred_core.analyses.prediction import PredictionSettings, score_by_k
from dimred_core.analyses.prediction.findings import prediction_findings
from dimred_core.data.prepare import Prepared
from dimred_core.methods.examination import examine
from dimred_core.methods.fitting import fit_method
from dimred_core.methods.result import Result
from dimred_core.notes import Finding, Note
from dimred_core.parameters import Settings
from dimred_core.plain import in_words, plain_values
from dimred_core.project.project import Fitted
from dimred_core.work import portion


@dataclass(frozen=True, eq=False)
class Checked:
    fitted: Fitted
    findings: tuple[Finding, ...]
    notes: tuple[Note, ...]
    groups: Groups | None


class _Record:
    def __init__(self, result: Result) -> None:
        self.keys: dict[str, Any] = {}
        self.findings: list[Finding] = []
        self.notes = list(result.notes)


def fit_and_check(
    prepared: Prepared,
    method: str,
    settings: Settings,
    seeds: int = 1,
    prediction: PredictionSettings | None = None,
) -> Checked:
    """Groups are judged with more than one seed, and labels checked if a label column was named."""
    fit_share = 0.8 / seeds
    with portion(0, fit_share):
        result = fit_method(prepared, method, settings)
    record, groups = _Record(result), None
    with portion(fit_share, 0.8):
        if seeds > 1:
            groups = _judge(record, prepared, result, seeds)
    with portion(0.8, 0.9):
        _score(record, prepared, result)
        if prepared.preparation.label and not prepared.matrix:
            check = check_labels(prepared, prepared.preparation.label, metric_of(result))
            record.keys["suspect_rows"] = check.suspect_rows
            record.findings.append(label_finding(check))
            record.notes += check.notes
    with portion(0.9, 1):
        if prediction is not None:
            scores = score_by_k(prepared.table, prepared.preparation, prediction, method, settings)
            record.keys["prediction"] = scores.summary()
            record.findings += prediction_findings(scores)
            record.notes += scores.notes
        baseline = drift_baseline(prepared, result)
    notes = tuple(dict.fromkeys(record.notes))
    summary = describe(result, notes, record.findings) | record.keys
    fitted = Fitted(result, baseline, plain_values(summary), seeds)
    return Checked(fitted, tuple(record.findings), notes, groups)


def describe(result: Result, notes: tuple[Note, ...], findings: list[Finding]) -> dict[str, Any]:
    """The keys of `result.json` that need no check."""
    preparation = result.preparation
    prepared_with = {"scaling": preparation.scaling} | preparation.changed()
    return {
        "method": result.method,
        "settings": result.settings.as_dict() | prepared_with,
        "rows": {"read": result.rows_read, "used": len(result.rows)},
        "columns": result.columns,
        **in_words(findings, notes),
        "data_digest": result.data_digest,
        "versions": result.versions,
        **result.model.summary(),
    }


def _judge(record: _Record, prepared: Prepared, result: Result, seeds: int) -> Groups:
    question = (prepared, result.method, result.requested, seeds)
    groups = judge_groups(*question)
    record.keys |= {"seeds": seeds, "groups": groups.summary()}
    record.keys["seed_agreement"] = across_seeds(*question).neighbors_agree
    record.findings.append(groups_finding(groups))
    record.notes += groups.notes
    return groups


def _score(record: _Record, prepared: Prepared, result: Result) -> None:
    """Components and factors are judged as models, and every other method as a picture."""
    if result.method == "pca":
        advice = advise(prepared)
        record.keys["suggested_k"] = advice.suggested_k
        record.findings += [how_many_finding(advice), *picture_cautions(advice)]
        return
    if result.method == "efa":
        record.findings.append(factors_finding(result))
        return
    if own := examine(prepared, result).finding:
        record.findings.append(own)
    if fidelity := measure_fidelity(prepared, result):
        scores = ("neighbors_kept", "trustworthiness", "continuity", "distances_kept")
        record.keys |= {name: getattr(fidelity, name) for name in scores}
        record.findings.append(fidelity_finding(fidelity))
        record.notes += fidelity_notes(fidelity)
