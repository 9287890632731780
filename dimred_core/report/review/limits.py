"""What a review cannot establish, given its methods and its data."""

from collections.abc import Iterator

from dimred_core.methods.registry import find_method
from dimred_core.notes import counted, percent
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.workflow import Review

_FEW_ROWS_A_COLUMN = 5
_NOTABLE_SHARE_MISSING = 0.01


def limits(reviewed: Reviewed) -> list[str]:
    return [*_of_the_data(reviewed), *_of_the_methods(reviewed.found)]


def _of_the_data(reviewed: Reviewed) -> Iterator[str]:
    prepared, found = reviewed.prepared, reviewed.found
    rows, columns = len(prepared.rows), len(prepared.columns)
    if prepared.matrix:
        yield (
            f"The file is a {prepared.matrix} matrix of {counted(rows, 'item')}. Without the rows "
            "behind it, nothing can be said about how much the picture would vary in a new sample."
        )
        return
    yield (
        f"Causes. These are patterns among {counted(columns, 'column')} in "
        f"{counted(rows, 'row')}. They do not show what would happen if something were changed, "
        "or that they hold for other cases or periods."
    )
    if aside := len(reviewed.table.frame) - rows:
        yield f"Anything about the {counted(aside, 'row')} set aside, which may be different."
    if rows < _FEW_ROWS_A_COLUMN * columns:
        yield (
            f"Fine detail. With {rows / columns:.1f} rows to a column, loadings and small groups "
            "can change a good deal in another sample."
        )
    if (share := found.audit.missing_cells / (rows * columns)) >= _NOTABLE_SHARE_MISSING:
        yield (
            f"What the missing cells ({share:.1%} of all) would have said. If they are missing for "
            "a reason, filling them in hides it."
        )
    if found.map and len(found.map.rows) < rows:
        yield f"Very small groups. The map uses a random {len(found.map.rows):,} of the rows."


def _of_the_methods(found: Review) -> Iterator[str]:
    if advice := found.advice:
        k = advice.suggested_k
        yield (
            f"Curved patterns, or anything in the {percent(1 - advice.held_by(k))} of the variance "
            f"that lies outside {counted(k, 'component')}. Variance is not importance."
            if k
            else "That no relation exists. Components see only straight-line patterns that columns "
            "share, and a column can matter to an outcome all on its own."
        )
    if found.confirmation:
        yield "That the factor model is the right one. Other models may fit these rows as well."
    elif found.factors:
        yield (
            "That the factors exist. They were found and described on the same rows, and their "
            "names are an interpretation. A confirmatory model on other rows is the test."
        )
    if found.map and not (method := find_method(found.map.method)).axis:
        yield (
            f"How large or how far apart groups are. {method.title} stretches and shrinks regions "
            "freely, and other settings draw another picture."
        )
    if groups := found.groups:
        yield (
            "That the groups are useful, or that there are no others. "
            if groups.having("holds")
            else "That there are no groups at all. "
        ) + "The check is cautious: it can miss a very small group, or groups that overlap."
    if (labels := found.labels) and len(labels.suspect_rows):
        yield f"That a flagged {labels.column} is wrong. It only disagrees with similar rows."
    if prediction := found.prediction:
        yield (
            f"How well {prediction.target} will be predicted in future. The scores come from "
            "held-out rows of this same table, with one untuned kind of model."
        )
