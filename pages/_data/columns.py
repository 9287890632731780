"""The audit of each column, where its role can be changed in place."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from dimred_core.analyses.audit.columns import profile_columns
from dimred_core.analyses.audit.findings import column_remarks
from dimred_core.cache import digest
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.choices import Choices, resolve, spelled_out, with_roles
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.project.recipe import Recipe
from pages._ui import show, state

_CONFIG: dict[str, Any] = {
    "column": st.column_config.TextColumn("Column", pinned=True),
    "role": st.column_config.SelectboxColumn(
        "Role",
        options=[str(role) for role in Role],
        required=True,
        help="Only inputs are analysed. The target and protected attributes never are.",
    ),
    "type": "Type",
    "histogram": st.column_config.BarChartColumn("Shape", y_min=0, width=110, color="blue"),
    "missing": st.column_config.NumberColumn("Missing", format="%.1f%%"),
    "distinct": st.column_config.NumberColumn("Distinct", format="localized"),
    "skew": st.column_config.NumberColumn(
        "Skew", format="%.1f", help="0 is symmetric. Beyond 1 or -1, a transform may help."
    ),
    "outliers": st.column_config.NumberColumn(
        "Outliers", format="localized", help="Cells over 3 quartile ranges beyond a quartile."
    ),
    "lowest": st.column_config.NumberColumn("Lowest", format="%.6g"),
    "highest": st.column_config.NumberColumn("Highest", format="%.6g"),
    "remark": "Remark",
}


def profile(table: Table, prepared: Prepared | None) -> pd.DataFrame:
    choices, is_part = _choices(table), prepared and len(prepared.rows) < len(table.frame)
    rows = prepared.rows if prepared and is_part else None
    return profile_columns(table, choices.codes, choices.blanks, rows)


def editor(table: Table, prepared: Prepared | None) -> None:
    if table.matrix or table.sparse is not None:
        return
    choices = _choices(table)
    roles = prepared.roles if prepared else choices.roles
    lines = profile(table, prepared).assign(
        column=list(table.by_name),
        role=[str(role) for role in roles.values()],
        type=[column.kind for column in table.columns],
        missing=lambda frame: 100 * frame["missing"],
        remark=column_remarks(table, roles, prepared.constant if prepared else (), choices.text),
    )[list(_CONFIG)]
    # A new key after each change, so that the editor shows the project and not its own edits.
    key = f"roles-{digest(table, choices.preparation, state.scratch().get('role edits', 0))[:16]}"

    def save() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        chosen = {lines.index[int(at)]: Role(x["role"]) for at, x in edits if x.get("role")}
        state.scratch()["role edits"] = state.scratch().get("role edits", 0) + 1
        state.edit_recipe(lambda recipe: _with_roles(recipe, table, chosen))

    st.data_editor(
        lines,
        key=key,
        on_change=save,
        column_config=_CONFIG,
        disabled=[name for name in _CONFIG if name != "role"],
        hide_index=True,
        placeholder="",
        alt="Columns and their roles",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        covered = "the rows used, as mended" if prepared else "every row that was read"
        show.caption(f"Double-click a role to change it. Figures cover {covered}.")
        show.download(lines.drop(columns="histogram"), "columns")


def _with_roles(recipe: Recipe, table: Table, chosen: dict[str, Role]) -> Recipe:
    before = recipe[Preparation]
    with suppress(DimredError):
        before = spelled_out(table, before)
    return recipe.choose(Preparation, **with_roles(table, before, chosen).as_dict())


def _choices(table: Table) -> Choices:
    try:
        return resolve(table, state.recipe()[Preparation])
    except DimredError:  # The page has said why; the columns are still worth seeing.
        return resolve(table, Preparation())
