"""Rows that are one record written twice. They would sit on both sides of any split."""

from typing import Any

import numpy as np
import pandas as pd


def record_numbers(values: Any) -> np.ndarray:
    """A number for each row, which its exact copies share. Gaps count as equal.

    A row that is far more common than others, such as all zeros, is a kind of row and not a
    record, so each of its copies has its own number.
    """
    weights = np.cos(np.arange(values.shape[1]))
    if isinstance(values, np.ndarray):
        # Not a matrix product, whose rounding depends on where a row stands.
        patterns = (np.where(np.isnan(values), np.pi, values) * weights).sum(axis=1)
    else:
        patterns = values @ weights
    records = pd.factorize(patterns)[0]
    copies = np.bincount(records)
    common = copies[records] > max(5 * np.median(copies), len(records) / 50)
    return pd.factorize(np.where(common, -1 - np.arange(len(records)), records))[0]
