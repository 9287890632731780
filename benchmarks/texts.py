"""Topics of public texts, against their recorded ones; and the wait for a labelled map."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import dimred_core as dr
from benchmarks.harness import Measurement, Missing, timed, unless_missing
from benchmarks.public_texts import WITH_TOPICS, dealt_out, r_texts
from dimred_core.data.text.model_files import USUAL_MODEL
from scripts.driver import ROOT, Server, Visitor, chromium, find_chromium

_WAYS = {"words": None, "meaning": USUAL_MODEL}
_LEAST_GIVEN, _LEAST_CHOSEN = 0.55, 0.75  # on the bank questions, by words and by meaning


def measure(quick: bool) -> Iterator[Measurement]:
    yield unless_missing("10,000 tweets", _upload)
    for name in list(WITH_TOPICS)[: 1 if quick else None]:
        for way in ["words"] if " in " in name else _WAYS:  # The usual model knows only English.
            yield unless_missing(name, partial(_topics, name, way))
            yield unless_missing(name, partial(_no_topics, name, way))


def _topics(name: str, way: str) -> Measurement:
    texts = WITH_TOPICS[name]()
    count, study = texts["topic"].nunique(), dr.Study(texts[["text"]], text_model=_WAYS[way])
    truth = texts["topic"].iloc[study.prepared().rows]
    found = study.groups.judged
    chosen, given = (
        adjusted_rand_score(truth, one.groups.judged.labels)
        for one in (study, study.replace(groups=count))
    )
    quality = (
        f"{len(texts):,} texts, {count} topics. ARI {chosen:.2f} in {len(found.groups)} groups "
        f"({len(found.supported)} real), {given:.2f} with the number given"
    )
    if way == "words":
        quality += f"; k-means {_k_means(texts, count):.2f}"
    is_met = given >= _LEAST_GIVEN if way == "words" else chosen >= _LEAST_CHOSEN
    is_met = is_met or name != "bank questions"
    return Measurement(f"Text by {way}, {name}", quality=quality, quality_holds=is_met)


def _no_topics(name: str, way: str) -> Measurement:
    texts = dealt_out(WITH_TOPICS[name]())
    real = len(dr.Study(texts, text="text", text_model=_WAYS[way]).groups.judged.supported)
    work = f"Text by {way}, {name} with the words dealt out"
    return Measurement(work, quality=f"{real} real groups", quality_holds=not real)


def _k_means(texts: pd.DataFrame, count: int) -> float:
    """scikit-learn's usual recipe: TF-IDF, 100 dimensions, and the number given."""
    weights = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts["text"])
    vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(weights))
    labels = KMeans(count, n_init=5, random_state=0).fit_predict(vectors)
    return adjusted_rand_score(texts["topic"], labels)


def _upload() -> Measurement:
    if not find_chromium():
        raise Missing("Chromium is not on PATH.")
    with TemporaryDirectory() as name, chromium() as browser:
        file = Path(name, "tweets.csv")
        r_texts("dslabs", "trump_tweets", "text")[["text"]].head(10_000).to_csv(file, index=False)
        with Server(name, env={"PYTHONPATH": str(ROOT)}) as server:
            app = Visitor(browser, server.address)
            app.page.wait_for_timeout(10_000)  # The worker warms up while a user picks a file.
            waited = timed(partial(app.upload, file), repeats=1, warm_up=False)
            names = app.chart("first-picture").locator(".annotation-text-g").count()
    work = "Browser, 10,000 tweets: upload to a labelled map"
    return Measurement(work, waited, budget=8, quality=f"{names} names", quality_holds=names > 1)
