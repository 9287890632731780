"""Canaries in every role, looked for in every file that can be handed over."""

import json
import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import dimred_core as dr
from dimred_core.analyses.components.figures import across_chart, biplot_chart
from dimred_core.cli import main
from dimred_core.data.identity import identifying_columns
from dimred_core.figures.anonymous import anonymous_figure
from dimred_core.figures.coloring import Coloring, column_coloring
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.figures.scatter import Panel, map_chart, space_chart
from dimred_core.methods.registry import NAMES
from dimred_core.project.archive import open_project, project_bytes
from dimred_core.project.project import Pin, WriteUp
from dimred_core.report.document import Report
from dimred_core.report.pins import new_pin
from tests.support import REFERENCE_DATA

ROWS = 57  # few enough for names beside the points, and unlike any other size in a model
IDENTIFYING = ("record_id", "patient_id", "doctor name", "contact", "remark", "visitor")


def clinic():
    rng = np.random.default_rng(0)
    patient = np.arange(ROWS) // 3
    values = 4.0 * (patient % 2)[:, None] + rng.normal(size=(19, 4))[patient]
    frame = pd.DataFrame(values + rng.normal(0, 0.2, (ROWS, 4)), columns=list("abcd")).round(5)
    frame["d"] = frame["d"].astype(str).mask(frame.index == 8, "ask CANARY")
    return frame.assign(
        salary=rng.integers(30_000, 90_000, ROWS) + 0.25,
        bonus=rng.integers(3_000, 9_000, ROWS) + 0.25,
        record_id=[f"CANARY-{row}" for row in range(ROWS)],
        patient_id=7_340_000 + patient,
        visitor=[f"Mx CANARY{number}" for number in np.arange(ROWS) // 2],
        contact=[f"CANARY{number % 4}@example.org" for number in patient],
        remark=[f"saw CANARY {row} times" for row in range(ROWS)],
        ward=np.where(patient % 2, "East", "West"),
        **{"doctor name": [f"Dr CANARY{number % 2}" for number in patient]},
    )


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("clinic") / "clinic.csv"
    path.write_text("Made for CANARY Smith\n\n" + clinic().to_csv(index=False))
    return path


CHOICES = {
    "no choices": {},
    "a filter": {"where": "patient_id != 7340018 or record_id != 'CANARY-1'"},
    "as label": {"label": "doctor name", "protected": "patient_id", "exclude": "remark"},
    "as target": {"target": "doctor name", "group_column": "patient_id", "check_label": "contact"},
    "with outcomes": {"target": "ward", "amount": "salary", "groups": 9},
    "as amount": {"target": "patient_id", "amount": "patient_id"},
    "as groups": {"model": "f =~ a + b + c", "group": "doctor name"},
}


def pins_of(study):
    mapped, components, prepared = study.map, study.components, study.prepared()
    charts = [mapped.chart(column_coloring(prepared, name)) for name in study.table.by_name]
    salary = column_coloring(prepared, "salary")
    charts += [
        perceptual_map(prepared, mapped.result, point_names(prepared), salary),
        biplot_chart(components.result.points, components.meaning, coloring=salary),
        space_chart(prepared.values, "3D", column_coloring(prepared, "doctor name")),
        across_chart(components.across("doctor name"), components.meaning.names),
    ]
    pins = [
        Pin(chart.title, chart.caption, chart.figure.to_json(), "", f"pin-{at}", chart.quotes)
        for at, chart in enumerate(charts)
    ]
    # The first release did not note what a pin prints.
    return (*pins, *(replace(pin, quotes=None, key=f"old-{pin.key}") for pin in pins))


def arrays_in(text):
    """Plotly's binary arrays, also where a figure is itself a string in JSON."""
    pattern = r'"bdata\\*": ?\\*"([^"]*?)\\*", ?\\*"dtype\\*": ?\\*"(\w+)'
    reverse = r'"dtype\\*": ?\\*"(\w+)\\*", ?\\*"bdata\\*": ?\\*"([^"]*?)\\*"'
    found = [*re.findall(pattern, text), *(pair[::-1] for pair in re.findall(reverse, text))]
    return [np.frombuffer(b64decode(re.sub(r"\\+u002f", "/", x)), kind) for x, kind in found]


def unzipped(content):
    """Every member of a deck, and of the workbooks inside it."""
    with ZipFile(BytesIO(content)) as zipped:
        for name in zipped.namelist():
            member = zipped.read(name)
            yield from unzipped(member) if name.endswith(".xlsx") else [(name, member)]


def opened_up(content):
    """All the text and all the arrays of a report, a deck or a project."""
    if isinstance(content, bytes) and b"ppt/presentation.xml" in content:
        parts = [member.decode("utf-8", "replace") for _, member in unzipped(content)]
        series = (one for part in parts for one in re.split(r"<c:numCache>|<sheetData>", part)[1:])
        numbers = (
            re.findall(r"<(?:c:)?v>(-?[\d.e-]+)<", x.split("</c:numCache>")[0]) for x in series
        )
        # Lengths on a slide are numbers of seven digits too, but they are attributes.
        return re.sub(r'="-?\d+"', "", " ".join(parts)), [np.array(x, float) for x in numbers]
    if isinstance(content, str):
        text = content[: content.index("<script>")] + content[content.rindex("<script>") :]
        return text, arrays_in(text)
    with ZipFile(BytesIO(content)) as zipped:
        manifest, *parts = map(zipped.read, zipped.namelist())
    return manifest.decode(), [*arrays_in(manifest.decode()), *(np.load(BytesIO(x)) for x in parts)]


def leaks(content):
    text, arrays = opened_up(content)
    found = re.findall(r".{0,30}(?:CANARY|(?<![\d.])7,?340,?0\d\d).{0,10}", text)
    frame = clinic()
    for array in arrays:
        for name in ("salary", "bonus", "patient_id"):
            if np.isin(array, frame[name]).sum() > 1:  # One may be a median.
                found.append(f"values of {name}")
            in_order = array.shape == (ROWS,) and np.ptp(array) > 0
            if in_order and abs(spearmanr(array, frame[name]).statistic) > 0.9:
                found.append(f"{name} in row order")
    return found


def test_the_search_finds_what_is_there(file):
    study = dr.Study(file, seeds=2)
    everything = WriteUp(pins=pins_of(study), identifiers=True, raw_rows=True)
    found = " ".join(leaks(Report(study.review, everything).html()))
    assert "CANARY" in found and "values of salary" in found and "values of patient_id" in found
    assert "CANARY" in " ".join(leaks(Report(study.review, everything).slides()))
    assert "salary in row order" in leaks(
        project_bytes(study.project(study.review, "needed", everything))
    )


@pytest.mark.parametrize("choices", CHOICES.values(), ids=CHOICES)
def test_no_canary_is_in_a_report_a_deck_or_a_project_without_its_data(file, choices):
    study = dr.Study(file, seeds=2, roles="bonus=label", **choices)
    assert set(identifying_columns(study.prepared())) == set(IDENTIFYING)
    write_up = WriteUp(pins=pins_of(study))
    html = Report(study.review, write_up).html()
    assert leaks(html) == []
    assert "East" in html and "t-SNE map" in html
    deck = Report(study.review, write_up).slides()
    assert leaks(deck) == []
    assert any(b"East" in part for name, part in unzipped(deck) if name.startswith("xl/"))
    assert leaks(project_bytes(study.project(study.review, "none", write_up))) == []


def test_raw_rows_come_without_whatever_says_who_they_are(file):
    html = Report(dr.Study(file, seeds=2).review, WriteUp(raw_rows=True)).html()
    assert f"<td>{clinic()['salary'][3]}</td>" in html and "<td>East</td>" in html
    # The stray word among the numbers of d is a cell, and cells were asked for.
    assert [leak for leak in leaks(html) if "ask CANARY" not in leak] == []


@pytest.mark.parametrize(
    "words", [["run", "--method", name] for name in NAMES] + [["run", "--chunked"], ["review"]]
)
def test_without_data_holds_nothing_of_any_single_row(file, words, tmp_path, capsys):
    flags = ["--blank-cells", "3:a"] * ("--chunked" not in words) + ["--out", str(tmp_path)]
    flags += ["--columns", "salary,bonus"] * ("ca" in words)  # Counts cannot be negative.
    assert main([words[0], str(file), *words[1:], "--k", "1", "--without-data", *flags]) == 0
    assert "project.dimred holds" not in capsys.readouterr().out.splitlines()[-1]
    content = (tmp_path / "project.dimred").read_bytes()
    arrays = opened_up(content)[1]
    assert leaks(content) == []
    assert [
        array.shape for array in arrays if max(array.shape) > 20 and "autoencoder" not in words
    ] == []
    extremes = dr.Study(file).prepared().values[:, -1]
    for extreme in (extremes.min(), extremes.max()):
        assert not any(np.isclose(array, extreme, rtol=1e-4).any() for array in arrays)


@pytest.mark.parametrize(
    ("flags", "said"),
    [([], "coordinates"), (["--method", "tsne"], "rows themselves"), (["--with-data"], "whole")],
)
def test_the_closing_line_says_what_a_project_holds(file, flags, said, tmp_path, capsys):
    assert main(["run", str(file), *flags, "--out", str(tmp_path)]) == 0
    assert said in capsys.readouterr().out.splitlines()[-1]


def test_a_project_without_its_data_still_places_checks_and_replays(tmp_path):
    study = dr.Study("sample:wine")
    study.save(path := tmp_path / "wine.dimred", data="none")
    saved, wine = dr.open(path), study.table.frame
    assert saved.place(wine).filter(like="dim").to_numpy() == pytest.approx(
        study.components.result.points
    )
    assert not saved.drift(wine).summary()["shifted"]
    assert saved.drift(wine.assign(ash=wine["ash"] + 0.3)).summary()["columns"] == ["ash"]
    assert saved.drift(wine).figures
    with pytest.raises(dr.DimredError, match="saved with its data"):
        saved.place(wine, "tsne")
    assert main(["replay", str(path), "sample:wine", "--out", str(tmp_path / "again")]) == 0
    assert open_project(path).findings


def test_a_project_without_its_data_does_not_say_which_rows_are_in_a_group(tmp_path):
    study = dr.Study("sample:wine", seeds=2).groups.gather(range(20)).named("groups", {1: "Bold"})
    assert study.recipe.names[0].anchor.inside
    study.save(tmp_path / "wine.dimred", "none")
    project = dr.open(tmp_path / "wine.dimred")
    saved = open_project((tmp_path / "wine.dimred").read_bytes())
    assert [name.anchor for name in saved.recipe.names] == [None]
    assert "groups" not in saved.recipe.choices
    assert "Bold" in set(project.place("sample:wine")["group_name"])


def test_only_the_names_of_a_matrix_are_drawn_unasked():
    assert "Lisbon" in Report(dr.Study(REFERENCE_DATA / "eurodist.csv").review, WriteUp()).html()


@given(st.integers(0, 10**6), st.sampled_from([1e-9, 1, 1e9]), st.integers(40, 300))
def test_an_anonymous_figure_looks_the_same_and_tells_no_order(seed, unit, rows):
    rng = np.random.default_rng(seed)
    points, values = unit * rng.normal(size=(rows, 2)), unit * rng.lognormal(size=rows)
    figure = json.loads(map_chart([Panel(points, "", Coloring("v", values))], "").figure.to_json())
    shown = anonymous_figure(figure, names_rows=False, names_categories=True, exact=False)
    trace = shown["data"][0]
    (x,), (colors,) = (arrays_in(json.dumps(part)) for part in (trace["x"], trace["marker"]))
    assert np.abs(np.sort(x) - np.sort(points[:, 0])).max() < np.ptp(points[:, 0]) / 250
    assert not np.allclose(x, points[:, 0], atol=unit / 10)
    assert len(np.unique(colors)) <= 14


def test_the_centre_of_a_tiny_group_stays_out_of_a_project_without_its_data(tmp_path):
    kept = {}
    for count in (3, 40):
        study = dr.Study("sample:wine", groups=count)
        study.save(path := tmp_path / f"{count}.dimred", "none")
        smallest = min(group.size for group in study.groups.judged.groups)
        kept[smallest < 3] = len(open_project(path).labelers)
    assert kept == {False: 1, True: 0}


def test_a_report_gives_no_figures_for_a_tiny_group():
    groups = dr.Study("sample:wine", groups=40).groups
    is_large = [group.size >= 8 for group in groups.judged.groups]
    assert any(is_large) and not all(is_large)
    for table in (groups.judged.portraits.typical, groups.judged.portraits.shifts):
        assert list(table.notna().any(axis=1)) == is_large
    section = next(one for one in groups.sections() if one.key == "profiles")
    said = " ".join(finding.text for finding in section.supporting)
    assert not [x for n, x in groups.titles.items() if f"“{x}”" in said and not is_large[n - 1]]
    assert "left blank" in groups.portraits_chart().caption


def test_a_pin_says_its_sheet_and_filter_unless_the_filter_names_someone(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "wards.xlsx") as sheets:
        clinic().to_excel(sheets, sheet_name="Spring", index=False)
        clinic()[list("abc")].to_excel(sheets, sheet_name="Autumn", index=False)
    pins = []
    for where in ("ward != 'North'", "record_id != 'CANARY-1'"):
        study = dr.Study(book, sheet="Spring", where=where, seeds=1)
        chart = study.map.chart(column_coloring(study.map.prepared, "doctor name"))
        pins.append(new_pin(chart, chart.figure.to_json(), study))
    # The other sheet has no such columns, so it cannot know that they identify.
    other, write_up = dr.Study(book, sheet="Autumn", seeds=1), WriteUp(pins=tuple(pins))
    report = Report(other.review, write_up)
    first, second = (section.finding.detail for section in report.sections[-2:])
    assert "57 rows of wards.xlsx, sheet Spring" in first and "“ward != 'North'”" in first
    assert "56 rows" in second and "a row filter on record_id" in second
    bare = project_bytes(other.project(other.review, "none", write_up))
    assert leaks(report.html()) == leaks(report.slides()) == leaks(bare) == []
    asked = Report(other.review, replace(write_up, identifiers=True))
    assert "CANARY-1" in asked.sections[-1].finding.detail
