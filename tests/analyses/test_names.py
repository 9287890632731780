import pandas as pd

from dimred_core.analyses.names import names_for, renamed

LOADINGS = pd.DataFrame([[0.8, 0.0], [0.7, 0.1], [0.0, 0.9], [0.1, 0.8]], index=list("abcd"))
NAMES = renamed(renamed((), "efa", LOADINGS, 0, "Usage"), "efa", LOADINGS, 1, "Spend")


def test_a_name_follows_its_factor_through_a_new_order_and_small_changes():
    assert names_for(NAMES, "efa", LOADINGS[[1, 0]] + 0.05) == ["Spend", "Usage"]


def test_a_name_never_passes_to_something_else():
    assert names_for(NAMES, "efa", -LOADINGS) == ["", ""]
    assert names_for(NAMES, "efa", LOADINGS.set_axis(list("wxyz"))) == ["", ""]
    assert names_for(NAMES, "pca", LOADINGS) == ["", ""]
    assert names_for(NAMES, "efa", LOADINGS[[0, 0]]) == ["Usage", ""]


def test_renaming_replaces_and_an_empty_name_removes():
    changed = renamed(renamed(NAMES, "efa", LOADINGS, 0, "Use"), "efa", LOADINGS, 1, " ")
    assert [name.text for name in changed] == ["Use"]
