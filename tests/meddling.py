"""Do to a value whatever a careless caller might, and tell whether it changed."""

from contextlib import suppress
from dataclasses import FrozenInstanceError, fields, is_dataclass

import numpy as np
import pandas as pd
from scipy import sparse


def _public_fields(value):
    return [field.name for field in fields(value) if field.repr]


def meddle(value):
    if isinstance(value, np.ndarray):
        with suppress(ValueError):
            value.setflags(write=True)
        with suppress(ValueError):
            value[...] = 0
    elif isinstance(value, pd.DataFrame | pd.Series):
        value.iloc[:1] = value.iloc[-1:].to_numpy()
        value.index.names = ["meddled"] * value.index.nlevels
        value.index = value.index[::-1]
    elif isinstance(value, pd.Index):
        value.name = "meddled"
        if not isinstance(value, pd.RangeIndex):
            meddle(np.asarray(value))
    elif sparse.issparse(value):
        meddle(value.data)
        value.data = value.data * 2
    elif is_dataclass(value):
        for name in _public_fields(value):
            meddle(getattr(value, name))
            with suppress(FrozenInstanceError):
                setattr(value, name, None)
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            meddle(item)
        if not isinstance(value, tuple):
            value.clear()


def contents(value):
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_csv()
    if isinstance(value, pd.Index):
        return repr((value.names, value.tolist()))
    if sparse.issparse(value):
        return contents(value.toarray())
    if is_dataclass(value):
        return type(value), [contents(getattr(value, name)) for name in _public_fields(value)]
    if isinstance(value, dict):
        return type(value), [(key, contents(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [contents(item) for item in value]
    return repr(value)
