"""Where the tests' data lives."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import dimred_core as dr
from tests.text.support import tickets

ROOT = Path(__file__).parents[1]
REFERENCE_DATA = ROOT / "tests" / "reference" / "data"
PAGES = [script.stem.partition("_")[2] for script in sorted((ROOT / "pages").glob("[0-9]*.py"))]


def expected(name):
    """Values from R; see reference/README.md."""
    return json.loads((ROOT / "tests" / "reference" / "expected" / f"{name}.json").read_text())


def customers(count=60, visits=4):
    """Three scales and two segments, with several rows a customer and a random outcome for each."""
    rng = np.random.default_rng(0)
    owner = np.repeat(np.arange(count), visits)
    traits = rng.normal(size=(count, 3)) + np.outer(np.arange(count) % 2, [6, 0, 0])
    noise = rng.normal(0, 0.5, (len(owner), 12))
    names = [f"{scale}{item}" for scale in ("use", "mood", "<b>pay") for item in range(1, 5)]
    frame = pd.DataFrame(np.repeat(traits[owner], 4, axis=1) + noise, columns=names).round(3)
    frame.loc[5, "mood2"] = 40.0
    return frame.assign(
        **{"-ash, 'total'": rng.normal(size=len(owner)).round(3)},
        customer=[f"C{number:03}" for number in owner],
        plan=np.where((owner % 2 == 1) ^ (np.arange(len(owner)) == 9), "gold", "basic"),
        shop=rng.choice(["north", "south"], len(owner)),
        churn=rng.choice(["yes", "no"], count)[owner],
    )


def shoppers():
    """Three kinds of 300, 200 and 100 rows, which differ in how often they left."""
    rng, kind = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 200, 100])
    centers = np.array([[30, 10, 40, 20], [60, 10, 70, 20], [45, 40, 40, 50]])
    columns = ["age", "visits", "basket", "returns"]
    return pd.DataFrame(rng.normal(centers[kind], 3).round(2), columns=columns).assign(
        kind=np.array(["a", "b", "c"])[kind],
        spend=rng.lognormal(4 + kind / 2, 0.3).round(2),
        region=rng.choice(["north", "south", "west"], 600),
        left=np.where(rng.random(600) < np.array([0.1, 0.3, 0.7])[kind], "yes", "no"),
    )


EVERY_CHOICE = {
    "scaling": "robust",
    "exclude": ["-ash, 'total'"],
    "blank_cells": ["5:mood2"],
    "where": "use1 > -2 and shop != 'east'",
    "target": "churn",
    "amount": "use2",
    "pca_rotation": "varimax",
    "efa_k": 3,
    "efa_rotation": "promax",
    "perplexity": 12,
    "seed": 3,
    "seeds": 2,
    "check_label": "plan",
    "predict_with": "svd",
    "group_column": "customer",
    "folds": 4,
    "model": "use =~ use1 + use2 + use3 + use4\nmood =~ mood1 + mood3 + mood4",
    "group": "shop",
    "vary": "setting",
    "sweep": ["perplexity=8,16"],
    "also": ["compare"],
}
"""For `customers`: a choice that matters for each analysis."""


def study_of_its_kind(analysis):
    """In the working folder, for an analysis that the customers do not suit. Else None."""
    if analysis == "correspondence":
        (path := Path("house tasks.csv")).write_bytes(
            (REFERENCE_DATA / "housetasks.csv").read_bytes()
        )
        return dr.Study(path, exclude="Jointly", seeds=2)
    if analysis == "texts":
        tickets().to_csv("my tickets.csv", index=False)
        return dr.Study("my tickets.csv", drop_rows="3", seeds=2)
    return None
