"""One sentence a topic, for a reader who has seen none of the pages."""

import re

import numpy as np

from dimred_core.analyses.components.how_many import Advice
from dimred_core.analyses.groups import Groups
from dimred_core.analyses.groups.outside import Association
from dimred_core.analyses.groups.profile_findings import widest_contrast
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.notes import Finding, counted, listing, percent

_COINCIDING = 0.85  # Cramér's V
_SENTENCE_END = re.compile(r"(?<=[\w%)])\.\s+(?=[A-Z\d])")


def as_one_sentence(finding: Finding) -> str:
    """For findings that stand alone as they are. At most two sentences are joined."""
    first, *rest = _SENTENCE_END.split(finding.text)
    if not rest:
        return first
    is_acronym = rest[0][1:2].isupper() or rest[0][1:2] == "²"
    second = rest[0] if is_acronym else rest[0][0].lower() + rest[0][1:]
    joint = ";" if ":" in second else ":"
    return f"{first}{joint} {second.removesuffix('.')}."


def no_structure(advice: Advice) -> Finding:
    return Finding(
        "no-structure",
        f"There is no structure here: the {counted(advice.columns, 'column')} share no pattern "
        "beyond chance, and the rows form no group that holds.",
        tone="nothing",
    )


def dimensions_sentence(advice: Advice) -> str:
    k, columns = advice.suggested_k, counted(advice.columns, "column")
    if not k:
        return f"There is nothing to reduce: no summary of the {columns} does better than chance."
    return (
        f"The {columns} come down to {counted(k, 'underlying dimension')}, which "
        f"{'holds' if k == 1 else 'hold'} {percent(advice.held_by(k))} of their variation."
    )


def factors_sentence(tables: FactorTables, user_names: list[str]) -> str:
    strongest = np.abs(tables.model.loadings).argmax(axis=0)
    factors = [
        name or f"one led by {tables.items[at]}"
        for name, at in zip(user_names, strongest, strict=True)
    ]
    return f"Behind the columns {'lies' if len(factors) == 1 else 'lie'} " + (
        f"{counted(len(factors), 'shared factor')}: {listing(factors)}."
    )


def groups_sentence(groups: Groups, user_names: list[str]) -> str:
    holding = groups.having("holds")
    if not holding:
        if groups.too_few_rows:
            return "There are too few rows to tell whether they form groups."
        if not groups.groups:
            return "The rows form one continuous cloud, with no separate groups."
        return f"A map of the rows seems to show {len(groups.groups)} groups, but none is real."
    names = [user_names[group.number - 1] for group in holding]
    called = f" ({listing(names)})" if all(names) else ""
    others = len(groups.groups) - len(holding)
    return (
        f"The rows form {counted(len(holding), 'real group')}{called}, with gaps that are in the "
        "data and not just in the picture"
        + (f"; {counted(others, 'other')} on the map did not pass the tests." if others else ".")
    )


def association_sentence(strongest: Association, names: dict[int, str]) -> str:
    if not strongest.is_measure and strongest.strength >= _COINCIDING:
        return f"The groups largely coincide with {strongest.column}, which the map never saw."
    return widest_contrast(strongest, names)
