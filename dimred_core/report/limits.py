"""What no analysis of this table can establish. Each analysis adds limits of its own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.notes import counted

if TYPE_CHECKING:
    from dimred_core.study import Study

_FEW_ROWS_A_COLUMN = 5
_NOTABLE_SHARE_MISSING = 0.01


def limits_of_the_data(study: "Study") -> Iterator[str]:
    prepared = study.prepared()
    rows, columns = len(prepared.rows), prepared.input_count
    if prepared.matrix:
        yield (
            f"The file is a {prepared.matrix} matrix of {counted(rows, 'item')}. Without the rows "
            "behind it, nothing can be said about how much the picture would vary in a new sample."
        )
        return
    yield (
        f"Causes. These are patterns in {counted(rows, 'row')}. They do not show what would happen "
        "if something were changed, or that they hold for other cases or periods."
    )
    if aside := len(study.own_table.frame) - rows:
        yield f"Anything about the {counted(aside, 'row')} set aside, which may be different."
    if rows < _FEW_ROWS_A_COLUMN * columns and kind_of(prepared) is not InputKind.CROSS_TABLE:
        yield (
            f"Fine detail. With {rows / columns:.1f} rows to a column, loadings and small groups "
            "can change a good deal in another sample."
        )
    if (share := study.audit.checked.missing_cells / (rows * columns)) >= _NOTABLE_SHARE_MISSING:
        yield (
            f"What the missing cells ({share:.1%} of all) would have said. If they are missing for "
            "a reason, filling them in hides it."
        )
