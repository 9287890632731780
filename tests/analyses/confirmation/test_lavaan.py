import json
import shutil
import subprocess

import pytest

from dimred_core.analyses.confirmation import lavaan
from tests.analyses.confirmation.support import ABILITIES, BFI, PUPILS, compared, fitted, scales

AWKWARD = "it's #1\"); stop("
CASES = {
    "ordinal": (BFI[:900], scales("N"), "gender", {"estimator": "wlsmv", "missing": "pairwise"}),
    "keyed": (BFI[:900], scales("A"), "gender", {"missing": "fiml", "reverse": "A1"}),
    "second order": (PUPILS, ABILITIES, "school", {"structure": "second_order"}),
    "awkward": (
        PUPILS.rename(columns={"x1": AWKWARD}),
        ABILITIES.replace("x1", f"`{AWKWARD}`").replace("x5 + x6", "same*x5 + same*x6"),
        "school",
        {"estimator": "mlr"},
    ),
}


def test_only_plain_names_reach_the_script():
    names = lavaan.RNames(["q1", AWKWARD, "2nd", "größe", "if", "if_5", "?"])
    assert names["q1"] == "q1" and len(set(names.values())) == 7
    assert all(name.isascii() and name.isidentifier() and name != "if" for name in names.values())


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("case", CASES)
def test_the_script_gives_the_same_numbers_in_r(case, tmp_path):
    data, model, group, choice = CASES[case]
    tested, across = fitted(data, model, **choice), compared(data, model, group, **choice)
    for name, table in lavaan.data_files(tested, across).items():
        table.to_csv(tmp_path / name, index=False)
    report = """
        last <- function(fit) tail(lavInspect(fit, "test"), 1)[[1]]$stat
        cat("\\n[", toString(c(coef(fit)[1], sapply(c(list(fit), fits), last))), "]")
    """
    script = lavaan.script(tested, across) + report
    run = subprocess.run(
        ["Rscript", "-"], input=script, capture_output=True, text=True, cwd=tmp_path
    )
    if "there is no package called" in run.stderr:
        pytest.skip("lavaan is not installed")
    ours = [tested.parameters["estimate"][1], *(x.fit.chisq for x in (tested, *across.steps))]
    assert json.loads(run.stdout.splitlines()[-1]) == pytest.approx(ours, 1e-3), run.stderr
