"""t-SNE beside the libraries that most people use."""

from collections.abc import Iterator

from benchmarks.harness import Measurement, fashion_mnist
from benchmarks.tsne import race


def measure(quick: bool) -> Iterator[Measurement]:
    for rows in (2_000,) if quick else (2_000, 5_000, 20_000):
        values, _ = fashion_mnist(rows, 50)
        for peer in ("openTSNE", "scikit-learn") if rows <= 5_000 else ("openTSNE",):
            yield from race(f"t-SNE, Fashion-MNIST, {rows:,} x 50", values, (peer,), 15)
