"""How often something is claimed when rows are not independent: python -m benchmarks.dependence"""

import sys

import numpy as np

from benchmarks.dependent_tables import NOTHING_SHARED, SHARED, Maker, with_target
from dimred_core import Study


def claims(make: Maker, seed: int, is_real: bool) -> list[bool]:
    rng = np.random.default_rng(seed)
    frame = make(rng)
    study = Study(frame, seeds=2)
    predicted = Study(with_target(frame, rng, is_real), target="target").prediction
    return [
        study.components.suggested_k > 0,
        bool(study.groups.finds_structure),
        predicted.scores.verdict != "nothing",
    ]


def main(tables: int = 40) -> None:
    print("| Table | Components | Groups | Prediction |\n|---|---|---|---|")
    for families, is_real in ((NOTHING_SHARED, False), (SHARED, True)):
        for name, make in families.items():
            shares = np.mean([claims(make, 1_000 + at, is_real) for at in range(tables)], axis=0)
            print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
