"""What is different about groups of texts.

Texts heap up around every common word and phrase, so gaps alone show many more groups than there
are topics, and show some even among words that were dealt out at random.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from dimred_core.analyses.groups.division import Division, Family, division_into
from dimred_core.analyses.groups.evidence import SUPPORTED, Group
from dimred_core.analyses.groups.hierarchy import Hierarchy, judged_rows
from dimred_core.analyses.groups.k_means import k_means
from dimred_core.analyses.groups.markers import distinct_names, ranked_markers, shares
from dimred_core.data.features import Features, features_behind
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.neighbors import nearest

# Times the root of the number of texts. With fewer neighbours, each phrase stays a group.
_NEIGHBORS = 1.7
_ROWS_SCORED = 2_000
_TRIES, _TRIES_AT_EACH_COUNT = 12, 4  # of k-means
_MOST_TOPICS, _PATIENCE = 30, 5  # The search ends so many counts after the best.
_WORDS_TRIED, _WORDS_NAMED = 80, 2
_DIVIDES = 0.9  # the difference between a word's shares of two groups
_OWN_WORD = 2  # times as common in one of two groups
_BEYOND_CHANCE = 3.0  # log likelihood ratio, on top of the log of the ways to choose the words


def topic_count(prepared: Prepared, hierarchy: Hierarchy) -> int:
    """The number of groups at which near texts most often share one, beyond chance."""
    modularity, scores = _modularity(hierarchy), dict[int, float]()
    best: dict[int, np.ndarray] = {}
    most = min(_MOST_TOPICS, int(hierarchy.space.counted.sum()) // (2 * FEWEST_ROWS))
    for count in range(2, max(2, most) + 1):
        tried = (one.labels for one in _divisions(hierarchy, count, _TRIES_AT_EACH_COUNT))
        best[count] = max(tried, key=modularity, default=np.zeros_like(hierarchy.finest))
        scores[count] = modularity(best[count])
        if count >= max(scores, key=scores.__getitem__) + _PATIENCE:
            break
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return next((x for x in ranked if not _cuts_by_one_word(prepared, best[x])), ranked[0])


def topic_division(hierarchy: Hierarchy, count: int) -> Division:
    modularity, tried = _modularity(hierarchy), _divisions(hierarchy, count, _TRIES)
    best = max(tried, key=lambda division: modularity(division.labels), default=None)
    return best or division_into(hierarchy, count)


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
    if not len(best):  # the texts that are left when those with some common words are taken away
        return replace(group, verdict="slice" if group.resamples.steady else "fragile")
    words = distinct_names([features.names[at] for at in best], features.noun)[:_WORDS_NAMED]
    return replace(group, verdict="one-word", columns=(), words=tuple(words))


def _divisions(hierarchy: Hierarchy, count: int, tries: int) -> Iterator[Division]:
    """A phrase's heap may hold texts of several topics, so k-means competes with joining heaps."""
    if count <= hierarchy.finest.max() + 1:
        yield division_into(hierarchy, count)
    members = hierarchy.finest >= 0
    for seed in range(tries):
        labels = np.full(len(members), -1)
        labels[members] = k_means(hierarchy.plain[members], count, seed, tries=2, settle=True)
        if labels.max() + 1 == count:
            # With spare groups, a topic that another sample cuts in two has still come back.
            yield Division(labels, (Family(tuple(range(count)), count, is_compact=True),))


def _modularity(hierarchy: Hierarchy) -> Callable[[np.ndarray], float]:
    """Scores labels by how far near texts share one, beyond chance."""
    rows = np.flatnonzero((hierarchy.finest >= 0) & hierarchy.space.counted)
    count = int(np.clip(_NEIGHBORS * np.sqrt(len(rows)), 1, max(1, len(rows) // 8)))
    asked = sample_rows(len(rows), _ROWS_SCORED, 0)
    starts, ends = rows[asked], rows[nearest(hierarchy.plain[rows], count).indices[asked]]
    reached = np.bincount(ends.ravel(), minlength=len(hierarchy.plain))[rows] / ends.size

    def score(labels: np.ndarray) -> float:
        by_chance = np.bincount(labels[rows], reached)[labels[starts]].mean()
        return np.mean(labels[ends] == labels[starts, None]) - by_chance

    return score


def _cuts_by_one_word(prepared: Prepared, labels: np.ndarray) -> bool:
    """Whether two groups are one topic, with a certain word and without it."""
    if (features := features_behind(prepared)) is None or not features.names:
        return False
    every = np.full(len(prepared.rows), -1)
    every[judged_rows(prepared)] = labels
    masks, words = [every == x for x in range(labels.max() + 1)], np.arange(len(features.names))
    groups = [(mask, shares(features, mask, words)) for mask in masks]
    counted = True if features.is_evidence is None else features.is_evidence
    for (ours, here), (theirs, there) in combinations(groups, 2):
        if np.abs(here - there).max() >= _DIVIDES:
            pair = replace(features, is_evidence=(ours | theirs) & counted)
            markers = np.r_[ranked_markers(pair, ours), ranked_markers(pair, theirs)]
            low, high = np.sort([here[markers], there[markers]], axis=0)
            if np.count_nonzero(high >= _OWN_WORD * low) == 1:
                return True
    return False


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
