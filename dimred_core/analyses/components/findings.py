"""How many components there are and what they mean, in words."""

import numpy as np
import pandas as pd

from dimred_core.analyses.components.across import SAME, AcrossGroups
from dimred_core.analyses.components.bootstrap import STABLE, LoadingIntervals
from dimred_core.analyses.components.how_many import Advice, Criterion, HowMany
from dimred_core.analyses.components.meaning import Meaning
from dimred_core.analyses.components.reconstruction import Reconstruction
from dimred_core.notes import Finding, counted, listing, percent

_ENOUGH_FOR_A_PICTURE, _TOO_LITTLE_FOR_ONE = 0.5, 0.4
_ENOUGH_FOR_A_SUMMARY, _WORTH_A_SUMMARY = 0.45, 0.2
_MOST_NAMED = 4
_ENOUGH_SHARED = 0.8
_TABLE_CAPTIONS = {
    "loadings": "Each column's correlation with each component, from -1 to 1.",
    "weights": "What each prepared column is multiplied by to give a row's score.",
    "contributions": "Each column's part in a component, in per cent.",
    "cos2": "The share of a column's variance that each component holds.",
}
_SPECIAL_REASONS = {  # with no component, and with some
    "units": (
        "Rows of one unit are alike, which makes columns seem related. With that allowed for, none "
        "of the components beats chance.",
        "No more than that beat chance, once the likeness of each unit's rows is allowed for.",
    ),
    "changes": (
        "Slow series seem related whatever drives them. The changes in these go together no more "
        "than chance allows.",
        "The columns' changes over time go together in that many ways, beyond chance.",
    ),
    "counts": (
        "With each row's total divided out, no component is stronger than the counts' own noise.",
        "No more than that stand above the counts' own noise, with each row's total divided out.",
    ),
    "ranks": (
        "Extreme or missing values can do that. Try the power transform, winsorising or another "
        "way to fill gaps, under Data.",
        "",
    ),
    "within": ("", "The columns rise and fall together within each unit, beyond chance."),
    "trend": ("", "The columns drift steadily together. Nothing else could be shown to be shared."),
}
_CRITERIA = {
    "parallel": ("Parallel analysis", "Which components beat the same columns, shuffled?"),
    "partials": ("Velicer's MAP", "When is the least correlation left between columns?"),
    "held_out": ("Cross-validation", "How many predict held-out cells best?"),
    "stability": ("Bootstrap stability", "How many stay put when rows are resampled?"),
    "elbow": ("Elbow", "Where does the scree plot bend?"),
    "kaiser": ("Kaiser's rule", "Which hold more than one column's worth?"),
    "variance": ("{share:.0%} of the variance", "How many are needed to hold this much?"),
}


def how_many_finding(advice: Advice) -> Finding:
    k, columns = advice.suggested_k, counted(advice.columns, "column")
    if advice.columns == 1:
        return Finding(
            "one-column", "Keep 0 components: there is only one column to analyse.", tone="nothing"
        )
    if advice.basis == "given":
        detail = "Which of them beat chance cannot be tested without the columns behind them."
        return Finding("already-components", dimensions_sentence(advice), detail)
    if advice.is_undecided:
        return Finding(
            "components-undecided", dimensions_sentence(advice), _reason(advice), "nothing"
        )
    if k == 0:
        return Finding(
            "no-components",
            f"Keep 0 components: the {columns} show no shared pattern, so there is nothing to "
            "reduce.",
            _reason(advice),
            "nothing",
        )
    return Finding(
        "components",
        f"Keep {counted(k, 'component')}. {'It holds' if k == 1 else 'They hold'} "
        f"{percent(advice.held_by(k))} of the variance in {columns}.",
        _reason(advice),
    )


def _reason(advice: Advice) -> str:
    k, parallel = advice.suggested_k, advice.parallel
    if parallel is None:
        return (
            "This is Velicer's MAP: the count that leaves the least correlation behind. Give the "
            "number of rows behind the matrix to compare it with chance."
        )
    if advice.basis in _SPECIAL_REASONS:
        return _SPECIAL_REASONS[advice.basis][k > 0]
    if k == 0:
        return (
            f"The strongest component is worth {parallel.observed[0]:.2f} columns, and it takes "
            f"more than {parallel.threshold[0]:.2f} to stand clear of chance."
        )
    passed = "The first is" if parallel.count == 1 else f"The first {parallel.count} are"
    beyond = f"{passed} stronger than unrelated columns would give by chance"
    if advice.basis == "chance":
        return f"{beyond}, and the next is not."
    return f"{beyond}. Weaker ones follow in their shadow, up to a sharp drop after number {k}."


def picture_cautions(advice: Advice) -> list[Finding]:
    """Why a plot of the first components may mislead, if it may."""
    cautions, k = [], advice.suggested_k
    if advice.shared_kept < _ENOUGH_SHARED:
        cautions.append(
            Finding(
                "spread-decides",
                "Under this scaling, the columns with the widest spread decide the components.",
                f"The advised {counted(k, 'component')} then show only "
                f"{percent(advice.shared_kept)} of what the columns share. Standard scaling "
                "shows all of it.",
                "caution",
            )
        )
    if (held := advice.held_by(2)) < _ENOUGH_FOR_A_PICTURE:
        upshot = (
            "too little for a 2D view to mean much"
            if held < _TOO_LITTLE_FOR_ONE or not k
            else "so a 2D view leaves out more than it shows"
        )
        hidden = f" It also hides {k - 2} of the {k} advised components." if k > 2 else ""
        cautions.append(
            Finding(
                "poor-picture",
                f"Two components hold only {percent(held)} of the variance, {upshot}.",
                f"Rows that look close in it may be far apart.{hidden}",
                "caution",
            )
        )
    return cautions


def meaning_findings(meaning: Meaning, advice: Advice) -> list[Finding]:
    """One for each kept component."""
    findings = []
    for position, (name, share) in enumerate(zip(meaning.names, meaning.shares, strict=True)):
        subject = f"{name} ({percent(share)})"
        if position < advice.suggested_k:
            direction = _direction(meaning.top_columns(position, len(meaning.loadings)))
            findings.append(Finding("component-meaning", f"{subject} {direction}."))
        else:
            text = f"{subject} is beyond the advised count, so read no meaning into it."
            findings.append(Finding("component-beyond-advice", text, tone="nothing"))
    return findings


def _direction(loadings: pd.Series) -> str:
    strong = loadings[loadings.abs() >= 0.5 * loadings.abs().max()]
    sides = {"rises": strong.index[strong > 0], "falls": strong.index[strong < 0]}
    return ", and ".join(
        f"{verb} with {listing(names, _MOST_NAMED)}" for verb, names in sides.items() if len(names)
    )


def table_caption(kind: str, meaning: Meaning) -> str:
    """How to read one of `Meaning`'s tables."""
    if kind == "loadings" and meaning.is_oblique:
        return "Pattern loadings: how a column follows a component when the others are held still."
    return _TABLE_CAPTIONS[kind]


def criteria_finding(evidence: HowMany) -> Finding:
    advised, dissenting = evidence.suggested_k, evidence.dissenting
    rough = "Rules of thumb are listed too, but they find components even in pure noise."
    if evidence.advice.basis == "given":
        text = "Components share nothing with each other, so no test applies."
        return Finding("no-criterion", text, rough, "nothing")
    if evidence.advice.parallel is None:
        return Finding(
            "one-criterion",
            "Without the number of rows, Velicer's MAP is the only test.",
            rough,
            "caution",
        )
    if len(tests := [one for one in evidence.criteria if not one.rough]) == 1:
        text = f"Only one test applies to these rows: {_title(tests[0])} gives {_count(tests[0])}."
        return Finding("one-criterion", text, rough, "found" if advised else "nothing")
    if not dissenting:
        text = f"Every test agrees on {counted(advised, 'component')}."
        return Finding("criteria-agree", text, rough, "found" if advised else "nothing")
    others = listing(f"{_title(c)} gives {_count(c)}" for c in dissenting)
    stance = (
        "so the count is a judgement: try the others, and keep what you can name"
        if advised
        else "but no component beats chance"
    )
    return Finding(
        "criteria-disagree",
        f"The tests disagree, {stance}.",
        f"The advice is {advised}. {others}. {rough}",
        "caution",
    )


def criteria_table(evidence: HowMany) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Criterion": _title(criterion),
            "Keeps": _count(criterion),
            "Kind": "Rough rule of thumb" if criterion.rough else "Test",
            "Asks": _CRITERIA[criterion.name][1],
        }
        for criterion in evidence.criteria
    )


def _title(criterion: Criterion) -> str:
    return _CRITERIA[criterion.name][0].format(share=criterion.share)


def _count(criterion: Criterion) -> str:
    if criterion.ceiling and criterion.count:
        return f"up to {criterion.count}"
    return f"{criterion.count}{' or more' if criterion.or_more else ''}"


def intervals_finding(intervals: LoadingIntervals, names: list[str], advice: Advice) -> Finding:
    method = f"From {intervals.resamples} resamples of {intervals.rows:,} rows."
    if not advice.suggested_k:
        return Finding(
            "no-components",
            "No component beats chance, so no loading can be read.",
            method,
            "nothing",
        )
    matches = dict(zip(names[: advice.suggested_k], intervals.congruence, strict=False))
    if loose := [name for name, match in matches.items() if match < STABLE]:
        return Finding(
            "loadings-unstable",
            f"The loadings of {listing(loose)} change when the rows are resampled.",
            "Components of similar strength mix with each other. Read them as a set, or try a "
            f"rotation. {method}",
            "caution",
        )
    return Finding(
        "loadings-stable",
        f"The loadings of {listing(matches)} hold when the rows are resampled.",
        method,
    )


def across_finding(across: AcrossGroups, names: list[str], advice: Advice) -> Finding:
    k, groups = advice.suggested_k, np.array(across.groups)
    if not k:
        return Finding(
            "no-components",
            "No component beats chance, so there is nothing to compare.",
            tone="nothing",
        )
    holds, differs = across.holds[:, :k], across.differs[:, :k]
    left_out = counted(across.left_out, "row")
    detail = f"Left out: {left_out} with no value or a rare one." if across.left_out else ""
    if differs.any():
        changed = listing(np.array(names[:k])[differs.any(axis=0)])
        where = listing(groups[differs.any(axis=1)])
        return Finding(
            "components-differ",
            f"The meaning of {changed} changes where {across.column} is {where}.",
            "Either the columns relate differently there, or the component is what tells these "
            f"groups apart. {detail}",
            "caution",
        )
    if not holds.all():
        return Finding(
            "too-few-rows",
            f"There are too few rows to tell whether the components hold where {across.column} "
            f"is {listing(groups[~holds.all(axis=1)])}.",
            f"The match is under {SAME}, but as many rows taken at random can do as badly. "
            + detail,
            "caution",
        )
    return Finding(
        "components-agree",
        f"The advised components mean the same in all {len(groups)} groups of {across.column}.",
        f"The weakest match is {across.congruence[:, :k].min():.2f}, where 1 is perfect. {detail}",
    )


def reconstruction_finding(lost: Reconstruction, advice: Advice) -> Finding:
    kept = lost.by_column["Share kept"].sort_values()
    text = (
        f"Keeping {counted(lost.k, 'component')} throws away "
        f"{percent(1 - advice.held_by(lost.k))} of the variance."
    )
    if kept.iloc[0] >= 0.5:
        detail = f"Every column keeps at least {percent(kept.iloc[0])} of its own."
        return Finding("little-lost", text, detail, "found" if advice.suggested_k else "nothing")
    return Finding(
        "columns-lost",
        text,
        f"More than half is lost of {listing(kept.index[kept < 0.5])}.",
        "caution",
    )


def dimensions_sentence(advice: Advice) -> str:
    k, columns = advice.suggested_k, counted(advice.columns, "column")
    if advice.basis == "given":
        given = f"The {columns} are principal components already."
        first = "The first stands" if k == 1 else f"The first {k} stand"
        held = f"{first} above the rest, with {percent(advice.held_by(k))} of their variance."
        return given if k == len(advice.shares) else f"{given} {held}"
    if advice.columns == 1:
        return "Only one column is a measurement, so there is nothing to reduce."
    if advice.basis == "ranks":
        return (
            f"The {columns} share a pattern in the order of their values, but the components of "
            "the values themselves do not show it."
        )
    if advice.is_undecided:
        return (
            f"One pattern holds {percent(advice.held_by(1))} of the variation in the {columns}, "
            "but with rows that hang together as these do, that could be chance."
        )
    if not k:
        return f"There is nothing to reduce: no summary of the {columns} does better than chance."
    held = f"{'holds' if k == 1 else 'hold'} {percent(advice.held_by(k))} of their variation"
    anyway = k / len(advice.shares)  # what as many unrelated columns would hold
    if advice.held_by(k) < max(_ENOUGH_FOR_A_SUMMARY, anyway + _WORTH_A_SUMMARY * (1 - anyway)):
        patterns = counted(k, "shared pattern beats", "shared patterns beat")
        return f"The {columns} are loosely related: {patterns} chance, but only {held}."
    return f"The {columns} come down to {counted(k, 'underlying dimension')}, which {held}."


def summary_sentence(advice: Advice, meaning: Meaning) -> str:
    """How many dimensions there are, and what the strongest follows."""
    if advice.basis == "given" or not advice.suggested_k:
        return dimensions_sentence(advice)
    which = "it" if advice.suggested_k == 1 else f"the strongest ({percent(meaning.shares[0])})"
    direction = _direction(meaning.top_columns(0, _MOST_NAMED))
    return f"{dimensions_sentence(advice).removesuffix('.')}; {which} {direction}."
