"""Write this format's project for later versions to open: python -m tests.project.stored.make"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dimred_core.analyses.components.figures import scree_chart
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.names import axis_signatures, renamed
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.registry import NAMES
from dimred_core.project.archive import FORMAT_VERSION, save_project
from dimred_core.project.opening import project_from_upload
from dimred_core.project.project import Pin, WriteUp, read_source
from dimred_core.report.checks import fit_and_check
from dimred_core.report.saving import without_data


def main():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(50, 2))
    frame = pd.DataFrame(np.repeat(traits, 3, axis=1) + rng.normal(0, 0.5, (50, 6))).round(2)
    frame = frame.add_prefix("x").assign(side=np.where(traits[:, 0] > 0, "left", "right"))
    frame.loc[3, "x1"] = np.nan
    project = project_from_upload("stored.csv", frame.to_csv(index=False, sep=";").encode())
    recipe = project.recipe.choose("preparation", scaling="robust").choose("tsne", perplexity=8)
    table = read_source(project.source, recipe.reading)

    mixed = replace(recipe.preparation, categorical=("side",), missing="knn", transform="power")
    checked = [
        fit_and_check(prepare_for(name, table, preparation), name, recipe.method_settings(name))
        for name, preparation in [*((name, recipe.preparation) for name in NAMES), ("pca", mixed)]
    ]
    chart = scree_chart(advise(prepare_for("pca", table, recipe.preparation)))
    pin = Pin("My scree plot", chart.caption, chart.figure.to_json(), "robust scaling", "pin-1")
    project = replace(
        project,
        recipe=recipe,
        names=renamed((), "efa", axis_signatures(checked[1].fitted.result), 0, "Größe"),
        write_up=WriteUp("A title", "A note", (pin,), order=("pin-1",), dropped=("labels",)),
        fitted=tuple(one.fitted for one in checked),
        findings=checked[0].findings,
    )
    bare = without_data(replace(project, fitted=project.fitted[:3]))
    for suffix, one in (("", project), ("-without-data", bare)):
        save_project(one, Path(__file__).with_name(f"format-{FORMAT_VERSION}{suffix}.dimred"))


if __name__ == "__main__":
    main()
