"""The numbers behind the charts, as tables to read or export."""

import numpy as np
import pandas as pd

from dimred_core.analyses.components.bootstrap import LoadingIntervals
from dimred_core.analyses.components.how_many import Advice
from dimred_core.analyses.components.meaning import Meaning, row_contributions, row_cos2
from dimred_core.analyses.components.reconstruction import reconstruction
from dimred_core.data.prepare import Prepared
from dimred_core.data.weights import cases_of
from dimred_core.methods.pca import PcaModel


def eigenvalue_table(advice: Advice) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Component": np.arange(1, len(advice.shares) + 1),
            "Eigenvalue": advice.eigenvalues,
            "Share": advice.shares,
            "Cumulative": np.cumsum(advice.shares),
        }
    )
    if advice.parallel is not None:
        table["On an equal footing"] = pd.Series(advice.parallel.observed)
        table["Chance, on average"] = pd.Series(advice.parallel.chance)
        table["Chance, at most"] = pd.Series(advice.parallel.threshold)
    return table


def interval_table(meaning: Meaning, intervals: LoadingIntervals) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product([meaning.loadings.index, meaning.names])
    parts = {"loading": meaning.loadings.to_numpy(), "low": intervals.low, "high": intervals.high}
    table = pd.DataFrame({name: values.ravel() for name, values in parts.items()}, cells)
    return table.reset_index(names=["column", "component"])


def row_table(prepared: Prepared, model: PcaModel, names: list[str]) -> pd.DataFrame:
    """A line for each prepared row."""
    scores = model.place(prepared.values)
    parts = {
        "": scores,
        " contribution (%)": row_contributions(scores, cases_of(prepared.weights)),
        " cos2": row_cos2(model, prepared.values),
    }
    columns = {
        name + suffix: values[:, at]
        for suffix, values in parts.items()
        for at, name in enumerate(names)
    }
    return pd.DataFrame(columns | {"reconstruction error": reconstruction(prepared, model).by_row})
