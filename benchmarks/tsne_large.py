"""t-SNE beside the fastest peers, on all of Fashion-MNIST."""

from collections.abc import Iterator

from benchmarks.harness import Measurement, fashion_mnist
from benchmarks.tsne import race

PEERS = ("tsne-h2pack (exact search)", "tsne-h2pack (pynndescent)", "manifolds-rs (fft_3k)")


def measure(quick: bool) -> Iterator[Measurement]:
    if not quick:
        yield from race(
            "t-SNE, Fashion-MNIST, 70,000 x 50", fashion_mnist(70_000, 50)[0], PEERS, 10
        )
