"""What the inputs were taken to be, in words."""

from dimred_core.data.input_kinds import InputKind, guess_for, kind_of
from dimred_core.data.prepare import Prepared
from dimred_core.methods.ca import row_sizes
from dimred_core.notes import Finding, amount, counted

_AS_MEASUREMENTS = "If they are measurements, set scaling to standard."
_STEPS = ("cell-totals", "genes-logged", "genes-chosen", "genes-reduced")
_UNSCALED = "They are not rescaled, since their spreads say how much each matters."


def inputs_finding(prepared: Prepared, is_automatic: bool) -> Finding | None:
    """None for plain measurements. `is_automatic` if the user has left the scaling to Dimred."""
    kind, rows = kind_of(prepared), counted(len(prepared.rows), "row")
    columns = len(prepared.preparer.inputs)
    if kind is InputKind.MEASUREMENTS:
        return _other_reading(prepared, is_automatic)
    if kind is InputKind.CROSS_TABLE:
        total = amount(row_sizes(prepared).sum())
        text = f"Taken as a cross-table: {total} counted in {rows} by {columns:,} columns."
        detail = f"Rows are compared by their shares. {_AS_MEASUREMENTS}"
    elif kind is InputKind.COUNTS:
        text = f"Taken as {rows} of counts, in {columns:,} columns."
        detail = (
            f"Each row is divided by its total, so that size is no component. {_AS_MEASUREMENTS}"
        )
    elif not is_automatic:
        return None
    elif kind is InputKind.CATEGORIES:
        text = f"Taken as {rows} of {columns:,} category columns, with no measurement."
        detail = "Rows are alike if they share levels, and more so if those are rare."
    elif expression := prepared.table.expression:
        made = "worked out from their genes" if expression.axes else "stored in the file"
        axes = "principal components" if kind is InputKind.COMPONENTS else "dimensions"
        text = f"Taken as {counted(len(prepared.rows), 'cell')} on {columns:,} {axes}, {made}."
        detail = " ".join(x.text for x in prepared.table.notes if x.code in _STEPS) or _UNSCALED
        return Finding("cells" if expression.axes else "stored-cells", text, detail, "nothing")
    elif kind is InputKind.COMPONENTS:
        text, detail = f"Taken as {rows} on {columns:,} principal components.", _UNSCALED
    else:
        text, detail = f"Taken as an embedding of {rows} in {columns:,} dimensions.", _UNSCALED
    return Finding(kind.value, text, detail, "nothing")


def _other_reading(prepared: Prepared, is_automatic: bool) -> Finding | None:
    guess = guess_for(prepared)
    if guess.may_be_counts and is_automatic:
        return Finding(
            "may-be-counts",
            "Taken as measurements, though this may be a cross-table.",
            "If each cell counts cases, set input to counts (--input counts).",
            "caution",
        )
    if guess.kind is InputKind.MEASUREMENTS or prepared.preparation.scaling == "none":
        return None
    looks = "counts" if guess.kind in (InputKind.COUNTS, InputKind.CROSS_TABLE) else "an embedding"
    looks = "principal components" if guess.kind is InputKind.COMPONENTS else looks
    text = f"Taken as measurements, by your choice. The columns look like {looks}."
    return None if is_automatic else Finding("kind-overruled", text, tone="nothing")
