"""From a table to its groups, each with a verdict. The map on show has no say in them."""

from dataclasses import replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.groups.discrete import defining_columns, dividing_islands
from dimred_core.analyses.groups.division import (
    Division,
    convenient_divisions,
    division_into,
    resample_overlaps,
    supported_division,
)
from dimred_core.analyses.groups.donors import as_one_donor
from dimred_core.analyses.groups.editing import Draft, edited
from dimred_core.analyses.groups.edits import Edit
from dimred_core.analyses.groups.evidence import (
    SUPPORTED,
    VERDICTS,
    Basis,
    Group,
    Groups,
    Recurrence,
    Verdict,
)
from dimred_core.analyses.groups.grading import WeakestBorder, weakest_borders
from dimred_core.analyses.groups.hierarchy import Hierarchy, judged_rows, table_hierarchy
from dimred_core.analyses.groups.membership import fit_model
from dimred_core.analyses.groups.portraits import portray
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.groups.topics import as_topic, topic_count, topic_division
from dimred_core.blas import blas_limit
from dimred_core.cache import stage
from dimred_core.data.features import is_about_text
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.errors import DimredError
from dimred_core.notes import Note, warning

_ROWS_A_GROUP = 3  # the fewest, on average, into which rows are divided on request
_TELLING_AXES = 3  # Rows that agree on so many principal axes are copies.


@stage
def find_groups(prepared: Prepared, choices: GroupChoices) -> Groups:
    return replace(_named_groups(prepared, choices), is_thinned=prepared.independent is not None)


def _named_groups(prepared: Prepared, choices: GroupChoices) -> Groups:
    judged, edits = judged_rows(prepared), tuple(map(Edit.parse, choices.group_edits))
    if choices.groups is None and len(judged) < 2 * FEWEST_ROWS:
        return _no_groups(prepared, ())
    with work.portion(0, 0.8):
        hierarchy = table_hierarchy(prepared)
    with work.portion(0.8, 1), blas_limit(1):
        division, groups = _unedited(prepared, hierarchy, choices.groups)
        if edits:
            groups = _judged(prepared, hierarchy, division, "edits", edits)
    if groups.supported_count and is_about_text(prepared):  # Not every heap of texts is a topic.
        usual = groups if groups.basis == "evidence" else find_groups(prepared, GroupChoices())
        groups = replace(groups, supported_count=len(usual.supported))
    if not groups.groups:
        return groups
    portraits = portray(prepared, groups.labels)
    named = (replace(one, name=portraits.names[one.number - 1]) for one in groups.groups)
    groups = replace(groups, groups=tuple(named), portraits=portraits)
    return groups.counting(groups.labels, groups.sureness)


def _unedited(
    prepared: Prepared, hierarchy: Hierarchy, count: int | None
) -> tuple[Division, Groups]:
    divide = topic_division if is_about_text(prepared) else division_into
    if count is not None:
        if count > (most := most_groups(hierarchy)):
            kind, way_out = "different", ""
            if prepared.independent is not None:
                kind, way_out = "independent", " For more, set the unit and the time to none."
            raise DimredError(
                f"There are too few {kind} rows for {count} groups. These allow {most}.{way_out}"
            )
        division = divide(hierarchy, count)
        return division, _judged(prepared, hierarchy, division, "number")
    if hierarchy.finest.max() > 0:
        division = divide(hierarchy, chosen_count(prepared, hierarchy))
        groups = _judged(prepared, hierarchy, division, "evidence")
        # Topics that cut most of the supported groups into slices are no gain on those.
        if division.count > hierarchy.finest.max() + 1 >= 2 * len(groups.supported):
            division = supported_division(hierarchy)
            groups = _judged(prepared, hierarchy, division, "evidence")
        return division, groups
    for division in convenient_divisions(hierarchy) if most_groups(hierarchy) > 1 else ():
        groups = _judged(prepared, hierarchy, division, "convenience")
        if not groups.having("fragile"):
            return division, groups
    return Division(np.zeros(len(hierarchy.plain), int)), _no_groups(prepared, ())


def chosen_count(prepared: Prepared, hierarchy: Hierarchy) -> int:
    """The finest division that the evidence supports or, among texts, that into topics."""
    finest = int(hierarchy.finest.max()) + 1
    return topic_count(prepared, hierarchy) if finest > 1 and is_about_text(prepared) else finest


def most_groups(hierarchy: Hierarchy) -> int:
    rows = hierarchy.plain[hierarchy.parts >= 0]
    distinct = len(np.unique(rows[:, :_TELLING_AXES].round(9), axis=0))
    return max(1, min(distinct, len(rows) // _ROWS_A_GROUP))


def _no_groups(prepared: Prepared, notes: tuple[Note, ...]) -> Groups:
    rows = len(prepared.rows)
    labels, sureness = np.full(rows, -1, np.int16), np.full(rows, np.nan, np.float32)
    return Groups(
        (), labels, sureness, None, "evidence", 0, len(judged_rows(prepared)), None, notes
    )


def _judged(
    prepared: Prepared,
    hierarchy: Hierarchy,
    division: Division,
    basis: Basis,
    edits: tuple[Edit, ...] = (),
) -> Groups:
    judged, projection = judged_rows(prepared), hierarchy.space.projection
    columns = projection.columns(prepared.values[judged])
    model = fit_model(projection, columns, division.labels, hierarchy.is_finest(division.labels))
    draft, notes = Draft(division, model), list[Note]()
    for turn, edit in enumerate(edits, start=1):
        after = edited(draft, edit, prepared, judged, hierarchy)
        draft = after or draft
        if after is None:
            text = f"Edit {turn} of the groups ({edit.kind}) does not apply to the rows analysed."
            notes.append(warning("group-edit-skipped", text))
    labels, sureness = draft.model.labels_of(prepared.values, draft.picked)
    labels = _with_every_group(labels, judged, draft.division.labels)
    used = np.unique(draft.division.labels[draft.division.labels >= 0])
    supported_count = int(hierarchy.finest.max()) + 1 if hierarchy.finest.max() else 0
    if len(used) < 2:
        nothing = _no_groups(prepared, tuple(notes))
        return replace(nothing, basis=basis, supported_count=supported_count)
    sizes = np.bincount(labels[labels >= 0], minlength=len(draft.model.numbers))
    found = _with_verdicts(prepared, hierarchy, draft.division.compacted(), sizes[used], basis)
    if basis == "evidence" and prepared.unit and not any(x.verdict in SUPPORTED for x in found):
        supported_count = 0
    order = sorted(found, key=lambda group: (VERDICTS.index(group.verdict), -group.size))
    numbers = np.full(len(sizes), -1)
    numbers[used[[group.number for group in order]]] = np.arange(1, len(order) + 1)
    groups = tuple(
        replace(one, number=int(numbers[used[one.number]]), nearest=int(numbers[used[one.nearest]]))
        for one in order
    )
    model = replace(draft.model, numbers=numbers)
    labels, sureness = model.numbered(labels, sureness)
    drafts = (one.labels[one.labels >= 0] for one in (division, draft.division))
    fewest = min(int(np.unique(each, return_counts=True)[1].min()) for each in drafts)
    counted = (supported_count, len(judged))
    return Groups(groups, labels, sureness, model, basis, *counted, None, (*notes,), fewest)


def _with_every_group(labels: np.ndarray, judged: np.ndarray, drafted: np.ndarray) -> np.ndarray:
    """A tiny group can be outbid for every one of its rows. It then keeps those that it had."""
    while len(lost := np.setdiff1d(drafted[drafted >= 0], labels)):
        rows = np.isin(drafted, lost)
        labels[judged[rows]] = drafted[rows]
    return labels


def _with_verdicts(
    prepared: Prepared, hierarchy: Hierarchy, division: Division, sizes: np.ndarray, basis: Basis
) -> list[Group]:
    """Numbered by label."""
    space, overlaps = hierarchy.space, resample_overlaps(hierarchy, division)
    groups, borders = [], weakest_borders(hierarchy, division.labels)
    # Where the search showed nothing, one passing border among many cuts is put down to chance.
    if basis != "edits" and not hierarchy.finest.max() and any(x.grade == "none" for x in borders):
        borders = [replace(border, grade="none") for border in borders]
    for label, border in enumerate(borders):
        members, resamples = division.labels == label, Recurrence(tuple(overlaps[label].tolist()))
        if border.grade == "none":
            columns = defining_columns(space, members, division.labels >= 0)
        else:
            columns = dividing_islands(space, hierarchy.terrain, members)
        copies = bool(space.counted[members].sum() < min(FEWEST_ROWS, members.sum() / 2))
        verdict = verdict_for(border, bool(columns), resamples.steady and not copies)
        names = tuple(dict.fromkeys(prepared.preparer.sources[at] for at in columns))
        size = int(sizes[label])
        group = Group(label, size, verdict, resamples, border.rival, border.gap, names, copies)
        rows = judged_rows(prepared)[members]
        groups.append(as_one_donor(as_topic(group, prepared, rows), prepared, rows))
    return groups


def verdict_for(border: WeakestBorder, is_defined_by_columns: bool, is_steady: bool) -> Verdict:
    if border.grade != "none":
        return "holds" if border.grade == "gap" else "overlaps"
    if is_defined_by_columns:
        return "one-column"
    return "slice" if is_steady else "fragile"
