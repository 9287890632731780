"""From the user's question to the method that answers it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dimred_core.methods.registry import find_method


@dataclass(frozen=True)
class GuideEntry:
    question: str
    method: str
    reason: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the method

    @property
    def method_title(self) -> str:
        return " ".join(
            [*filter(None, [self.settings.get("variant")]), find_method(self.method).title]
        )


GUIDE = (
    GuideEntry(
        "Do my rows fall into groups?",
        "tsne",
        "It keeps each row beside its nearest neighbours, and is quick enough to check under "
        "several seeds. The gaps between groups and their sizes mean little.",
    ),
    GuideEntry(
        "Do the groups show under a second method?",
        "umap",
        "It also keeps neighbours together, by other means, and draws groups tighter.",
    ),
    GuideEntry(
        "How many dimensions are there, and what does each mean?",
        "pca",
        "It is exact, has nothing to tune, and each axis is a weighted sum of your columns.",
    ),
    GuideEntry(
        "Which traits lie behind my survey items?",
        "efa",
        "It separates what the items share from the noise in each one.",
    ),
    GuideEntry(
        "My table holds counts, or only categories.",
        "ca",
        "It compares rows by their shares, whatever their totals, and maps the columns with them.",
    ),
    GuideEntry(
        "Which items are alike, and by how much?",
        "mds",
        "Distance on the map stands for distance in the data, near and far alike.",
        {"variant": "metric"},
    ),
    GuideEntry(
        "My numbers are ratings, and I only trust their order.",
        "mds",
        "Nonmetric MDS asks only that more similar pairs be drawn closer.",
        {"variant": "nonmetric"},
    ),
    GuideEntry(
        "Which rows are outliers?",
        "robust-pca",
        "It fits the regular rows alone, so outliers cannot hide by pulling the axes their way.",
    ),
    GuideEntry(
        "Which few columns make up each axis?",
        "sparse-pca",
        "It gives up a little variance to set most weights to exactly zero.",
    ),
    GuideEntry(
        "Many of my cells are missing.",
        "ppca",
        "It fits the cells that you have, where filling the gaps would weaken every correlation.",
    ),
    GuideEntry(
        "My table is huge and mostly zeros.",
        "svd",
        "It works on the cells that are not zero, and never builds the full table.",
    ),
    GuideEntry(
        "Is there a curved pattern, such as rings?",
        "kernel-pca",
        "It finds axes along which nearby rows vary together, however they bend.",
    ),
    GuideEntry(
        "Can my rows be compressed further than PCA manages?",
        "autoencoder",
        "It learns a curved code, and is scored beside PCA on rows that neither saw.",
    ),
)


def guide_for(kind: str) -> tuple[GuideEntry, ...]:
    """The entries whose method can take this kind of input (see `fitting.input_kind`)."""
    return tuple(entry for entry in GUIDE if kind in find_method(entry.method).takes)
