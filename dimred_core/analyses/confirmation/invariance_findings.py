"""Whether a factor model holds across groups, in words and tables."""

from dataclasses import asdict

import pandas as pd

from dimred_core.analyses.confirmation.breaks import CFI_DROP, MARKED_GAP, Break
from dimred_core.analyses.confirmation.findings import shortfall
from dimred_core.analyses.confirmation.invariance import Invariance
from dimred_core.methods.factors.tables import FIT_LABELS
from dimred_core.notes import Finding, listing

NO_BREAKS = "None was found."
PARTS = {
    "thresholds": "thresholds",
    "metric": "loading",
    "scalar": "intercept",
    "strict": "residual spread",
}
_FEW_ROWS = 100  # in a group; with fewer, a gap of MARKED_GAP is nearly always missed


def invariance_rule(tested: Invariance) -> str:
    noun = "cases" if tested.answers.design.is_frequency else "rows"
    sizes = listing(f"{name} ({rows:,} {noun})" for name, rows in tested.groups.items())
    cuts = "Thresholds makes the answers' cut points equal. " * ("thresholds" in tested.layouts)
    scaled = " Differences are scaled tests." * (tested.settings.estimator != "ml")
    return (
        f"Compared: {sizes}. Configural: the same items form the same factors. {cuts}Metric adds "
        "equal loadings, scalar equal intercepts, and strict equal residual variances. A level "
        f"fails if CFI falls by more than {CFI_DROP} or one item differs by {MARKED_GAP} standard "
        f"deviations, beyond chance.{scaled}"
    )


def invariance_finding(tested: Invariance) -> Finding:
    column, configural = tested.column, tested.steps[0].fit
    if not configural.items_related:
        text = "The items are unrelated, so there is nothing to compare."
        return Finding("items-unrelated", text, tone="nothing")
    biased = [found for found in tested.breaks if found.level != "strict"]
    items = listing(dict.fromkeys(tested.label(found.item) for found in biased))
    detail = [_break_sentence(x, tested.label(x.item)) for x in (biased or tested.breaks)[:3]]
    if configural.falls_short or not tested.proper:
        why = shortfall(configural) if configural.falls_short else "some estimates are impossible"
        text = (
            f"The model itself falls short within the groups of {column} ({why}), so do not "
            "compare factor means on it."
        )
        text += f" Invariance is also broken by {items}." * bool(items)
        detail.append("Mend the model, or compare one factor at a time.")
        return Finding("configural-fails", text, " ".join(detail), "caution")
    code, text = _verdict(tested, items)
    if code == "invariant" and (fewest := min(tested.groups.values())) < _FEW_ROWS:
        detail.append(f"With only {fewest} rows in a group, a modest difference would be missed.")
    if code == "invariant" and configural.is_rejected and configural.misses(robust=True):
        detail.append(f"The model itself is in doubt: {shortfall(configural, robust=True)}.")
    is_sound = code == "invariant" and len(detail) == len(tested.breaks[:3])
    return Finding(code, text, " ".join(detail), "found" if is_sound else "caution")


def _verdict(tested: Invariance, biased: str) -> tuple[str, str]:
    column, outcomes = tested.column, tested.outcomes
    if tested.means is not None and biased:
        return "partly-invariant", (
            f"Invariance across {column} is partial: it is broken by {biased}. Factor means can be "
            "compared once that is allowed for, but plain sums of items cannot."
        )
    if tested.means is not None:
        level = "strict" if outcomes["strict"] == "holds" else "scalar"
        return "invariant", (
            f"The items measure the same thing across {column} ({level} invariance), so factor "
            "means can be compared."
        )
    if outcomes["metric"] in ("holds", "partial"):
        how = "fails" if outcomes["scalar"] == "fails" else "cannot be shown"
        return "scalar-fails", (
            f"Scalar invariance {how} across {column}. The factors' correlations can be compared, "
            "but not their means."
        )
    if "fails" not in outcomes.values():
        return "invariance-untested", f"Invariance across {column} could not be tested."
    return "not-invariant", (
        f"The items do not measure the same thing across {column}. Do not compare groups."
    )


def _break_sentence(found: Break, item: str) -> str:
    part = "A threshold" if found.level == "thresholds" else f"The {PARTS[found.level]}"
    return (
        f"{part} of {item} is {found.gap:.2f} standard deviations higher for "
        f"{found.highest} than for {found.lowest}."
    )


def invariance_table(tested: Invariance) -> pd.DataFrame:
    lines = {}
    for step in tested.steps:
        fit = asdict(step.fit)
        line: dict[str, object] = {"Verdict": step.verdict}
        line |= {FIT_LABELS[key]: fit[key] for key in ("chisq", "df", "cfi", "rmsea", "srmr")}
        if step.difference:
            changes = (*asdict(step.difference).values(), step.cfi_change, step.rmsea_change)
            line |= dict(zip(("Δχ²", "Δdf", "p", "ΔCFI", "ΔRMSEA"), changes, strict=True))
        lines[step.name.capitalize()] = line | {"Against": step.against}
    table = pd.DataFrame.from_dict(lines, orient="index").rename_axis("Model")
    return table[[*table.columns.drop("Against"), "Against"]]


def breaks_table(tested: Invariance) -> pd.DataFrame:
    lines = [
        (found.item, PARTS[found.level], found.gap, found.highest, found.lowest, found.chisq)
        for found in tested.breaks
    ]
    headers = ["Item", "What differs", "Gap in standard deviations", "Highest", "Lowest", "Δχ²"]
    return pd.DataFrame(lines, columns=headers)
