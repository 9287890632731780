"""Which setting of a sweep to use."""

from dataclasses import dataclass

from dimred_core.analyses.compare.pictures import Comparison, Picture
from dimred_core.analyses.maps.fidelity import Fidelity

NEAR_TIE = 0.02  # a difference in a score that nobody would see


@dataclass(frozen=True, eq=False)
class BestSetting:
    outcome: Picture
    fidelity: Fidelity
    keeps_most: bool  # neighbours, of the settings that show as many groups


def recommend(comparison: Comparison) -> BestSetting | None:
    """The real groups come first, then neighbours; large distances settle a near tie."""
    scored = [(one, one.fidelity) for one in comparison.outcomes if one.fidelity]
    if not scored:
        return None
    most_groups = max(len(one.groups_back) for one, _ in scored)
    scored = [(one, scores) for one, scores in scored if len(one.groups_back) == most_groups]
    most = max(scores.neighbors_kept for _, scores in scored)
    close = [pair for pair in scored if pair[1].neighbors_kept >= most - NEAR_TIE]
    farthest = max(scores.distances_kept for _, scores in close)
    finalists = [pair for pair in close if pair[1].distances_kept >= farthest - NEAR_TIE]
    outcome, scores = max(finalists, key=lambda pair: pair[1].neighbors_kept)
    return BestSetting(outcome, scores, keeps_most=scores.neighbors_kept == most)
