import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.errors import DimredError
from dimred_core.project import archive
from dimred_core.project.archive import open_project, project_bytes, save_project
from dimred_core.project.codec import ManifestEncoder, decode
from dimred_core.project.project import Fitted, Project


@pytest.fixture(scope="module")
def saved():
    return project_bytes(Project("wine", fitted=(Fitted(dr.fit("sample:wine")),)))


def rewritten(content, change):
    members = {
        name: ZipFile(BytesIO(content)).read(name) for name in ZipFile(BytesIO(content)).namelist()
    }
    manifest = json.loads(members["project.json"])
    change(manifest, members)
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=6) as new:
        for name, member in (members | {"project.json": json.dumps(manifest)}).items():
            new.writestr(name, member)
    return buffer.getvalue()


def round_trip(value):
    encoder = ManifestEncoder()
    text = json.dumps(encoder.encode(value), allow_nan=False)
    return decode(json.loads(text), encoder.members.__getitem__)


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(allow_nan=False)
        | st.text()
        | st.binary(),
        lambda inner: (
            st.tuples(inner, inner) | st.dictionaries(st.sampled_from(["$class", "a", 1]), inner)
        ),
    )
)
def test_plain_values_come_back_as_they_were(value):
    assert round_trip(value) == value


def test_a_frame_comes_back_as_it_was():
    frame = pd.DataFrame(
        {"a": [1.5, np.nan], "b": ["x", None]}, index=pd.Index(["p", "q"], name="id")
    )
    pd.testing.assert_frame_equal(round_trip(frame), frame)


def test_the_file_is_json_and_plain_arrays(saved):
    with ZipFile(BytesIO(saved)) as zipped:
        first, *arrays = zipped.namelist()
        assert json.loads(zipped.read(first))["version"] == archive.FORMAT_VERSION
        assert all(np.load(BytesIO(zipped.read(name))).dtype != object for name in arrays)


@given(st.floats(0, 0.999))
def test_a_cut_off_file_gets_a_clear_message(saved, share):
    with pytest.raises(DimredError, match="damaged"):
        open_project(saved[: int(share * len(saved))])


def test_a_changed_byte_is_noticed(saved):
    at = saved.index(b"NUMPY") + 140
    with pytest.raises(DimredError, match="damaged"):
        open_project(saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :])


def test_a_newer_format_says_so(saved):
    with pytest.raises(DimredError, match="newer Dimred"):
        open_project(
            rewritten(
                saved, lambda manifest, _: manifest.update(version=archive.FORMAT_VERSION + 1)
            )
        )


@pytest.mark.parametrize(
    "name", ["workers.pool.Worker", "project.archive.Path", "cli.__main__.main"]
)
def test_a_file_can_name_only_dimreds_own_data_classes(saved, name):
    with pytest.raises(DimredError, match="damaged"):
        open_project(
            rewritten(saved, lambda manifest, _: manifest.update(project={"$class": name}))
        )


def test_a_pickled_array_is_refused(saved):
    pickled = BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with pytest.raises(DimredError, match="damaged"):
        open_project(
            rewritten(saved, lambda _, parts: parts.update({"parts/0.npy": pickled.getvalue()}))
        )


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2**20)
    with pytest.raises(DimredError, match="unpacks to more"):
        open_project(rewritten(saved, lambda _, parts: parts.update(zeros=bytes(2**21))))


def test_a_failed_save_leaves_the_old_file(saved, tmp_path):
    path = tmp_path / "project.dimred"
    path.write_bytes(saved)
    with pytest.raises(TypeError):
        save_project(Project("wine", findings=(object(),)), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == saved
