"""What is handed over holds no text and no rare word, unless raw rows are asked for."""

from zipfile import ZipFile

import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from tests.text.support import SECRET, tickets


def unzipped(path):
    with ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode(errors="ignore")


def quoted(content):
    """The openings of the texts that are in it."""
    return [text for text in tickets()["message"] if text[:40] in content]


def review(folder, *flags):
    tickets().to_csv(source := folder / "tickets.csv", index=False)
    assert main(["review", str(source), "--out", str(folder / "out"), "--seeds", "2", *flags]) == 0
    return folder / "out"


@pytest.mark.parametrize("flags", [[], ["--identifiers"]])
def test_the_report_deck_and_bare_project_quote_nothing(tmp_path, flags):
    out = review(tmp_path, "--slides", "--without-data", *flags)
    report, project = (out / "report.html").read_text(), unzipped(out / "project.dimred")
    for content in (report, unzipped(out / "slides.pptx"), project):
        assert not quoted(content) and SECRET[:5] not in content
        assert "parcel" in content or "courier" in content or "delivery" in content
    assert "custo" not in project  # Every topic has "customer", so only a vocabulary would list it.


def test_a_bare_project_keeps_no_trace_of_a_rare_word_and_still_gives_groups(tmp_path):
    project = dr.open(review(tmp_path, "--without-data") / "project.dimred")
    new = pd.DataFrame({"message": [SECRET, "refund of the invoice, the price was charged"]})
    assert project.place(new, "pca")["group"].isna().tolist() == [True, False]
    assert dr.Study(tickets()).place(new)["dim1"].notna().all()


def test_raw_rows_bring_each_groups_typical_text(tmp_path):
    report = (review(tmp_path, "--raw-rows") / "report.html").read_text()
    tables = [x for x in report.split("<table") if "Most typical text" in x]
    assert len(quoted(tables[0].partition("</table>")[0])) == 3
