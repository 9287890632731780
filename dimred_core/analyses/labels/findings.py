"""Which labels look wrong, and which categories overlap."""

import numpy as np
import pandas as pd

from dimred_core.analyses.labels.check import LabelCheck
from dimred_core.notes import Finding, counted, listing, percent

_OVERLAPPING = 0.08  # of a category's neighbours
_MOST_PAIRS = 3


def label_finding(check: LabelCheck) -> Finding:
    if not check.checked:
        return Finding("labels-unchecked", check.notes[0].text, tone="nothing")
    if not check.related:
        return Finding(
            "labels-unrelated",
            f"The analysed columns say too little about {check.column} to call any label wrong.",
            "Rows that are alike share a label not much more often than any two rows do.",
            "nothing",
        )
    count, detail = len(check.suspects), _overlap_sentences(check)
    if not count:
        return Finding("labels-fit", f"No label in {check.column} looks wrong.", detail, "nothing")
    share = count / check.categories["rows"].sum()
    return Finding(
        "suspect-labels",
        f"{counted(count, 'label')} in {check.column} {'looks' if count == 1 else 'look'} wrong "
        f"({percent(share)} of the labelled rows).",
        f"Few of such a row's {check.neighbors} nearest neighbours share its label, and most share "
        f"one other. It may also be an unusual row, so check before you relabel. {detail}",
        "caution",
    )


def suspect_columns(check: LabelCheck) -> pd.DataFrame:
    """What is added to each suspect row, in the order of `check.suspects`."""
    headers = {
        "likely": "likely_label",
        "likely_share": "neighbors_with_likely",
        "own_share": "neighbors_with_own",
    }
    return check.suspects[list(headers)].rename(columns=headers).round(2)


def _overlap_sentences(check: LabelCheck) -> str:
    coherent = check.categories["coherent"].to_numpy(bool)
    names, shares = check.overlap.index[coherent], check.overlap.to_numpy()[coherent][:, coherent]
    mutual = np.triu(np.maximum(shares, shares.T), 1)
    closest = np.argsort(-mutual, axis=None, kind="stable")[:_MOST_PAIRS]
    pairs = [
        f"{names[one]} with {names[other]}"
        for one, other in zip(*np.unravel_index(closest, mutual.shape), strict=True)
        if mutual[one, other] >= _OVERLAPPING
    ]
    text = f"The most overlap is of {listing(pairs)}." if pairs else ""
    if not coherent.all():
        scattered = listing(check.overlap.index[~coherent])
        text += f" Rows labelled {scattered} are too few or too scattered to check."
    return text.strip() or "No two categories overlap much."
