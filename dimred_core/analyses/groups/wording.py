"""Rows described by whatever says the most: their columns, their markers, their typical texts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.markers import distinct_names, marker_profile, ranked_markers
from dimred_core.analyses.groups.profiles import Profile, profile
from dimred_core.cache import stage
from dimred_core.data.features import features_behind, naming_features
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import may_describe
from dimred_core.data.text.columns import readable_column
from dimred_core.data.text.counting import tidy_texts

TYPICAL = "Most typical text"
_MARKERS_LISTED, _ENOUGH_MARKERS, _LETTERS_QUOTED = 6, 2, 300


def described(prepared: Prepared, rows: np.ndarray, with_rule: bool = True) -> Profile:
    """By the columns, unless those are vectors that mean nothing one by one."""
    features = naming_features(prepared)
    return (
        profile(prepared, rows, with_rule) if features is None else marker_profile(features, rows)
    )


def typical_texts(prepared: Prepared, inside: np.ndarray, most: int = 5) -> pd.Series:
    """Different texts that use some rows' words and lie near their centre. These are raw rows.

    `inside` is a mask of the prepared rows. The result is by row number.
    """
    column, features = readable_column(prepared), features_behind(prepared)
    if column is None or features is None or not inside.any():
        return pd.Series(dtype="str")
    positions = np.flatnonzero(inside)
    markers = features.values[positions][:, ranked_markers(features, inside, _MARKERS_LISTED)]
    in_its_words = np.minimum(np.diff(markers.indptr), _ENOUGH_MARKERS)
    values = prepared.values[positions]
    values = np.nan_to_num(values) if isinstance(values, np.ndarray) else values
    remoteness = (values * values).sum(axis=1) - 2 * (values @ values.mean(axis=0))
    nearest = positions[np.lexsort((remoteness.round(9), -in_its_words))]
    texts = tidy_texts(prepared.frame[column].iloc[nearest]).set_axis(prepared.rows[nearest])
    texts = texts[(texts != "") & ~texts.str.lower().duplicated()]
    return texts.head(most).rename(column).rename_axis("row")


@stage
def distinctive_names(prepared: Prepared, labels: np.ndarray, number: int) -> tuple[str, ...]:
    """A group's words or genes, the most telling first. A tiny group has none."""
    features, members = features_behind(prepared), labels == number
    if features is None or not may_describe(int(members.sum())):
        return ()
    found = list(marker_profile(features, members).effects.index)
    return tuple(distinct_names(found, features.noun)[:_MARKERS_LISTED])


@stage
def markers_table(
    prepared: Prepared, labels: np.ndarray, titles: Mapping[int, str]
) -> pd.DataFrame | None:
    """A line for each group. Only the column `TYPICAL` holds anything of a single row."""
    if (features := features_behind(prepared)) is None or len(titles) < 2:
        return None
    lines = []
    for number, title in titles.items():
        listed = ", ".join(distinctive_names(prepared, labels, number))
        line = {"No.": number, "Group": title, f"Distinctive {features.noun}s": listed}
        if readable_column(prepared):
            line[TYPICAL] = "".join(map(_brief, typical_texts(prepared, labels == number, 1)))
        lines.append(line)
    return pd.DataFrame(lines)


def _brief(text: str) -> str:
    return text if len(text) <= _LETTERS_QUOTED else f"{text[:_LETTERS_QUOTED]}…"
