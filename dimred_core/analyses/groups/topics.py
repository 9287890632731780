"""What is different about groups of texts.

Texts heap up around every common word and phrase, so gaps alone show many more groups than there
are topics, and show some even among words that were dealt out at random.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dimred_core.analyses.groups.division import Division, Family, division_into
from dimred_core.analyses.groups.evidence import SUPPORTED, Group
from dimred_core.analyses.groups.hierarchy import Hierarchy
from dimred_core.analyses.groups.k_means import k_means
from dimred_core.analyses.groups.markers import distinct_names, ranked_markers
from dimred_core.data.features import Features, features_behind
from dimred_core.data.prepare import Prepared
from dimred_core.methods.neighbors import nearest

# Times the root of the number of texts. With fewer neighbours, each phrase stays a group.
_NEIGHBORS = 1.7
_TRIES = 12  # of k-means
_WORDS_TRIED, _WORDS_NAMED = 80, 2
_BEYOND_CHANCE = 3.0  # log likelihood ratio, on top of the log of the ways to choose the words
_ROOM_TO_MEET, _NEARLY_ALL = 2.5, 0.8  # common words in a text; a share of a group


def topic_count(hierarchy: Hierarchy) -> int:
    """Into how many the supported groups are best joined."""
    modularity = _modularity(hierarchy)
    counts = range(2, int(hierarchy.finest.max()) + 2)
    return max(counts, key=lambda count: modularity(division_into(hierarchy, count).labels))


def topic_division(hierarchy: Hierarchy, count: int) -> Division:
    """A phrase's heap may hold texts of several topics, so k-means competes with joining heaps."""
    joined = division_into(hierarchy, count)
    if count > hierarchy.finest.max():
        return joined
    members, candidates = hierarchy.finest >= 0, [joined]
    for seed in range(_TRIES):
        labels = np.full(len(members), -1)
        labels[members] = k_means(hierarchy.plain[members], count, seed, tries=2, settle=True)
        if labels.max() + 1 == count:
            candidates.append(Division(labels, (Family(tuple(range(count)), is_compact=True),)))
    modularity = _modularity(hierarchy)
    return max(candidates, key=lambda division: modularity(division.labels))


def as_topic(group: Group, prepared: Prepared, positions: np.ndarray) -> Group:
    """A group of these prepared rows keeps its verdict only if there is a topic behind it.

    In a topic, different words go together: over all the texts, they meet more often than chance.
    """
    features = features_behind(prepared) if prepared.text and group.verdict in SUPPORTED else None
    if features is None:
        return group
    if not group.resamples.returns:  # Any cut between heaps has a gap, so that is not enough.
        return replace(group, verdict="fragile")
    inside = np.isin(np.arange(len(prepared.rows)), positions)
    best = ranked_markers(features, inside, _WORDS_TRIED)
    if len(best) > 1 and _go_together(features, best):
        return group
    ours = features.values[inside]
    # A model joins short texts that say the same in other words, which then have no room to meet.
    is_short = prepared.preparation.text_model and ours.nnz < _ROOM_TO_MEET * ours.shape[0]
    if is_short and len(best) > 1 and ours[:, best[:1]].nnz < _NEARLY_ALL * ours.shape[0]:
        return group
    if not len(best):  # the texts that are left when those with some common words are taken away
        return replace(group, verdict="slice" if group.resamples.steady else "fragile")
    words = distinct_names([features.names[at] for at in best], features.noun)[:_WORDS_NAMED]
    return replace(group, verdict="one-column", columns=(str(prepared.text),), words=tuple(words))


def _modularity(hierarchy: Hierarchy) -> Callable[[np.ndarray], float]:
    """Scores labels by how far near texts share one, beyond chance."""
    rows = np.flatnonzero((hierarchy.finest >= 0) & hierarchy.space.counted)
    count = int(np.clip(_NEIGHBORS * np.sqrt(len(rows)), 1, max(1, len(rows) // 8)))
    neighbors = nearest(hierarchy.plain[rows], count).indices

    def score(labels: np.ndarray) -> float:
        own, width = labels[rows], labels.max() + 1
        reached = own[neighbors]
        starting, ending = (np.bincount(x.ravel(), minlength=width) for x in (own, reached))
        return np.mean(reached == own[:, None]) - starting @ ending / own.size / reached.size

    return score


def _go_together(features: Features, words: np.ndarray) -> bool:
    """Whether the first two, three or more of these words do."""
    from scipy.special import gammaln, xlogy

    assert features.lengths is not None
    texts, lengths = features.values[features.is_evidence], features.lengths[features.is_evidence]
    chosen = texts[:, words].toarray().astype(float)
    # Each word's chance of being in each text, if only the text's length mattered.
    chances = _chances(lengths, chosen.sum(axis=0))
    met, expected = (np.triu(x.T @ x, 1).sum(axis=0).cumsum()[1:] for x in (chosen, chances))
    evidence = xlogy(met, met / (expected + 1e-9)) - (met - expected)
    every, some = texts.shape[1], np.arange(2, len(words) + 1)
    ways = gammaln(every + 1) - gammaln(some + 1) - gammaln(every - some + 1)
    return bool(np.any((met > expected) & (evidence > ways + _BEYOND_CHANCE)))


def _chances(lengths: np.ndarray, users: np.ndarray) -> np.ndarray:
    rates = users / lengths.sum()
    for _ in range(8):  # A long text holds a word only once, however likely the word is.
        chances = -np.expm1(-np.outer(lengths, rates))
        rates = rates * users / chances.sum(axis=0)
    return chances
