"""Exact PCA of a table on disk, from sums over its chunks."""

import numpy as np

from dimred_core.cache import digest
from dimred_core.data.prepare_spilled import Spilled
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import library_versions
from dimred_core.methods.pca import PcaSettings, axes_from_covariance, keep_components
from dimred_core.methods.result import Result
from dimred_core.work import fan_out, portion, threads

MOST_COLUMNS = 10_000  # the covariance matrix must still fit in memory


def fit_in_chunks(spilled: Spilled, settings: PcaSettings) -> Result:
    """The model rests on every row. The result holds the points of `spilled.sample` alone."""
    sample, rows = spilled.sample, int(spilled.kept.sum())
    if len(sample.columns) > MOST_COLUMNS:
        raise DimredError(
            f"PCA in chunks takes up to {MOST_COLUMNS:,} columns, and there are "
            f"{len(sample.columns):,}. Choose fewer with columns."
        )
    full = axes_from_covariance(*_mean_and_covariance(spilled, rows), rows)
    model, used, notes = keep_components(full, settings)
    return Result(
        method="pca",
        requested=settings,
        settings=used,
        preparation=sample.preparation,
        preparer=sample.preparer,
        model=model,
        points=model.place(sample.values),
        rows=sample.table.frame.index.to_numpy(),
        index=sample.table.frame.index,
        rows_read=len(spilled.kept),
        columns=sample.columns,
        notes=sample.notes + notes,
        data_digest=spilled.spill.table.digest,
        versions=library_versions(),
        cache_key=digest(sample, "pca", settings),
    )


def chunk_sums(
    chunk: tuple[np.ndarray, np.ndarray], origin: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A chunk is its rows, and how many cases each counts as."""
    centered, roots = chunk[0] - origin, np.sqrt(chunk[1])
    centered *= roots[:, None]
    return roots @ centered, centered.T @ centered


def _mean_and_covariance(spilled: Spilled, rows: int) -> tuple[np.ndarray, np.ndarray]:
    # Any point near the mean keeps an offset from costing digits.
    origin = np.median(spilled.sample.values, axis=0)
    sums, products = np.zeros(len(origin)), np.zeros((len(origin), len(origin)))
    count, at_once = spilled.spill.chunk_count, min(8, max(2, threads()))
    cases = np.broadcast_to(1.0, rows) if spilled.cases is None else spilled.cases
    size, done = cases.sum(), 0
    for start in range(0, count, at_once):
        stop = min(count, start + at_once)
        with portion(start / count, stop / count):
            chunks = map(spilled.values, range(start, stop))
            batch = [(x, cases[done : (done := done + len(x))]) for x in chunks]
            for own_sums, own_products in fan_out(chunk_sums, batch, origin, text="Summing chunks"):
                sums += own_sums
                products += own_products
            del batch
    return origin + sums / size, (products - np.outer(sums, sums / size)) / (size - 1)
