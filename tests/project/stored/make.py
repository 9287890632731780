"""Write this format's projects for later versions to open: python -m tests.project.stored.make"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cell_tables import annotated, planted_counts
from dimred_core import Study
from dimred_core.analyses.components.figures import scree_chart
from dimred_core.methods.registry import NAMES
from dimred_core.project.archive import FORMAT_VERSION, save_project
from dimred_core.project.project import Pin, WriteUp
from dimred_core.project.source import Source
from dimred_core.report.review import Checks
from dimred_core.report.saving import fitted_of


def main():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(50, 2))
    frame = pd.DataFrame(np.repeat(traits, 3, axis=1) + rng.normal(0, 0.5, (50, 6))).round(2)
    frame = frame.add_prefix("x").assign(side=np.where(traits[:, 0] > 0, "left", "right"))
    frame.loc[3, "x1"] = np.nan
    source = Source("stored.csv", frame.to_csv(index=False, sep=";").encode())
    study = Study(source, scaling="robust", perplexity=8, pca_k=2).named("factors", {1: "Größe"})
    study = study.replace(groups=3).groups.merge(2, 3).named("groups", {1: "Bold"})
    mixed = study.replace(categorical="side", missing="knn", transform="power")

    chart = scree_chart(study.components.advice)
    pin = Pin("My scree plot", chart.caption, chart.figure.to_json(), "robust scaling", "pin-1", ())
    write_up = WriteUp("A title", "A note", (pin,), order=("pin-1",), dropped=("labels",))
    every = (*(study.about(name) for name in NAMES if name != "ca"), mixed.components)
    whole = replace(
        study.project(study.review, "all", write_up),
        fitted=tuple(fitted_of(Checks([analysis]), "all") for analysis in every),
    )
    for suffix, one in (("", whole), ("without-data", study.project(study.review, "none"))):
        save(one, suffix)
    for kind, study in other_kinds(frame, rng):
        save(study.project(Checks([study.about("ca" if kind == "tasks" else "pca")]), "all"), kind)


def save(project, suffix):
    name = "-".join(filter(None, ["format", str(FORMAT_VERSION), suffix]))
    save_project(project, Path(__file__).with_name(f"{name}.dimred"))


def other_kinds(frame, rng):
    counts = pd.DataFrame(rng.poisson(rng.gamma(1, 40, (9, 4)))).add_prefix("n")
    words = [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    texts = pd.DataFrame({"review": [" ".join(rng.choice(words, 8)) for _ in range(60)]})
    yield "tasks", Study(counts.assign(task=list("ABCDEFGHI")), input="counts")
    yield "weighted", Study(frame.assign(w=rng.uniform(0.5, 2, 50).round(2)), weight="w")
    yield "text", Study(texts, text="review")
    with TemporaryDirectory() as folder:
        annotated(*planted_counts(60, 120, types=2, depth=800)).write_h5ad(f"{folder}/cells.h5ad")
        yield "cells", Study(f"{folder}/cells.h5ad")


if __name__ == "__main__":
    main()
