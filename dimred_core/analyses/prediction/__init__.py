"""Whether reducing helps or hurts a model, measured on rows that it was not fitted to."""

from dimred_core.analyses.prediction.curve import score_by_k
from dimred_core.analyses.prediction.evidence import Prediction
from dimred_core.analyses.prediction.proxies import Proxies, find_proxies
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import target_of

__all__ = [
    "Prediction",
    "PredictionSettings",
    "Proxies",
    "find_proxies",
    "score_by_k",
    "target_of",
]
