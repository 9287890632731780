"""The list of methods. Each module declares a `METHOD`, and is imported when first wanted."""

from importlib import import_module

from dimred_core.errors import DimredError
from dimred_core.methods.base import Method

NAMES = (
    "pca",
    "efa",
    "ca",
    "tsne",
    "umap",
    "mds",
    "kernel-pca",
    "sparse-pca",
    "robust-pca",
    "ppca",
    "svd",
    "autoencoder",
)


def find_method(name: str) -> Method:
    wanted = str(name).strip().lower().replace("_", "-").replace("t-sne", "tsne")
    wanted = "ca" if wanted == "mca" else wanted
    if wanted not in NAMES:
        raise DimredError(f"There is no method called {name!r}. Choose from {', '.join(NAMES)}.")
    return import_module(f"dimred_core.methods.{wanted.replace('-', '_')}").METHOD


def all_methods() -> list[Method]:
    return [find_method(name) for name in NAMES]


def methods_taking(kind: str) -> dict[str, str]:
    """The title of each method that can use this kind of input, by its name."""
    return {method.name: method.title for method in all_methods() if kind in method.takes}
