"""From a column of text to the vectors that methods work on."""

from dataclasses import replace

import numpy as np

from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import Prepared, chosen_weights
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.filling import Filling
from dimred_core.data.steps.rows import RowSelection, cleaned
from dimred_core.data.steps.scaling import Scaling
from dimred_core.data.steps.shaping import fit_shaping
from dimred_core.data.steps.weighting import weight_notes
from dimred_core.data.table import Table
from dimred_core.data.text.counting import tidy_texts
from dimred_core.data.text.encoder import Encoder
from dimred_core.data.text.preparer import TextPreparer, cut_notes
from dimred_core.data.text.sentence_model import fit_sentence_encoder
from dimred_core.data.text.tfidf import fit_vocabulary
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing

EMPTY, NO_SHARED_WORD = "with no text", "with no word that other texts share"
_FOR_NUMBERS = ("scaling", "transform", "winsorize", "categorical", "columns")


def prepare_text(
    table: Table, column: str, choices: Choices, selection: RowSelection, within: np.ndarray | None
) -> Prepared:
    preparation = choices.preparation
    every = tidy_texts(cleaned(table, choices, column))
    selection.keep((every != "").to_numpy(), EMPTY)
    if preparation.drop_repeats:
        selection.drop_repeats(lambda rows: every.iloc[rows].duplicated().to_numpy())
    selection.narrow(preparation.sample, within)
    texts = every.iloc[selection.rows].reset_index(drop=True)
    if texts.nunique() < 3:
        raise DimredError(f"{column} has too few different texts to compare. It needs at least 3.")
    model = preparation.text_model
    encoder: Encoder = fit_sentence_encoder(texts, model) if model else fit_vocabulary(texts)
    encoded = encoder.encode(texts)
    is_known = encoded.unknown < 1
    selection.keep_only(selection.rows[is_known], NO_SHARED_WORD)
    values = encoded.vectors[is_known]
    values.setflags(write=False)
    nothing, repeats = np.empty(0), int(texts[is_known].duplicated().sum())
    cut = int(encoded.is_cut[is_known].sum())
    preparer = TextPreparer(
        (), fit_shaping(np.empty((0, 0)), "none", 0), Filling(nothing), Scaling(nothing, nothing),
        layout=tuple(table.by_name), table_digest=table.digest, column=column, encoder=encoder,
        repeats=repeats, cut=cut,
    )  # fmt: skip
    how = f"The texts in {column} are compared by {encoder.description}"
    notes = (
        *table.notes,
        *choices.notes,
        info("text-encoded", f"{how}, in {counted(values.shape[1], 'dimension')}."),
        *selection.notes(),
        *weight_notes(table, chosen_weights(table, choices, selection.rows), selection),
        *_repeat_notes(repeats),
        *cut_notes(cut, encoder),
        *_unused_notes(preparation),
    )
    return Prepared(
        table, replace(preparation, scaling="none"), choices.roles, preparer, selection.rows,
        preparer.columns, values, notes, set_aside=selection.set_aside, text=column,
    )  # fmt: skip


def _repeat_notes(repeats: int) -> list[Note]:
    rows = counted(repeats, "row repeats", "rows repeat")
    text = f"{rows} the text of an earlier row. Copies are kept, but are no evidence of a group."
    return [info("texts-repeated", text)] * bool(repeats)


def _unused_notes(preparation: Preparation) -> list[Note]:
    changed = preparation.changed()
    unused = [name for name in _FOR_NUMBERS if changed.get(name, "none") != "none"]
    text = f"Not used, since text is the input: the setting of {listing(unused)}."
    return [info("not-for-text", text)] * bool(unused)
