"""Which column is read as text, how it becomes words, and what is counted on the way."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import dimred_core as dr
from dimred_core.data.text.counting import MOST_LETTERS
from dimred_core.data.text.words import split_words, stem
from dimred_core.errors import DimredError
from tests.text.support import SECRET, codes, tickets


def with_numbers(frame, count=3):
    numbers = np.random.default_rng(0).normal(size=(len(frame), count))
    return frame.assign(**dict(zip(["age", "spend", "visits"], numbers.T, strict=False)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Can’t PAY 20 euros, see https://x.org/a or <b>mail</b> a@b.org",
            "can't pay euros see or mail",
        ),
        ("Größe: очень хорошо", "größe очень хорошо"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("快递很慢", "快递 递很 很慢"),
        ("このフォントは日本語です", "フォント 日本 本語"),
    ],
)
def test_words_in_any_script(text, words):
    assert split_words(text) == words.split()


def test_text_is_the_input_only_when_there_is_nothing_else_or_it_is_named():
    assert dr.Study(tickets()).prepared().text == "message"
    assert dr.Study(with_numbers(tickets(), 1)).prepared().text == "message"
    assert dr.Study(with_numbers(tickets())).prepared().text is None
    named = dr.Study(with_numbers(tickets()), text="message").prepared()
    assert named.text == "message" and named.roles["spend"] == "label"
    with pytest.raises(DimredError, match="holds numbers"):
        dr.Study(with_numbers(tickets()), text="spend").prepared()


def test_peoples_names_are_not_text():
    rng = np.random.default_rng(0)
    parts = ["Ada", "Byron", "Clara", "Doyle", "Evans", "Frost", "Grace", "Hale"]
    names = ["{}, Mrs. {} {}".format(*rng.choice(parts, 3)) for _ in range(200)]
    frame = pd.DataFrame({"passenger": names, "age": rng.normal(size=200)})
    assert dr.Study(frame).prepared().text is None


def test_the_vectors_are_those_of_scikit_learn_and_an_exact_decomposition():
    texts = tickets()["message"].str.replace(SECRET, "")
    ignored = {"the", "and", "really", "again", "still"}
    weights = TfidfVectorizer(
        analyzer=lambda text: [stem(x) for x in split_words(text) if x not in ignored],
        sublinear_tf=True,
    ).fit_transform(texts)
    ours = dr.Study(texts.to_frame()).prepared().values
    scores = weights @ np.linalg.svd(weights.toarray())[2][: ours.shape[1]].T
    scores /= np.linalg.norm(scores, axis=1, keepdims=True)
    assert ours @ ours.T == pytest.approx(scores @ scores.T, abs=1e-3)


def test_empty_repeated_wordless_and_long_texts_are_counted():
    texts = tickets()["message"].tolist()
    long = "parcel late " * (MOST_LETTERS // 10)
    frame = pd.DataFrame({"message": [*texts, None, "  ", "?!", texts[5], texts[5], long]})
    study = dr.Study(frame.assign(topic="any"), seeds=1)
    expected = {"used": 183, "empty": 2, "no_shared_word": 1, "repeated": 2, "cut": 1}
    assert study.texts.counts == expected
    assert study.audit.findings[0].code == "texts"
    assert {"texts-repeated", "texts-cut"} <= codes(study.prepared().notes)
    assert "not-for-text" not in codes(study.prepared().notes)
    assert "not-for-text" in codes(study.replace(scaling="standard").prepared().notes)
    assert study.replace(drop_repeats=True).texts.counts["used"] == 181


@pytest.mark.parametrize("texts", [["same words here"] * 30, ["aa", "bb", "cc", "dd"]])
def test_texts_that_cannot_be_compared_are_refused(texts):
    with pytest.raises(DimredError, match="too few"):
        dr.Study(pd.DataFrame({"message": texts}), text="message").prepared()


def test_components_and_factors_are_not_offered():
    study = dr.Study(tickets())
    assert "not offered for text" in study.components.obstacle
    assert "not offered for text" in study.factors.obstacle
    for method in ("efa", "ca"):
        with pytest.raises(DimredError, match="not offered for text"):
            dr.fit(tickets(), method)


def test_a_table_of_numbers_loads_nothing_for_text():
    code = (
        "import sys, dimred_core as dr; dr.Study('sample:wine').prepared();"
        "print({'onnxruntime', 'tokenizers', 'huggingface_hub', 'stopwordsiso'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
