import csv
import json
from io import BytesIO, StringIO

import numpy as np
import openpyxl
import pandas as pd

from dimred_core.data.labelling import with_identity
from dimred_core.report.exports import csv_bytes, strict_json, workbook_bytes

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "{=1}"]
FRAME = pd.DataFrame({"=head": FORMULAS, "amount": [-1.5, 2, 3, 4, 5, np.nan, np.inf]})


def test_csv_defuses_formulas_and_leaves_numbers_alone():
    frame = FRAME.assign(code=["-5", "+44", "007", "-", "Zoë", None, "a=b"])
    header, *rows = csv.reader(StringIO(csv_bytes(frame).decode("utf-8-sig")))
    assert header == ["'=head", "amount", "code"]
    assert [row[0] for row in rows[:6]] == [f"'{text}" for text in FORMULAS[:6]]
    assert rows[0][1] == "-1.5"
    assert [row[2] for row in rows] == ["-5", "+44", "007", "-", "Zoë", "", "a=b"]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(BytesIO(workbook_bytes({"Rows": FRAME})))["Rows"]
    assert [cell.value for cell in sheet["A"]] == ["=head", *FORMULAS]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet["B"]][1:] == [-1.5, 2, 3, 4, 5, None, None]


def test_a_column_of_the_users_called_row_or_dim1_is_kept_beside_ours():
    original = pd.DataFrame({"row": ["a"], "dim1": ["b"], "row_original": ["c"]}, index=[9])
    joined = with_identity(np.array([4]), original, pd.DataFrame({"dim1": [0.5]}, index=[7]))
    assert joined.iloc[0].to_dict() == {
        "row": 4,
        "row_original_": "a",
        "dim1_original": "b",
        "row_original": "c",
        "dim1": 0.5,
    }


def test_json_is_strict():
    text = strict_json({"a": np.array([1, np.nan]), 2: (np.float32("inf"), np.True_)})
    assert json.loads(text) == {"a": [1, None], "2": [None, True]}
