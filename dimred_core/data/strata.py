"""A column read as a few groups or periods, across which a model can be compared."""

import pandas as pd

MOST_STRATA = 12


def strata(column: pd.Series) -> pd.Categorical:
    """Dates become periods and a measure its quartiles. Rare categories are left out as missing."""
    if column.nunique() > MOST_STRATA and column.dtype.kind in "fiu":
        bands = pd.qcut(column, 4, duplicates="drop", labels=False)
        ends = column.groupby(bands).agg(["min", "max"])
        names = {band: f"{low:,.10g} to {high:,.10g}" for band, low, high in ends.itertuples()}
        return pd.Categorical(bands.map(names), list(dict.fromkeys(names.values())))
    if column.dtype.kind == "M":
        column = _periods(column.dt.tz_localize(None))
    kept = column.value_counts().index[:MOST_STRATA]
    found = pd.Categorical(column.where(column.isin(kept))).remove_unused_categories()
    return found.rename_categories(lambda value: str(value).removesuffix(".0"))


def _periods(dates: pd.Series) -> pd.Series:
    """The finest periods of which there are few enough; or decades."""
    days = dates.dt.to_period("D")
    if days.nunique() <= MOST_STRATA and not dates.dropna().dt.is_month_start.all():
        return days
    for length in "MQY":
        if (periods := dates.dt.to_period(length)).nunique() <= MOST_STRATA:
            return periods
    return (dates.dt.year // 10 * 10).map("{:.0f}s".format, na_action="ignore")
