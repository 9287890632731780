"""Results as the plain values that JSON can hold."""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.notes import Finding, Note


def plain_values(value: Any) -> Any:
    """Arrays as lists, and NaN as None."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return plain_values(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain_values(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [plain_values(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def in_words(findings: Iterable[Finding], notes: Iterable[Note]) -> dict[str, Any]:
    """The two keys that every `result.json` has."""
    return {
        "findings": [finding.text for finding in findings],
        "notes": [{"level": note.level, "code": note.code, "text": note.text} for note in notes],
    }
