"""Groups against recorded classes: `python -m benchmarks.real_groups` prints the docs' tables."""

import argparse
import warnings

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

from benchmarks.calibration import header, line
from benchmarks.public_tables import DESIGN, HELD_OUT, HELD_OUT_SINGLE, PublicTable
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.tsne import TsneSettings

MOST_GROUPS = 12  # that a peer chooses among


def k_means(prepared: Prepared, count: int | None = None) -> np.ndarray:
    """Choosing the number by the silhouette."""
    counts = [count] if count else range(2, MOST_GROUPS + 1)
    runs = [KMeans(k, n_init=5, random_state=0).fit_predict(prepared.values) for k in counts]
    return max(runs, key=lambda labels: silhouette_score(prepared.values, labels))


def normal_mixture(prepared: Prepared, count: int | None = None) -> np.ndarray:
    """On ten components at most, choosing the number and the covariance by BIC."""
    scores = PCA(min(10, len(prepared.columns)), random_state=0).fit_transform(prepared.values)
    models = [
        GaussianMixture(k, covariance_type=kind, random_state=0).fit(scores)
        for k in ([count] if count else range(1, MOST_GROUPS + 1))
        for kind in ("full", "tied", "diag", "spherical")
    ]
    return min(models, key=lambda model: model.bic(scores)).predict(scores)


def hdbscan(prepared: Prepared) -> np.ndarray:
    """On the t-SNE map."""
    points = fit_method(prepared, "tsne", TsneSettings()).points
    return HDBSCAN(min_cluster_size=max(10, len(points) // 50), copy=True).fit_predict(points)


def with_classes(title: str, tables: dict[str, PublicTable]) -> None:
    chosen, given = ["Dimred", "k-means", "Mixture", "HDBSCAN"], ["Dimred", "k-means", "Mixture"]
    header(title, "Classes", "Groups", *chosen, *(f"{name}, number given" for name in given))
    scores = []
    for name, table in tables.items():
        frame, classes = table.load()
        assert classes is not None
        prepared = prepare_for("tsne", load(frame), Preparation())
        count, found = len(np.unique(classes)), find_groups(prepared, GroupChoices())
        divisions = [
            found.labels,
            k_means(prepared),
            normal_mixture(prepared),
            hdbscan(prepared),
            find_groups(prepared, GroupChoices(groups=count)).labels,
            k_means(prepared, count),
            normal_mixture(prepared, count),
        ]
        scores.append([adjusted_rand_score(classes[prepared.rows], one) for one in divisions])
        shown = f"{len(found.groups)} ({len(found.supported)})"
        line(name, count, shown, *(f"{score:z.2f}" for score in scores[-1]))
    line("**Mean**", "", "", *(f"**{score:.2f}**" for score in np.mean(scores, axis=0)))


def single_populations() -> None:
    header("One population", "Dimred", "Mixture", "HDBSCAN")
    for name, table in HELD_OUT_SINGLE.items():
        prepared = prepare_for("tsne", load(table.load()[0]), Preparation())
        claimed = [labels.max() + 1 for labels in (normal_mixture(prepared), hdbscan(prepared))]
        supported = len(find_groups(prepared, GroupChoices()).supported)
        line(name, *(count if count > 1 else "none" for count in (supported, *claimed)))


def main() -> None:
    parts = {
        "design": lambda: with_classes("Used in the design", DESIGN),
        "held-out": lambda: with_classes("Held out", HELD_OUT),
        "single": single_populations,
    }
    parser = argparse.ArgumentParser("python -m benchmarks.real_groups", description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    only = parser.parse_args().only
    warnings.simplefilter("ignore")  # The peers warn of repeated rows.
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
