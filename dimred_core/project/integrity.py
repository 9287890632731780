"""Whether a file's fitted models are as they were saved. An edited one would place rows wrongly."""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from dimred_core.analyses.drift import Placer
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.registry import find_method
from dimred_core.project.project import Fitted, WithheldModel

_MEMBER = re.compile(r'\{"\$(?:array|bytes)": "([^"]+)"')


def seal_of(stored: dict[str, Any], member: Callable[[str], bytes] | None = None) -> str:
    """A digest of the models in a manifest. The recipe beside them may be edited.

    `member` gives their arrays, which formats 2 and 3 left out of the seal.
    """
    models = json.dumps([stored.get("fitted"), stored.get("labelers")], sort_keys=True)
    seal = hashlib.sha256(models.encode())
    if member:
        for name in dict.fromkeys(_MEMBER.findall(models)):
            seal.update(member(name))
    return seal.hexdigest()


def try_out(fitted: Fitted) -> None:
    """For a file without a seal: raises unless the parts belong together."""
    result, preparer, baseline = fitted.result, fitted.result.preparer, fitted.baseline
    method = find_method(result.method)
    kinds = {type(result.requested), type(result.settings)}
    if kinds != {method.settings} or method.name != result.method:
        raise DimredError(f"Its {result.method} result has another method's settings.")
    sizes = {len(result.points), len(result.rows), len(result.index)}
    has_inputs = baseline is None or preparer.columns == result.columns
    if result.points.ndim != 2 or len(sizes) > 1 or not has_inputs:
        raise DimredError(f"The parts of its {result.method} result differ in size.")
    is_slow = fitted.holds_rows or preparer.is_sparse or preparer.categories
    if baseline is None or is_slow or isinstance(result.model, WithheldModel):
        return
    row = pd.DataFrame([preparer.restore(baseline.center[None])[0]], columns=preparer.inputs)
    placer = Placer(result, baseline.without_rows())
    placed = placer.place(Table("trial", row, preparer.numbers, "trial"))
    if placed.points.shape != (1, result.points.shape[1]):
        raise DimredError(f"The parts of its {result.method} result differ in size.")
