"""Whether a factor model holds, and holds across groups, in words."""

from dataclasses import asdict
from itertools import combinations

import pandas as pd

from dimred_core.analyses.confirmation.choice import Origin
from dimred_core.analyses.confirmation.confirmation import Confirmation
from dimred_core.analyses.confirmation.indices import LIMITS, FitIndices
from dimred_core.analyses.confirmation.invariance import CFI_DROP, MARKED_GAP, Break, Invariance
from dimred_core.analyses.factors.findings import RELIABLE, chi_square_words
from dimred_core.methods.factors.scales import SALIENT
from dimred_core.methods.factors.tables import FIT_LABELS, fit_table
from dimred_core.notes import Finding, listing

LEAST_AVE, MOST_HTMT = 0.5, 0.85
_POOR_RMSEA = 0.1
INVARIANCE_RULE = (
    "Configural: the same items form the same factors. Metric adds equal loadings, scalar equal "
    "intercepts, and strict equal residual variances. A level fails if CFI falls by more than "
    f"{CFI_DROP} or one item differs by {MARKED_GAP} standard deviations, beyond chance."
)
MODIFICATION_RULE = (
    "How far chi-square would fall if one more parameter were free. A model changed on this "
    "advice is exploratory again, and needs new rows to confirm it."
)
_HEADERS = {
    "estimate": "Estimate",
    "se": "Standard error",
    "standardized": "Standardised",
    "items": "Items",
    "composite_reliability": "Composite reliability",
    "ave": "AVE",
    "modification_index": "Δχ²",
    "expected_change": "Expected change",
}
_PARTS = {"metric": "loading", "scalar": "intercept", "strict": "residual spread"}


def _fit_sentence(fit: FitIndices) -> str:
    test = chi_square_words(fit.chisq, fit.df, fit.p)
    return (
        f"{test}; CFI {fit.cfi:.3f}; TLI {fit.tli:.3f}; RMSEA "
        f"{fit.rmsea:.3f} ({fit.rmsea_low:.3f} to {fit.rmsea_high:.3f}); SRMR {fit.srmr:.3f}."
    )


def _shortfall(fit: FitIndices) -> str:
    """Empty if the fit is acceptable, or if chi-square cannot tell it from a perfect one."""
    if fit.p is None or fit.p > 0.05:
        return ""
    return listing(
        f"{name.upper()} {getattr(fit, name):.3f} is {'below' if name == 'cfi' else 'above'} "
        f"{LIMITS[name][1]:.2f}"
        for name in fit.misses()
    )


def confirmation_finding(tested: Confirmation, origin: Origin = "theory") -> Finding:
    fit, detail = tested.fit, _fit_sentence(tested.fit)
    rows = f"{tested.rows:,} {'held-out ' * (origin == 'other rows')}rows"
    if not fit.items_related:
        text = "There is nothing to confirm: the items are no more related than chance allows."
        return Finding(
            "items-unrelated",
            text,
            "Any model fits unrelated items, so the fit means nothing.",
            "nothing",
        )
    if hollow := listing(tested.hollow_factors(SALIENT)):
        return Finding(
            "hollow-factor",
            f"The model is not confirmed: the items of {hollow} share too little.",
            detail,
            "caution",
        )
    if not tested.proper:
        return Finding(
            "improper-model",
            "The model is not confirmed: some estimates are impossible.",
            detail,
            "caution",
        )
    if fit.df == 0:
        text = "The model has no degrees of freedom: it fits any data, so it cannot be tested."
        return Finding(
            "untestable-model", text, "Add an item to test it. The estimates still hold.", "caution"
        )
    if shortfall := _shortfall(fit):
        return Finding(
            "model-falls-short", f"The model falls short on {rows}: {shortfall}.", detail, "caution"
        )
    if fit.misses() or (fit.rmsea_high > _POOR_RMSEA and (fit.p or 0) > 0.05):
        text = f"The model is not rejected, but {rows} are too few to show that it fits."
        return Finding("too-few-rows", text, detail, "caution")
    text = f"The model fits {rows} {'acceptably' if fit.misses(good=True) else 'well'}."
    if origin == "same rows":
        return Finding(
            "model-fits-own-rows",
            f"{text} They also suggested it, so it is not confirmed.",
            detail,
            "caution",
        )
    return Finding("model-fits", text, detail)


def validity_finding(tested: Confirmation) -> Finding:
    table = tested.validity[tested.validity["items"] > 1]
    if table.empty or not tested.fit.items_related or not tested.proper:
        return Finding(
            "validity-unjudged", "Validity cannot be judged for this model.", tone="nothing"
        )
    unreliable = listing(table.index[table["composite_reliability"] < RELIABLE])
    diffuse = listing(table.index[table["ave"] < LEAST_AVE])
    faults = [f"composite reliability is below {RELIABLE} for {unreliable}"] * bool(unreliable)
    faults += [f"AVE is below {LEAST_AVE} for {diffuse}"] * bool(diffuse)
    text = (
        f"Convergent validity is in doubt: {'; '.join(faults)}."
        if faults
        else "Convergent validity holds: every factor is reliable, and explains at least half of "
        "its items' variance."
    )
    ratios = {pair: tested.htmt.loc[pair] for pair in combinations(table.index, 2)}
    if alike := [f"{a} with {b} ({x:.2f})" for (a, b), x in ratios.items() if x >= MOST_HTMT]:
        text += f" Discriminant validity fails: HTMT reaches {MOST_HTMT} for {listing(alike)}."
    elif ratios:
        text += f" Discriminant validity holds: HTMT is at most {max(ratios.values()):.2f}."
    detail = (
        "AVE is the share of its items' variance that a factor explains. HTMT estimates how "
        "strongly two factors correlate; near 1, they are one."
    )
    return Finding("validity", text, detail, "caution" if faults or alike else "found")


def confirmation_tables(tested: Confirmation) -> dict[str, pd.DataFrame]:
    """Every table of a tested model, under headers for reading."""
    tables = {
        "Fit": fit_table(tested.fit),
        "Estimates": _one_name(tested.parameters),
        "Validity": tested.validity,
        "HTMT": tested.htmt,
        "Modification indices": _one_name(tested.modifications),
    }
    return {
        title: table.rename(columns={} if title == "HTMT" else _HEADERS).reset_index(
            drop=isinstance(table.index, pd.RangeIndex), names="Factor", allow_duplicates=True
        )
        for title, table in tables.items()
    }


def _one_name(table: pd.DataFrame) -> pd.DataFrame:
    """A cell that holds only =~ would be taken for a formula."""
    parts = ["left", "operator", "right"]
    names = [" ".join(line) for line in table[parts].to_numpy()]
    return pd.concat([pd.DataFrame({"Parameter": names}), table.drop(columns=parts)], axis=1)


def group_sizes(tested: Invariance) -> str:
    sizes = (f"{name} ({rows:,} rows)" for name, rows in tested.groups.items())
    return f"Compared: {listing(sizes)}."


def invariance_finding(tested: Invariance) -> Finding:
    column, outcomes, configural = tested.column, tested.outcomes, tested.steps[0].fit
    if not configural.items_related:
        return Finding(
            "items-unrelated",
            "The items are unrelated, so there is nothing to compare.",
            tone="nothing",
        )
    biased = [found for found in tested.breaks if found.level != "strict"]
    items = listing(dict.fromkeys(found.item for found in biased))
    if outcomes["metric"] == "fails":
        text = f"The items do not measure the same thing across {column}. Do not compare groups."
    elif outcomes["scalar"] == "fails":
        text = (
            f"Scalar invariance fails across {column}. The factors' correlations can be compared, "
            "but not their means."
        )
    elif biased:
        text = (
            f"Invariance across {column} is partial: it is broken by {items}. Factor means can be "
            "compared once that is allowed for, but plain sums of items cannot."
        )
    else:
        level = "strict" if outcomes["strict"] == "holds" else "scalar"
        text = (
            f"The items measure the same thing across {column} ({level} invariance), so factor "
            "means can be compared."
        )
    detail = " ".join(map(_break_sentence, (biased or tested.breaks)[:3]))
    if shortfall := _shortfall(configural):
        detail += f" Read this with care: the model itself falls short, as {shortfall}."
    sound = outcomes["scalar"] == "holds" and not shortfall
    return Finding("invariance", text, detail.strip(), "found" if sound else "caution")


def _break_sentence(found: Break) -> str:
    return (
        f"The {_PARTS[found.level]} of {found.item} is {found.gap:.2f} standard deviations higher "
        f"for {found.highest} than for {found.lowest}."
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
        (found.item, _PARTS[found.level], found.gap, found.highest, found.lowest, found.chisq)
        for found in tested.breaks
    ]
    headers = ["Item", "What differs", "Gap in standard deviations", "Highest", "Lowest", "Δχ²"]
    return pd.DataFrame(lines, columns=headers)
