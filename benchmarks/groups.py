"""The wait for verdicts, and how it grows with the table."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.group_tables import WITHOUT_GROUPS, planted
from benchmarks.harness import Measurement, timed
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
            budget=6,
            quality=f"{count} hold or overlap",
            quality_holds=count == true_count,
        )
    for rows in (20_000,) if quick else (20_000, 200_000):
        prepared = _mislabeled(rng, rows)
        timing = timed(partial(check_labels, prepared, "label"), repeats=1, warm_up=False)
        suspects = timing.value.suspect_rows
        quality = f"{np.sum(suspects % 50 == 0):,} of {rows // 50:,} found"
        quality += f", {np.sum(suspects % 50 > 0):,} false"
        yield Measurement(f"Label check, {rows:,} x 50", timing, quality=quality)


def _seeds_and_groups(prepared: Prepared) -> Groups:
    across_seeds(prepared, "tsne", TsneSettings(), 5)
    return find_groups(prepared, GroupChoices())


def _mislabeled(rng: np.random.Generator, rows: int) -> Prepared:
    """Every fiftieth label is wrong."""
    values, truth = planted(rng, rows, 50, "equal", 7)
    truth[::50] = (truth[::50] + 1) % 4
    table = load(load(values).frame.assign(label=np.array(list("ABCD"))[truth]))
    return prepare_for("tsne", table, Preparation(label="label"))
