"""Groups of texts: against recorded topics, against none, and in their own words."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import dimred_core as dr
from benchmarks.public_texts import bank_questions, dealt_out
from dimred_core.analyses.maps.stand_ins import noise_twin
from tests.text.support import BANK, TOPICS, tickets

GERMAN = {
    "post": "Paket Bote Lieferung verspätet Sendung Adresse Fahrer Karton Haustür Lager",
    "money": "Rechnung Erstattung Zahlung Gebühr Preis Mahnung Rabatt Quittung Kredit Betrag",
}


def agreement(study, column):
    truth = study.prepared().frame[column]
    return adjusted_rand_score(truth, study.groups.judged.labels)


@pytest.fixture(scope="module")
def study():
    return dr.Study(tickets(), seeds=2)


def test_bank_questions_by_their_words():
    study = dr.Study(BANK)
    assert agreement(study.replace(groups=10), "class") >= 0.55
    assert len(study.groups.judged.supported) >= 5


def test_the_same_words_dealt_out_at_random_make_no_real_group():
    groups = dr.Study(dealt_out(bank_questions())).groups
    assert not groups.judged.supported and groups.finds_structure is False


def six_words_each(topics, seed):
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(words, 6, replace=False)) for words in topics * 80]
    frame = pd.DataFrame({"message": texts, "topic": list("abc") * 80})
    frame["message"] += [" " + "".join(rng.choice(list("bcdfghjklm"), 8)) for _ in texts]
    frame.loc[:12:3, "message"] += " smith"  # More different texts make a word's gap show.
    return dr.Study(frame, text="message")


@pytest.mark.parametrize("seed", range(8))
def test_a_topic_is_not_cut_into_the_texts_with_one_word_and_without(seed):
    topics = [words.split()[:8] for words in TOPICS.values()]
    assert agreement(six_words_each(topics, seed), "topic") == 1


def test_topics_that_share_half_of_their_words_stay_two():
    first, second, third = (words.split() for words in TOPICS.values())
    topics = [first[:8], first[:4] + second[:4], third[:8]]
    assert agreement(six_words_each(topics, 0), "topic") == 1


def test_groups_are_named_and_described_by_their_own_words_and_texts(study):
    groups, frame = study.groups, tickets()
    assert agreement(study, "topic") == 1 and len(groups.judged.supported) == 3
    for number, title in groups.titles.items():
        typical = groups.typical_texts(number)
        (topic,) = set(frame["topic"][typical.index])
        assert typical.tolist() == frame["message"][typical.index].tolist()
        assert set(title.split(", ")) <= set(TOPICS[topic].split())
        word, line = next(groups.profile(groups.judged.labels == number).effects.iterrows())
        has_word = frame["message"].str.contains(word).groupby(frame["topic"] == topic).mean()
        assert [line["mean"], line["rest_mean"]] == pytest.approx([has_word[True], has_word[False]])
    assert len(groups.tables["Markers"]) == 3


def test_shares_of_words_are_weighted():
    frame = tickets().assign(w=np.random.default_rng(0).uniform(0.2, 3, 180))
    groups = dr.Study(frame, weight="w").groups
    inside = (frame["topic"] == "post").to_numpy()
    word, line = next(groups.profile(inside).effects.iterrows())
    has_word = frame["message"][inside].str.contains(word)
    assert line["mean"] == pytest.approx(np.average(has_word, weights=frame["w"][inside]))


def test_another_languages_function_words_name_no_group():
    frame, rng = tickets(topics=GERMAN), np.random.default_rng(0)
    small = ["der", "die", "das", "und", "ist", "nicht", "mit", "von", "für", "auch"]
    frame["message"] += [" ".join(["", *rng.choice(small, 4)]) for _ in frame.index]
    frame.loc[frame["topic"] == "post", "message"] += " aber"
    study = dr.Study(frame)
    words = set(", ".join(study.groups.titles.values()).split(", "))
    assert agreement(study, "topic") == 1
    assert words <= set(" ".join(GERMAN.values()).lower().split())


@pytest.mark.parametrize(("stem", "by_words"), [("emb_", True), ("score_", False)])
def test_text_beside_vectors_names_the_groups_and_beside_measurements_describes_them(
    stem, by_words
):
    frame, rng = tickets(), np.random.default_rng(0)
    vectors = 8 * np.eye(6)[pd.factorize(frame["topic"])[0]] + rng.normal(size=(180, 6))
    groups = dr.Study(frame.join(pd.DataFrame(vectors).add_prefix(stem))).groups
    topical = set(" ".join(TOPICS.values()).split())
    assert all((set(x.split(", ")) <= topical) == by_words for x in groups.titles.values())
    assert set(", ".join(groups.markers["Distinctive words"]).split(", ")) <= topical


def test_the_noise_twin_has_no_topics(study):
    def nearness(values):
        topic = tickets()["topic"].to_numpy()
        alike = values @ values.T - 2 * np.eye(len(values))
        return np.mean(topic[alike.argmax(axis=1)] == topic)

    assert nearness(study.prepared().values) > 0.95
    assert nearness(noise_twin(study.prepared()).values) < 0.5


def test_new_texts_are_placed_and_get_the_group_of_their_topic(study):
    new = tickets(each=10, seed=1)
    new.loc[30], new.loc[31] = ["", "none"], ["qwerty uiop", "none"]
    for method in ("pca", "tsne"):
        placed = study.place(new, method)
        assert placed[["dim1", "group"]][30:].isna().all(axis=None)
        for name, topic in zip(placed["group_name"][:30], new["topic"], strict=False):
            assert name.split(", ")[0] in TOPICS[topic]


def test_a_target_is_predicted_from_text():
    frame = tickets().assign(coin=np.random.default_rng(0).choice(["heads", "tails"], 180))
    topic, coin = (dr.Study(frame, target=x).prediction.summary() for x in ("topic", "coin"))
    assert topic["all_columns"] > 0.95 and coin["all_columns"] < 0.65
