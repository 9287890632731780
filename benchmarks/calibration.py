"""How often a verdict is wrong: `python -m benchmarks.calibration` prints the docs' tables."""

import argparse
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.group_tables import PLANTED_SHARES, WITHOUT_GROUPS, planted
from dimred_core.analyses.groups import SAME_GROUP, judge_groups
from dimred_core.analyses.groups.judge import candidates_in
from dimred_core.analyses.groups.matching import overlap
from dimred_core.cache import STORE
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.study import Study

METHODS = ("tsne", "umap")
SMALL_ROWS, COLUMNS = (300, 2_000), (2, 200)

Case = tuple[np.random.Generator, int, int]


def holding(data: Any, method: str, preparation: Preparation | None = None) -> list[np.ndarray]:
    """A mask for each group that holds, under default settings and five seeds."""
    prepared = prepare_for(method, load(data), preparation or Preparation())
    settings = find_method(method).settings()
    # Nothing can hold without a gap in the first map, so the other seven maps are then spared.
    candidates = candidates_in(prepared, fit_method(prepared, method, settings).points)
    if not any(candidate.parted for candidate in candidates):
        return []
    groups = judge_groups(prepared, method, settings)
    return [groups.labels == group.number for group in groups.having("holds")]


def recovered(truth: np.ndarray, held: list[np.ndarray]) -> np.ndarray:
    """For each true group, whether a group that holds is the same set of rows."""
    return np.array(
        [
            any(overlap(truth == group, members) >= SAME_GROUP for members in held)
            for group in range(truth.max() + 1)
        ]
    )


def cases(name: str, seed: int, small: int, large: tuple[int, ...] = ()) -> Iterator[Case]:
    """Sizes that cover the ranges evenly on a log scale, then the `large` numbers of rows."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    rows = rng.permutation(np.geomspace(*SMALL_ROWS, small))
    columns = np.r_[
        np.geomspace(*COLUMNS, small), np.exp(rng.uniform(*np.log(COLUMNS), len(large)))
    ]
    for shape in zip([*rows, *large], columns, strict=True):
        STORE.clear()
        yield rng, round(shape[0]), round(shape[1])


def without_groups(seed: int, tables: int, only: str | None = None) -> None:
    _header("Family", "t-SNE", "UMAP", "Both", "Where")
    for position, (family, make) in enumerate(WITHOUT_GROUPS.items()):
        if only not in (None, family):
            continue
        outcomes, where = [], []
        for turn, method in enumerate(METHODS):
            large = (20_000 if (position + turn) % 2 else 5_000,)
            outcomes.append([])
            for case in cases(family + method, seed, tables - 1, large):
                outcomes[-1].append(bool(holding(make(*case).astype(float), method)))
                where += [f"{case[1]:,} x {case[2]}"] * outcomes[-1][-1]
        _line(family, *map(_rate, outcomes), _rate(np.ravel(outcomes)), ", ".join(where))


def with_groups(seed: int, tables: int) -> None:
    for apart, count in ((6, tables // 2), (5, tables // 4), (4, tables // 4)):
        _header(f"{apart} deviations apart", "t-SNE", "UMAP", "Both")
        found = []  # the method, kind, group's rows, table's columns, and whether it held
        for position, kind in enumerate(PLANTED_SHARES):
            for turn, method in enumerate(METHODS):
                large = (20_000 if position == 3 - 2 * turn else 5_000,) if apart == 6 else ()
                for case in cases(f"{kind}{method}{apart}", seed, count - len(large), large):
                    values, truth = planted(*case, kind, apart)
                    held = recovered(truth, holding(values, method))
                    sizes = np.bincount(truth)
                    found += [
                        (method, kind, n, case[2], h) for n, h in zip(sizes, held, strict=True)
                    ]
        _report(*map(np.array, zip(*found, strict=True)))


def _report(
    methods: np.ndarray, kinds: np.ndarray, sizes: np.ndarray, columns: np.ndarray, held: np.ndarray
) -> None:
    parts = {kind: kinds == kind for kind in PLANTED_SHARES} | {
        "all": sizes > 0,
        "groups of under 30 rows": sizes < 30,
        "larger groups, up to 50 columns": (sizes >= 30) & (columns <= 50),
        "larger groups, over 50 columns": (sizes >= 30) & (columns > 50),
    }
    for name, part in parts.items():
        _line(name, *(_rate(held[part & (methods == m)]) for m in METHODS), _rate(held[part]))


def samples(seed: int, tables: int) -> None:
    _header("Groups that hold", "t-SNE", "UMAP")
    for name in ("digits", "wine", "telecom", "subscribers"):
        table = load(f"sample:{name}")
        as_in_the_app = Study(table).map.preparation
        _line(name, *(len(holding(table, method, as_in_the_app)) for method in METHODS))


def _rate(outcomes: Any) -> str:
    count = len(outcomes)
    return f"{sum(outcomes)} of {count} ({np.mean(outcomes):.0%})" if count else "none"


def _header(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n|{'---|' * len(cells)}")


def _line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parts = {"none": without_groups, "planted": with_groups, "samples": samples}
    parser = argparse.ArgumentParser("python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--family", choices=list(WITHOUT_GROUPS), help="run only this one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tables", type=int, default=20, help="for each family and method")
    arguments = parser.parse_args()
    tables = max(arguments.tables, 4)
    if arguments.family:
        without_groups(arguments.seed, tables, arguments.family)
        return
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.seed, tables)


if __name__ == "__main__":
    main()
