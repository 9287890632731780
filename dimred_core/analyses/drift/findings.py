"""Whether new rows have shifted, in words."""

import pandas as pd

from dimred_core.analyses.drift import Drift
from dimred_core.analyses.drift.check import FALSE_ALARMS, LARGEST_SHIFT
from dimred_core.notes import Finding, counted, listing, percent

REMOTENESS_CAPTION = (
    "The most remote come first. A remoteness above 1 is farther from the training rows than "
    "nearly any of those is from the others."
)
CHECKS_CAPTION = (
    f"Together, these raise a false alarm in at most {sum(FALSE_ALARMS.values()):.0%} of "
    "unchanged batches."
)
_FEW_ROWS = 30
_CHECKS = {
    "values": ("Columns' values", "Each column is distributed as it was."),
    "gaps": ("Missing cells", "Each column is as complete as it was."),
    "relations": ("Relations between columns", "Each column follows the others as it did."),
    "scores": ("Score distributions", "Rows spread along the leading components as they did."),
    "reconstruction_error": ("Reconstruction error", "Those components rebuild the rows as well."),
    "neighbor_distance": ("Neighbour distance", "Rows lie as close to the training rows."),
}
_WHOLE_ROW_SIGNS = {
    "scores": "they fall elsewhere along the leading components",
    "reconstruction_error": "the leading components describe them less well",
    "neighbor_distance": "they lie farther from the training rows",
}


def drift_finding(drift: Drift | None) -> Finding:
    if drift is None:
        text = "The rows were not checked for a shift."
        return Finding(
            "drift-unchecked",
            text,
            "Either none could be placed, or the model has too few training rows.",
            "caution",
        )
    unusual = _unusual(drift)
    if not drift.shifted:
        text = f"There is no sign of a shift in the {counted(drift.rows, 'new row')}."
        caveats = ["With so few rows, only a large shift would show."] * (drift.rows < _FEW_ROWS)
        caveats += ["About 1 ordinary row in 200 is flagged by chance."] * bool(drift.unusual_rows)
        many = drift.unusual_rows > drift.rows / 50
        return Finding(
            "no-drift", f"{text} {unusual}", " ".join(caveats), "caution" if many else "nothing"
        )
    opening = f"The {counted(drift.rows, 'new row')} {'has' if drift.rows == 1 else 'have'} shifted"
    if not drift.moved:
        signs = listing(_WHOLE_ROW_SIGNS[check] for check in drift.alarms)
        return Finding(
            "drift", f"{opening}: {signs}.", f"No one column stands out. {unusual}", "caution"
        )
    changes = [f"{name} {_change(drift.columns.loc[name])}." for name in drift.moved[:3]]
    return Finding(
        "drift",
        f"{opening}, in {listing(drift.moved, 4)}.",
        " ".join([*changes, unusual]),
        "caution",
    )


def check_table(drift: Drift) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Check": name,
            "Result": "Shifted" if check in drift.alarms else "No sign of a shift",
            "Tests whether": passes,
            "p-value": drift.p_values[check],
        }
        for check, (name, passes) in _CHECKS.items()
    )


def column_table(drift: Drift) -> pd.DataFrame:
    columns = drift.columns
    changed = columns[["values", "gaps", "relations"]].any(axis=1)
    return pd.DataFrame(
        {
            "Change": [_change(row) if changed[name] else "" for name, row in columns.iterrows()],
            "Shift (deviations)": columns["shift"].round(2),
            "Spread (new / old)": columns["spread"].round(2),
            "Missing before (%)": (100 * columns["gaps_before"]).round(1),
            "Missing now (%)": (100 * columns["gaps_now"]).round(1),
        }
    ).rename_axis("Column")


def _unusual(drift: Drift) -> str:
    count = drift.unusual_rows
    subject = counted(count, "row") if count else "No row"
    return f"{subject} {'are' if count > 1 else 'is'} unlike the training rows."


def _change(column: pd.Series) -> str:
    shift, spread = column["shift"], column["spread"]
    if column["gaps"]:
        now, before = percent(column["gaps_now"]), percent(column["gaps_before"])
        missing = f"is missing in {now} of rows (it was {before})"
        if not column["unseen"]:
            return missing
        unseen = f"has a new category in {percent(column['unseen'])} of rows"
        return unseen if now == before else f"{unseen}, and {missing}"
    if not column["values"]:
        return "no longer follows the other columns as it did"
    if abs(shift) < 0.5 and not 2 / 3 < spread < 1.5:
        return f"has {spread:.1f} times the spread"
    if abs(shift) < 0.1:
        return "has a slightly different shape"
    size = f"{abs(shift):.1f}" if abs(shift) < LARGEST_SHIFT - 0.5 else f"{LARGEST_SHIFT} or more"
    return f"is {size} standard deviations {'higher' if shift > 0 else 'lower'}"
