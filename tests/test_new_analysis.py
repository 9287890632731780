"""The example in docs/architecture.md, added to a copy of the product as that page says."""

import json
import os
import re
import shutil
import subprocess
import sys

from tests.support import ROOT

SEE_THE_PAGE = """
from streamlit.testing.v1 import AppTest

app = AppTest.from_file("app.py", default_timeout=120).run()
app.switch_page("pages/9_Skew.py").run()
app.number_input[0].set_value(1.05).run()
print(*(element.proto.body for element in app.get("html")))
"""


def test_one_folder_one_page_and_one_line_are_enough(tmp_path):
    for name in ("dimred_core", "pages"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "app.py", tmp_path)
    section = (ROOT / "docs" / "architecture.md").read_text().partition("## Adding an analysis")[2]
    analysis, _, page = re.findall(r"^```py\w*\n(.*?)^```", section, re.M | re.S)[:3]
    (folder := tmp_path / "dimred_core" / "analyses" / "skew").mkdir()
    (folder / "analysis.py").write_text(analysis)
    (tmp_path / "pages" / "9_Skew.py").write_text(page)
    registry = folder.with_name("registry.py")
    line = "from dimred_core.analyses.skew.analysis import Skew\nclass Analyses:\n"
    line += "    skew = Declared(Skew)\n"
    registry.write_text(registry.read_text().replace("class Analyses:\n", line))

    def python(*arguments, **more):
        own = {"PYTHONPATH": str(tmp_path), "DIMRED_STATE_DIR": str(tmp_path / "state"), **more}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | own, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    flags = ["--method", "pca", "--seeds", "1", "--skew-limit", "1.05", "--out", "out"]
    python("-m", "dimred_core.cli", "review", "sample:wine", *flags)
    skew = json.loads((tmp_path / "out" / "result.json").read_text())["skew"]["by_column"]
    assert round(skew["magnesium"], 2) == 1.10
    assert "Skewed: magnesium." in (tmp_path / "out" / "report.html").read_text()
    assert "Skewed: magnesium." in python("-c", SEE_THE_PAGE, DIMRED_OPEN="sample:wine")
