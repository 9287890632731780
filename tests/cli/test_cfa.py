import json

import pandas as pd
import pytest

from dimred_core.cli import main
from tests.support import REFERENCE_DATA, expected

PUPILS, LAVAAN = str(REFERENCE_DATA / "holzinger.csv"), expected("holzinger_invariance")
KEYS = ("chisq", "df", "cfi", "tli", "rmsea", "srmr")


def cfa(out, *arguments):
    assert main(["cfa", PUPILS, "--out", str(out), *arguments]) == 0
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
