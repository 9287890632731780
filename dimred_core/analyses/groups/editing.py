"""Applying the user's edits. Groups that an edit does not name keep exactly their rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from dimred_core.analyses.groups.division import Division, Family
from dimred_core.analyses.groups.edits import Edit
from dimred_core.analyses.groups.hierarchy import Hierarchy
from dimred_core.analyses.groups.membership import GroupModel, Move, fit_classifier
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS

_FEWEST_JUDGED = 3


@dataclass(frozen=True, eq=False)
class Draft:
    """Groups before they are judged and numbered. An edit may leave a label with no rows."""

    division: Division  # of the judged rows
    model: GroupModel
    picked: dict[int, np.ndarray] = field(default_factory=dict)  # see `GroupModel.labels_of`


def edited(
    draft: Draft,
    edit: Edit,
    prepared: Prepared,
    judged: np.ndarray,
    hierarchy: Hierarchy,
) -> Draft | None:
    """None if the edit no longer applies, since too few of its rows are analysed."""
    masks = edit.masks(prepared.rows)
    labels, fresh = draft.division.labels, len(draft.model.numbers)
    if edit.kind == "gather":
        going = masks[0][judged]
        if masks[0].sum() < FEWEST_ROWS or min(going.sum(), (~going).sum()) < _FEWEST_JUDGED:
            return None
        move = Move(tuple(range(fresh)), fresh, fit_classifier(hierarchy.plain, going.astype(int)))
        picked = draft.picked | {len(draft.model.moves): masks[0]}
        return replace(_moved(draft, move, going, draft.division.families), picked=picked)

    named = [_label_of(draft, prepared, mask) for mask in masks]
    if min(named) < 0 or len(set(named)) < len(named):
        return None
    members = labels == named[0]
    families = tuple(
        one.keeping(x for x in one.labels if x not in named) for one in draft.division.families
    )
    if edit.kind == "merge":
        return _moved(draft, Move((named[0],), named[1], None), members, families)
    if members.sum() < FEWEST_ROWS:
        return None
    halves, going = hierarchy.ladder(members).rung(2).labels, members.copy()
    going[members] = halves == 1
    move = Move((named[0],), fresh, fit_classifier(hierarchy.plain[members], halves))
    return _moved(draft, move, going, (*families, Family((named[0], fresh))))


def _label_of(draft: Draft, prepared: Prepared, mask: np.ndarray) -> int:
    """The label that most of these rows have, or -1."""
    rows = np.flatnonzero(mask)
    picked = {at: chosen[rows] for at, chosen in draft.picked.items()}
    labels = draft.model.labels_of(prepared.values[rows], picked)[0]
    return int(np.bincount(labels[labels >= 0]).argmax()) if (labels >= 0).any() else -1


def _moved(draft: Draft, move: Move, going: np.ndarray, families: tuple[Family, ...]) -> Draft:
    labels = np.where(going, move.target, draft.division.labels)
    return Draft(Division(labels, families), draft.model.with_move(move), draft.picked)
