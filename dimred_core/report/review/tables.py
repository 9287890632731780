"""A review's tables, under the user's names, for CSV files and one workbook."""

import numpy as np
import pandas as pd

from dimred_core.analyses.components.meaning import meaning_of
from dimred_core.analyses.groups.findings import membership, verdict_table
from dimred_core.analyses.labels.findings import suspect_columns
from dimred_core.analyses.prediction.findings import score_table
from dimred_core.data.labelling import labelled, original_rows
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.pca import PcaModel
from dimred_core.methods.result import Result
from dimred_core.report.review.reviewed import Reviewed


def export_tables(
    reviewed: Reviewed, selected: np.ndarray | None = None
) -> dict[str, pd.DataFrame]:
    """By sheet name. `selected` holds positions among the prepared rows."""
    found, prepared = reviewed.found, reviewed.prepared
    tables = _map_tables(reviewed, found.map) if found.map else {}
    if (result := found.components) and isinstance(result.model, PcaModel):
        meaning = meaning_of(result.model, result.columns, reviewed.axis_names(result))
        tables |= _axis_tables(reviewed, result, "Component", meaning.loadings)
    if result := found.factors:
        factors = FactorTables.of(result, reviewed.axis_names(result))
        loadings = pd.DataFrame(factors.model.loadings, list(result.columns), factors.names)
        tables |= _axis_tables(reviewed, result, "Factor", loadings)
    if found.labels and len(found.labels.suspect_rows):
        positions = found.labels.suspects_among(prepared)
        tables["Suspect labels"] = original_rows(prepared, positions, suspect_columns(found.labels))
    if found.prediction:
        tables["Prediction"] = score_table(found.prediction)
    if selected is not None:
        tables["Selection"] = original_rows(prepared, selected)
    return tables


def _map_tables(reviewed: Reviewed, result: Result) -> dict[str, pd.DataFrame]:
    prepared, groups = reviewed.prepared_for(result), reviewed.found.groups
    tables = {"Coordinates": original_rows(prepared, added=result.coordinates)}
    if groups and groups.groups:
        tables["Groups"] = labelled(prepared, membership(groups, reviewed.group_names))
        tables["Verdicts"] = verdict_table(groups, reviewed.group_names)
    return tables


def _axis_tables(
    reviewed: Reviewed, result: Result, noun: str, loadings: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    tables = {f"{noun} loadings": loadings.reset_index(names="column", allow_duplicates=True)}
    if not reviewed.table.matrix:
        scores = result.coordinates.set_axis(loadings.columns, axis=1)
        tables[f"{noun} scores"] = labelled(reviewed.prepared_for(result), scores)
    return tables
