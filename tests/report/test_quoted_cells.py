import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.analyses.audit.findings import column_remarks
from dimred_core.report.discretion import Discretion

ANSWERS = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"] * 10


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ssn", ["123-45-6789", *map(str, range(223456789, 223456828))]),
        ("q2", ["Ask Ada Byron", "Ask Ada Byron", *["Agree", "Ask Ada Byron"] * 19]),
        ("call length", ["0:02:24", *(f"0:03:{at + 10}" for at in range(39))]),
    ],
)
def test_a_note_that_shows_a_cell_is_not_handed_over(name, cells):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    prepared = dr.Study(frame.assign(q1=ANSWERS, **{name: cells})).prepared()
    assert any(cells[0] in note.text for note in prepared.notes)
    shown = [note.text for note in Discretion(prepared).table_notes(prepared.notes)]
    assert cells[0] not in str([*shown, *column_remarks(prepared.table, prepared.roles, ())])
