"""How faithful an MDS map is: overall, for each point, for each k, and beside chance."""

import numpy as np
import pandas as pd

from dimred_core.data.sampling import sample_rows
from dimred_core.methods.base import Detail
from dimred_core.methods.proximity.stress import Pairs
from dimred_core.notes import Finding

_DRAWN_PAIRS, _DRAWN_POINTS = 4_000, 25
# How far under the shuffled copies' stress the data's must be: in their deviations and, since they
# may hardly vary, in the last digit that is shown.
_BEYOND_CHANCE, _LEAST_GAIN = 3.5, 1e-3
# The usual rule of thumb for stress-1.
_GRADES = (
    (0.05, "The map is a close picture of the distances"),
    (0.1, "The map is a fair picture of the distances"),
    (0.2, "The map is a rough picture: trust the broad layout, not small gaps"),
    (np.inf, "The map is a poor picture of the distances"),
)


def point_shares(pairs: Pairs, points: np.ndarray) -> np.ndarray:
    """Each point's share of the squared misfit."""
    distances = pairs.distances(points / pairs.unit)
    misfit = pairs.square((distances - pairs.targets(distances)) ** 2).sum(axis=1)
    return misfit / (misfit.sum() or 1)


def shepard_diagram(pairs: Pairs, points: np.ndarray) -> Detail:
    distances = pairs.distances(points / pairs.unit)
    lines = np.column_stack([pairs.given, distances, pairs.targets(distances)]) * pairs.unit
    lines = lines[sample_rows(len(lines), _DRAWN_PAIRS, 0)]
    frame = pd.DataFrame(lines, columns=["Distance in the data", "Pairs", "Perfect fit"])
    frame = frame.sort_values(["Distance in the data", "Perfect fit"], ignore_index=True)
    caption = "Each dot is a pair. The closer the dots lie to the line, the truer the map."
    if len(frame) < len(distances):
        caption += f" A random {len(frame):,} pairs are drawn."
    y_title, curves = "Distance on the map", ("Perfect fit",)
    return Detail("Shepard diagram", caption, "scatter", frame, y_title=y_title, lines=curves)


def worst_points(shares: np.ndarray, names: np.ndarray, noun: str) -> Detail:
    worst = np.argsort(-shares, kind="stable")[:_DRAWN_POINTS]
    frame = pd.DataFrame({noun: names[worst], "Share of the stress (%)": 100 * shares[worst]})
    caption = "A tall bar is a point that fits badly wherever it goes. The line is an even share."
    if len(worst) < len(shares):
        caption += f" These are the worst {len(worst)} of the {len(shares):,} measured."
    return Detail("Stress for each point", caption, "bar", frame, y_marks=(100 / len(shares),))


def stress_by_dimensions(stresses: list[float], note: str) -> Detail:
    counts = range(1, len(stresses) + 1)
    frame = pd.DataFrame({"Dimensions": counts, "Stress-1": stresses})
    caption = f"Look for the bend, after which another dimension adds little. {note}"
    return Detail("Stress against dimensions", caption.strip(), "line", frame)


def eigenvalue_bars(eigenvalues: np.ndarray) -> Detail:
    numbers = np.arange(1, len(eigenvalues) + 1)
    shown = (numbers <= 15) | ((numbers > len(numbers) - 10) & (eigenvalues < 0))
    frame = pd.DataFrame({"Dimension": numbers[shown], "Eigenvalue": eigenvalues[shown]})
    negative = -eigenvalues[eigenvalues < 0].sum() / np.abs(eigenvalues).sum()
    caption = (
        f"Negative eigenvalues are {negative:.0%} of the total size. They are the part of the "
        "distances that no flat map, in any number of dimensions, can show."
    )
    return Detail("Eigenvalues", caption, "bar", frame)


def closest_and_farthest(square: np.ndarray, names: np.ndarray) -> str:
    first, second = np.triu_indices(len(square), 1)
    near, far = np.nanargmin(square[first, second]), np.nanargmax(square[first, second])
    return (
        f"No two are more alike than {names[first[near]]} and {names[second[near]]}, or less "
        f"than {names[first[far]]} and {names[second[far]]}."
    )


def stress_finding(
    stress: float,
    beside: float,
    chance: np.ndarray,
    remarks: list[str],
    whole: tuple[int, float] | None = None,
) -> Finding:
    """`chance` holds the stress of shuffled copies, and `beside` the data's own on those terms.

    `whole` is the number of dimensions and their stress, where only two of them are drawn.
    """
    grade = next(words for limit, words in _GRADES if stress < limit)
    text = f"{grade} (stress {stress:.3f}, where 0 is perfect)."
    shuffled = f"Shuffled, the same data gives a stress of about {chance.mean():.2f}."
    if whole:
        shuffled = (
            f"Two of the {whole[0]} dimensions are drawn. In all {whole[0]} the stress is "
            f"{whole[1]:.3f}, and about {chance.mean():.2f} for the same data shuffled."
        )
    if beside >= chance.mean() - max(_BEYOND_CHANCE * chance.std(ddof=1), _LEAST_GAIN):
        text += " Shuffled data fits about as well, so this is no sign of a pattern."
        return Finding("stress-like-chance", text, shuffled, "nothing")
    detail = " ".join([*remarks, shuffled])
    if stress >= _GRADES[-2][0]:
        needs = "more than two dimensions" if whole else "more dimensions"
        return Finding("stress-high", f"{text} The data needs {needs}.", detail, "caution")
    return Finding("stress-low", text, detail)
