"""What the findings do not rest on, for the first page."""

from collections.abc import Iterator

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.figures.axes import shortened
from dimred_core.notes import counted, listing
from dimred_core.report.discretion import Discretion

_LONGEST_FILTER = 160


def left_out_of_the_table(
    prepared: Prepared, discretion: Discretion, missing_cells: int
) -> Iterator[str]:
    if prepared.matrix:
        return
    if where := prepared.preparation.where:
        named = discretion.filter_words(where, discretion.filter_columns(prepared.preparation))
        yield f"The analysis is under {shortened(named, _LONGEST_FILTER)}."
    if reasons := [f"{counted(x, 'row')} {reason}" for reason, x in prepared.set_aside.items()]:
        yield f"Set aside: {listing(reasons)}."
    used = {*prepared.preparer.inputs, *prepared.named(Role.TARGET)}
    used |= {prepared.weights.column} if prepared.weights else set()
    if unused := [x for x in prepared.roles if x not in used]:
        yield f"Columns left out of the map and dimensions: {listing(unused)}."
    if missing_cells:
        yield f"{counted(missing_cells, 'cell is', 'cells are')} empty in the rows analysed."
