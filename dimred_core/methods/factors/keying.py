"""Which way a factor points. The data cannot decide that, so the user may state the key."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dimred_core.data.names import Names
from dimred_core.data.table import Table
from dimred_core.notes import Note, listing, warning
from dimred_core.parameters import setting


def reverse_setting() -> Any:
    return setting(
        (),
        label="Reverse-keyed items",
        help="A factor is turned so that these load against it. The answers are not recoded.",
    )


def stated_items(table: Table, reverse: Sequence[str], items: Sequence[str]) -> np.ndarray:
    """For each item, whether the key names it. The key may name columns that were left out."""
    names = Names(list(table.by_name))
    keyed = set(names.many(reverse))
    return np.array([names.find(item) in keyed for item in items])


def keyed_signs(own_loadings: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """For each factor, the sign that makes its stated items load against it; 0 if it has none.

    `own_loadings` is items by factors, with 0 where an item does not belong to the factor.
    """
    return -np.sign(own_loadings[stated].sum(axis=0))


def majority_signs(own_loadings: np.ndarray) -> np.ndarray:
    """For each factor, the sign of most of its items; 0 for an even split."""
    return np.sign(np.sign(own_loadings).sum(axis=0))


def evenly_split(own_loadings: np.ndarray) -> np.ndarray:
    """For each factor, whether as many of its items run one way as the other."""
    return own_loadings.any(axis=0) & (majority_signs(own_loadings) == 0)


def key_conflicts(
    own_loadings: np.ndarray, stated: np.ndarray, items: Sequence[str]
) -> tuple[Note, ...]:
    """Where the answers run otherwise than the key says, in factors that it has turned."""
    keyed = own_loadings[:, keyed_signs(own_loadings, stated) != 0]
    wrong = np.where(stated, (keyed > 0).any(axis=1), (keyed < 0).any(axis=1))
    if not wrong.any():
        return ()
    text = (
        f"The answers to {listing(np.array(items)[wrong], most=12)} run the other way than the "
        "list of reverse-keyed items says. Check the list, and whether the file was recoded."
    )
    return (warning("key-contradicted", text),)
