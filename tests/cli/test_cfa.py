import json

import pandas as pd
import pytest

from dimred_core.cli import main
from tests.analyses.confirmation.support import LAVAAN as ESTIMATORS
from tests.analyses.confirmation.support import scales
from tests.support import REFERENCE_DATA, expected

PUPILS, LAVAAN = str(REFERENCE_DATA / "holzinger.csv"), expected("holzinger_invariance")
BFI = str(REFERENCE_DATA / "bfi.csv")
KEYS = ("chisq", "df", "cfi", "tli", "rmsea", "srmr")


def cfa(out, *arguments, file=PUPILS):
    assert main(["cfa", file, "--out", str(out), *arguments]) == 0
    return json.loads((out / "result.json").read_text(), parse_constant=pytest.fail)


def indices(fit):
    return {key: fit[key] for key in KEYS}


def test_it_writes_the_fit_and_each_level(tmp_path, capsys):
    result = cfa(tmp_path, "--model", LAVAAN["model"].replace("\n", "; "), "--group", "School")
    assert indices(result["fit"]) == pytest.approx(indices(expected("holzinger_cfa")["fit"]), 1e-4)
    for level, wanted in LAVAAN["levels"].items():
        assert indices(result["invariance"][level]) == pytest.approx(indices(wanted), 1e-4)
    assert result["rows"] == {"read": 301, "used": 301}
    assert len(pd.read_csv(tmp_path / "parameters.csv")) == 24
    assert "broken by x3 and x7" in result["findings"][-1]
    assert "broken by x3 and x7" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["mlr_fiml", "wlsmv", "wlsmv_pairwise"])
def test_each_estimator_reports_lavaans_scaled_fit_on_the_rows_that_it_used(tmp_path, name):
    case = ESTIMATORS["models"][name]
    settings, wanted = case["settings"], case["fit"]
    flags = ["--model", settings["model"], "--estimator", settings["estimator"]]
    flags += ["--missing", settings["missing"]] * (settings["missing"] != "listwise")
    result = cfa(tmp_path, *flags, file=BFI)
    for key in ("chisq", "cfi", "tli", "rmsea"):
        assert result["fit"][key] == pytest.approx(wanted[f"{key}.scaled"], 1e-4)
        assert result["fit"][f"{key}_plain"] == pytest.approx(wanted[key], 1e-4)
    assert result["fit"]["cfi_robust"] == pytest.approx(wanted["cfi.robust"], 1e-4)
    assert result["rows"] == {"read": 2_800, "used": case["rows"]}
    assert len(pd.read_csv(tmp_path / "lavaan_data.csv")) == case["rows"]
    assert {"paper.docx", "lavaan.R"} < result["files"].keys()


def test_means_are_not_called_comparable_in_a_model_that_does_not_fit(tmp_path, capsys):
    result = cfa(tmp_path, "--model", scales("ACENO"), "--group", "gender", file=BFI)
    said = capsys.readouterr().out
    assert "CFI 0.775 is below 0.90" in said and "can be compared" not in said
    assert "--estimator mlr --missing fiml" in said
    assert not result["means_comparable"]
    assert result["factor_means"]["gender 2"]["A"] == pytest.approx(0.43, abs=0.01)


def test_a_key_turns_the_estimates(tmp_path):
    result = cfa(tmp_path, "--model", scales("A"), "--reverse", "a1", file=BFI)
    assert [line[0] > 0 for line in result["loadings"]] == [False, True, True, True, True]
    assert "-1*A1" in (tmp_path / "lavaan.R").read_text()


def test_fiml_is_refused_for_an_estimator_with_no_likelihood(tmp_path, capsys):
    flags = ["--model", scales("A"), "--estimator", "wlsmv", "--missing", "fiml"]
    assert main(["cfa", BFI, *flags, "--out", str(tmp_path)]) == 2
    assert "Set missing to pairwise" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_model_can_be_a_file_as_notepad_saves_it(tmp_path, encoding):
    path = tmp_path / "model.txt"
    path.write_text(LAVAAN["model"].replace("speed", "rapidité"), encoding, newline="\r\n")
    result = cfa(tmp_path, "--model", str(path))
    assert result["factors"] == ["visual", "textual", "rapidité"]
    assert "invariance" not in result


@pytest.mark.parametrize(
    ("model", "message"), [("absent.txt", "neither a file nor"), ("f =~ x1 + x2", "not identified")]
)
def test_a_bad_model_exits_with_its_cause_and_writes_nothing(tmp_path, capsys, model, message):
    assert main(["cfa", PUPILS, "--model", model, "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
