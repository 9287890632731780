"""Write this format's projects for later versions to open: python -m tests.project.stored.make"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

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
    every = (*(study.about(name) for name in NAMES), mixed.components)
    whole = replace(
        study.project(study.review, "all", write_up),
        fitted=tuple(fitted_of(Checks([analysis]), "all") for analysis in every),
    )
    for suffix, one in (("", whole), ("-without-data", study.project(study.review, "none"))):
        save_project(one, Path(__file__).with_name(f"format-{FORMAT_VERSION}{suffix}.dimred"))


if __name__ == "__main__":
    main()
