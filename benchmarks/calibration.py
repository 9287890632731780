"""How often a verdict is wrong: `python -m benchmarks.calibration` prints the docs' tables."""

import argparse
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.group_tables import PLANTED_SHARES, WITHOUT_GROUPS, planted_with_ideal
from dimred_core.analyses.groups.evidence import SUPPORTED, Verdict
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.matching import SAME_GROUP, overlap
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.cache import STORE
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import prepare_for

SMALL_ROWS, COLUMNS = (300, 2_000), (2, 200)

Case = tuple[np.random.Generator, int, int]


def claimed(
    data: Any, preparation: Preparation | None = None, verdicts: tuple[Verdict, ...] = SUPPORTED
) -> list[np.ndarray]:
    """A mask for each group that holds or overlaps, under default settings."""
    prepared = prepare_for("tsne", load(data), preparation or Preparation())
    groups = find_groups(prepared, GroupChoices())
    return [groups.labels == group.number for group in groups.having(*verdicts)]


def recovered(truth: np.ndarray, found: list[np.ndarray]) -> np.ndarray:
    """For each true group, whether one of these is the same set of rows."""
    return np.array(
        [
            any(overlap(truth == group, members) >= SAME_GROUP for members in found)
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
    header("Family", "Any group claimed", "Where")
    for family, make in WITHOUT_GROUPS.items():
        if only in (None, family):
            outcomes = [
                (f"{case[1]:,} x {case[2]}", bool(claimed(make(*case).astype(float))))
                for case in cases(family, seed, tables - 2, (5_000, 20_000))
            ]
            where = ", ".join(shape for shape, is_wrong in outcomes if is_wrong)
            line(family, _rate([is_wrong for _, is_wrong in outcomes]), where)


def with_groups(seed: int, tables: int) -> None:
    for apart in (6, 4, 3):
        header(f"{apart} deviations apart", "Found", "By the true model", "Found, of those")
        outcomes = []
        for kind in PLANTED_SHARES:
            for case in cases(f"{kind}{apart}", seed, tables // 2 - 1, (5_000,)):
                values, truth, ideal = planted_with_ideal(*case, kind, apart)
                could = recovered(truth, [ideal == group for group in range(truth.max() + 1)])
                pairs = zip(recovered(truth, claimed(values)), could, strict=True)
                outcomes += [(kind, *pair) for pair in pairs]
        kinds, found, could = map(np.array, zip(*outcomes, strict=True))
        for name in (*PLANTED_SHARES, "all"):
            part = (kinds == name) | (name == "all")
            line(name, _rate(found[part]), _rate(could[part]), _rate(found[part & could]))


def _rate(outcomes: Any) -> str:
    count = len(outcomes)
    return f"{sum(outcomes)} of {count} ({np.mean(outcomes):.0%})" if count else "none"


def header(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n|{'---|' * len(cells)}")


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parts = {"none": without_groups, "planted": with_groups}
    parser = argparse.ArgumentParser("python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--family", choices=list(WITHOUT_GROUPS), help="run only this one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tables", type=int, default=40, help="for each family")
    arguments = parser.parse_args()
    tables = max(arguments.tables, 6)
    if arguments.family:
        without_groups(arguments.seed, tables, arguments.family)
        return
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.seed, tables)


if __name__ == "__main__":
    main()
