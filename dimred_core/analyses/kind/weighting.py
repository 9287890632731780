"""How the rows are weighted, as every interface says it."""

from typing import Any

from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.weighting import weights_sentence
from dimred_core.data.weight_columns import may_be_weight, usual_weight
from dimred_core.notes import Finding


def weighting_finding(prepared: Prepared) -> Finding | None:
    if weights := prepared.weights:
        return Finding(
            "weighted",
            weights_sentence(weights),
            "Components, factors, and the shares and profiles of groups use the weights. Maps, the "
            "search for groups, and prediction count each row once.",
            "nothing",
        )
    if prepared.preparation.weight == "none" and (name := usual_weight(prepared.table.columns)):
        text = f"Each row counts once. The weights in {name} are turned off."
        return Finding("weights-off", text, tone="nothing")
    if name := possible_weight(prepared):
        text = f"{name} is analysed as a measure. If it is a sampling weight, set weight to it."
        return Finding("may-be-weight", text, tone="nothing")
    return None


def possible_weight(prepared: Prepared) -> str | None:
    """An input that only the user can tell from a sampling weight."""
    if prepared.preparation.weight or prepared.matrix:
        return None
    stated = {entry.rpartition("=")[0] for entry in prepared.preparation.roles}
    inputs = (x for x in prepared.preparer.numbers if x.name not in stated)
    return next((x.name for x in inputs if may_be_weight(x, prepared.table)), None)


def weighting_summary(prepared: Prepared) -> dict[str, Any]:
    weights = prepared.weights
    return {
        "weight": weights and weights.column,
        "weight_kind": weights and ("frequency" if weights.is_frequency else "survey"),
        "effective_size": weights and weights.size,
    }
