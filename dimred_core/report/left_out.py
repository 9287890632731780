"""What the findings do not rest on, for the first page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.table import Role
from dimred_core.figures.axes import shortened
from dimred_core.notes import counted, listing
from dimred_core.report.discretion import Discretion

if TYPE_CHECKING:
    from dimred_core.study import Study

SAID_HERE = ("categories-left-out",)  # the findings that these lines take the place of
_LONGEST_FILTER = 160


def left_out_of_the_table(study: "Study", discretion: Discretion) -> Iterator[str]:
    prepared, dependence = study.prepared(), study.kind.dependence
    if prepared.matrix:
        return
    if where := prepared.preparation.where:
        named = discretion.filter_words(where, discretion.filter_columns(prepared.preparation))
        yield f"The analysis is under {shortened(named, _LONGEST_FILTER)}."
    if reasons := [f"{counted(x, 'row')} {reason}" for reason, x in prepared.set_aside.items()]:
        yield f"Set aside: {listing(reasons)}."
    used: set[object] = {*prepared.preparer.inputs, *prepared.named(Role.TARGET, Role.IDENTIFIER)}
    used |= {dependence.unit, dependence.time, prepared.weights and prepared.weights.column}
    if kind_of(prepared) is InputKind.CROSS_TABLE:  # Its labels are the names of its rows.
        used |= set(prepared.named(Role.LABEL))
    if unused := [x for x in prepared.roles if x not in used]:
        columns = counted(len(unused), "other column")
        yield f"The map and the dimensions leave out {columns}: {listing(unused)}."
    if missing := study.audit.checked.missing_cells:
        yield f"{counted(missing, 'cell is', 'cells are')} empty in the rows analysed."
