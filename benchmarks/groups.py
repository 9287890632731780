"""The wait for verdicts, and how it grows with the table."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.group_tables import WITHOUT_GROUPS, planted
from benchmarks.harness import Measurement, timed, timed_r, unless_missing
from dimred_core.analyses.groups.evidence import Groups
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.labels.check import check_labels
from dimred_core.analyses.maps.seeds import across_seeds
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.tsne import TsneSettings

_RACE = "Groups with verdicts, map included, 3,000 x 36"


def measure(quick: bool) -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    tables = {
        "four groups": (planted(rng, 5_000, 50, "unequal", 7)[0], 4),
        "mixed columns with no groups": (WITHOUT_GROUPS["mixed types"](rng, 5_000, 50), 0),
    }
    for name, (values, true_count) in tables.items():
        prepared = prepare_for("tsne", load(values), Preparation())
        timing = timed(partial(_seeds_and_groups, prepared), repeats=2)
        count = len(timing.value.supported)
        yield Measurement(
            f"Five t-SNE seeds with verdicts, 5,000 x 50, {name}",
            timing,
            budget=3,
            quality=f"{count} hold or overlap",
            quality_holds=count == true_count,
        )
    if not quick:
        yield unless_missing(_RACE, partial(_against_mclust, rng))
    for rows in (20_000,) if quick else (20_000, 200_000):
        prepared = _mislabeled(rng, rows)
        timing = timed(partial(check_labels, prepared, "label"), repeats=1, warm_up=False)
        suspects = timing.value.suspect_rows
        quality = f"{np.sum(suspects % 50 == 0):,} of {rows // 50:,} found"
        quality += f", {np.sum(suspects % 50 > 0):,} false"
        yield Measurement(f"Label check, {rows:,} x 50", timing, quality=quality)


def _against_mclust(rng: np.random.Generator) -> Measurement:
    values, truth = planted(rng, 3_000, 36, "unequal", 5)
    prepared = prepare_for("tsne", load(values), Preparation())
    with TemporaryDirectory() as folder:
        np.savetxt(file := Path(folder) / "rows.csv", prepared.values, delimiter=",")
        setup = f'library(mclust); set.seed(0); x <- read.csv("{file.as_posix()}", header=FALSE)'
        theirs = timed_r("Mclust(x, verbose=FALSE)$classification", setup, 1, warm_up=False)
    ours = timed(partial(find_groups, prepared, GroupChoices()), repeats=2)
    scores = [adjusted_rand_score(truth, labels) for labels in (ours.value.labels, theirs.value)]
    quality = "adjusted Rand {:.2f}, {:.2f}".format(*scores)
    is_as_good = scores[0] >= scores[1] - 0.01
    return Measurement(_RACE, ours, "Mclust", theirs, 10, quality=quality, quality_holds=is_as_good)


def _seeds_and_groups(prepared: Prepared) -> Groups:
    across_seeds(prepared, "tsne", TsneSettings(), 5)
    return find_groups(prepared, GroupChoices())


def _mislabeled(rng: np.random.Generator, rows: int) -> Prepared:
    """Every fiftieth label is wrong."""
    values, truth = planted(rng, rows, 50, "equal", 7)
    truth[::50] = (truth[::50] + 1) % 4
    table = load(load(values).frame.assign(label=np.array(list("ABCD"))[truth]))
    return prepare_for("tsne", table, Preparation(label="label"))
