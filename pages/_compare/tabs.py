"""The body of each tab."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dimred_core.analyses.compare import findings
from dimred_core.analyses.compare.pictures import Comparison
from dimred_core.data.labelling import original_rows
from dimred_core.data.prepare import Prepared
from pages._ui import show


def scores(comparison: Comparison) -> None:
    table = findings.score_table(comparison)
    show.caption(findings.SCORES_CAPTION)
    show.table(table, "comparison", column_config=_two_places(table), height="content")


def each_group(comparison: Comparison, names: Mapping[int, str]) -> None:
    if not comparison.real_groups:
        st.info("Groups that hold or overlap would be followed here, one by one.")
        return
    table = findings.overlap_table(comparison, names)
    show.caption(findings.OVERLAPS_CAPTION)
    show.table(table, "group-overlaps", column_config=_two_places(table))


def selected_rows(prepared: Prepared, selected: np.ndarray | None) -> None:
    if selected is None:
        st.info("Drag around some points in any panel to list their rows here.")
    else:
        show.rows(original_rows(prepared, selected), "selected-rows")


def _two_places(table: pd.DataFrame) -> dict[str, Any]:
    return dict.fromkeys(
        table.select_dtypes("number"), st.column_config.NumberColumn(format="%.2f")
    )
