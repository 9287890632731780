"""Compile the map engines ahead of need, without making anything wait."""

import os
import subprocess
import threading
from importlib import import_module
from typing import BinaryIO

from dimred_core.workers.pool import Pool, start_python
from dimred_core.workers.streams import take_input


def warm_tsne() -> None:
    import_module("dimred_core.methods.tsne").warm_up()


def warm_umap() -> None:
    import_module("dimred_core.methods.umap").warm_up()


def warm_libraries() -> None:
    for name in ("scipy.stats", "sklearn.cluster", "sklearn.linear_model", "factor_analyzer"):
        import_module(name)


def _warm_worker() -> None:
    warm_tsne()
    warm_libraries()


class Warming:
    """UMAP's first compile is long, so it gets its own process at the lowest priority."""

    def __init__(self, pool: Pool) -> None:
        self.umap_ready = threading.Event()
        pool.warm(_warm_worker)
        self._compiler = start_python("-m", __name__, stdin=subprocess.PIPE)
        threading.Thread(target=self._await_umap, daemon=True).start()

    def _await_umap(self) -> None:
        self._compiler.wait()
        self.umap_ready.set()

    def close(self) -> None:
        self._compiler.kill()


def _leave_with_parent(pipe: BinaryIO) -> None:
    os.read(pipe.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_leave_with_parent, args=[take_input()], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)
    warm_umap()
