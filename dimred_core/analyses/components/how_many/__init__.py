"""How many components to keep: one advised count, and the criteria that inform it."""

from dimred_core.analyses.components.how_many.advice import Advice, advise, suggest_k
from dimred_core.analyses.components.how_many.evidence import Criterion, HowMany, how_many

__all__ = ["Advice", "Criterion", "HowMany", "advise", "how_many", "suggest_k"]
