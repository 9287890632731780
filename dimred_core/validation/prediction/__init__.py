"""Whether reducing helps or hurts a model, measured on rows that it was not fitted to."""

from dimred_core.validation.prediction.curve import score_by_k
from dimred_core.validation.prediction.evidence import Prediction
from dimred_core.validation.prediction.outcome import target_of
from dimred_core.validation.prediction.proxies import Proxies, find_proxies
from dimred_core.validation.prediction.settings import PredictionSettings

__all__ = [
    "Prediction",
    "PredictionSettings",
    "Proxies",
    "find_proxies",
    "score_by_k",
    "target_of",
]
