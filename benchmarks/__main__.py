"""Run the benchmarks, and print one table sorted by the gap to each target."""

import argparse
import math
import pkgutil
import platform
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.harness import Measurement, Missing, Timing
from dimred_core.work import threads

HEADINGS = ("Work", "Dimred", "Peer", "Peer's time", "Ratio", "Target", "Met", "Quality")


def topics() -> list[str]:
    """The modules here that have a `measure(quick)`."""
    folder = Path(__file__).parent
    names = [module.name for module in pkgutil.iter_modules([str(folder)]) if not module.ispkg]
    return [name for name in names if "\ndef measure(" in (folder / f"{name}.py").read_text()]


def measurements(topic: str, quick: bool) -> Iterator[Measurement]:
    try:
        yield from import_module(f"benchmarks.{topic}").measure(quick)
    except Missing as reason:
        yield Measurement(f"The rest of {topic}", skipped=str(reason))


def line(row: Measurement) -> str:
    target = f"{row.target:.3g}x" if row.target else f"{row.budget:.3g} s" if row.budget else ""
    met = "" if row.margin is None else "yes" if row.margin >= 1 else "NO"
    cells = (
        row.work,
        _cost(row.ours),
        row.peer,
        _cost(row.theirs),
        f"{row.ratio:.1f}x" if row.ratio else "",
        target,
        met if row.quality_holds else "NO",
        f"Skipped: {row.skipped}" if row.skipped else row.quality,
    )
    return f"| {' | '.join(cells)} |"


def _cost(timing: Timing | None) -> str:
    if timing is None:
        return ""
    memory = f", {timing.peak_mb:,.0f} MB" if timing.peak_mb and timing.peak_mb >= 10 else ""
    return f"{timing.seconds:.3g} s{memory}"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (text.partition(":")[2].strip() for text in lines if text.startswith("model name"))
    return (
        f"{next(names, platform.machine())}, {threads()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics())}; by default all")
    parser.add_argument("--quick", action="store_true", help="leave out the largest inputs")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(topics()):
        parser.error(f"there is no topic called {', '.join(sorted(unknown))}")
    rows = []
    for topic in arguments.topics or topics():
        for row in measurements(topic, arguments.quick):
            print(line(row), file=sys.stderr, flush=True)
            rows.append(row)
    rows.sort(key=lambda row: (row.quality_holds, row.margin or math.inf))
    print(f"\n| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
    print(*map(line, rows), sep="\n")
    print(f"\nMeasured on {hardware()}.")


if __name__ == "__main__":
    main()
