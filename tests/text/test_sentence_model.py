"""With the real model, which is fetched from the hub the first time."""

import shutil

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import dimred_core as dr
from benchmarks.public_texts import bank_questions, dealt_out
from dimred_core.cache import STORE
from dimred_core.cli import main
from dimred_core.data.text import model_files, sentence_model
from dimred_core.errors import DimredError
from tests.text.support import BANK, MODEL, tickets


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.delenv(model_files.FOLDERS, raising=False)
    return model_files.fetch_model(MODEL)


@pytest.fixture
def folder(files, tmp_path):
    (copy := tmp_path / "model").mkdir()
    shutil.copy(files.network, copy / "model.onnx")
    shutil.copy(files.tokenizer, copy / "tokenizer.json")
    return copy


def test_bank_questions_by_their_meaning():
    study = dr.Study(BANK, text_model=MODEL)
    assert adjusted_rand_score(study.prepared().frame["class"], study.groups.judged.labels) >= 0.75
    placed = study.place(pd.DataFrame({"text": ["A thief took my mobile"]}))
    assert "phone" in placed["group_name"][0]


def test_words_dealt_out_at_random_make_no_real_group():
    texts = dealt_out(bank_questions().head(700))
    assert not dr.Study(texts, text_model=MODEL).groups.judged.supported


def test_meaning_counts_and_a_text_does_not_depend_on_its_company():
    texts = ["The parcel is late", "My delivery has been delayed", "The cake is sweet", "so " * 300]
    vectors, is_cut = sentence_model.embed(pd.Series(texts), MODEL)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert is_cut.tolist() == [False, False, False, True]
    sentence_model.vector_store.forget_vectors()
    assert np.array_equal(sentence_model.embed(pd.Series(texts[:1]), MODEL)[0][0], vectors[0])


def test_no_text_is_embedded_twice(monkeypatch):
    seen, line = [], sentence_model._Network.line
    sentence_model.embed(pd.Series(["to load the model"]), MODEL)
    monkeypatch.setattr(sentence_model._Network, "line", lambda *x: seen.append(x[1]) or line(*x))
    frame = tickets(each=8, seed=5)
    dr.Study(pd.concat([frame[:20], frame[:3]]), text_model=MODEL).prepared()
    STORE.clear()
    dr.Study(frame, text_model=MODEL).prepared()
    assert sorted(seen) == sorted(frame["message"])


def test_a_project_never_starts_a_download(tmp_path, monkeypatch, capsys):
    tickets(each=10).to_csv(source := tmp_path / "tickets.csv", index=False)
    flags = ["--method", "pca", "--text-model", MODEL, "--with-data", "--out", str(tmp_path / "a")]
    assert main(["run", str(source), *flags]) == 0
    STORE.clear()
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    for client in ("HfApi", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, client, lambda *_: pytest.fail("It reached out."))
    project, out = str(tmp_path / "a/project.dimred"), ["--out", str(tmp_path / "b")]
    for command in (["apply", project, str(source)], ["replay", project, str(source)]):
        assert main([*command, *out]) != 0
        assert f"dimred fetch {MODEL}" in capsys.readouterr().err
    with pytest.raises(model_files.ModelAbsent):
        dr.open(project).place(tickets(each=2))


def test_a_folder_serves_until_its_files_change(folder):
    study = dr.Study(tickets(each=10), text_model=str(folder))
    by_name = dr.Study(tickets(each=10), text_model=MODEL)
    assert np.array_equal(study.prepared().values, by_name.prepared().values)
    (folder / "model.onnx").write_bytes(b"not a network")
    with pytest.raises(DimredError, match="not those that this project was made with"):
        study.place(tickets(each=2))
    with pytest.raises(DimredError, match="cannot be run as a sentence model"):
        dr.Study(tickets(each=11), text_model=str(folder)).prepared()


def test_the_app_reads_only_the_folders_that_its_host_lists(folder, monkeypatch):
    monkeypatch.setenv(model_files.FOLDERS, "")
    with pytest.raises(DimredError, match=model_files.FOLDERS):
        model_files.find_model(str(folder))
    monkeypatch.setenv(model_files.FOLDERS, str(folder))
    assert model_files.find_model(str(folder)).network.parent == folder


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(model_files, "find_spec", lambda name: None)
    with pytest.raises(DimredError, match=r'pip install "\.\[text\]"'):
        dr.Study(tickets(), text_model=MODEL)
