"""Whether reducing helps or hurts a model, in words."""

import pandas as pd

from dimred_core.analyses.prediction import Prediction, Proxies
from dimred_core.analyses.prediction.clues import VARIANCE_RULE
from dimred_core.analyses.prediction.evidence import METRIC_NAMES, TOLERANCE
from dimred_core.methods.registry import find_method
from dimred_core.notes import Finding, counted, listing, percent

_TOO_MUCH_LUCK = 0.3
_SCALES = {
    "auc": "AUC is 0.5 for a guess and 1 for a perfect ranking.",
    "r2": "R² is 0 for guessing the mean and 1 for a perfect prediction.",
}


def prediction_findings(prediction: Prediction) -> list[Finding]:
    """What must be read: a leak first, since it empties every score, then the verdict."""
    leak = giveaway_finding(prediction)
    dropped = prediction.discarded is not None and prediction.discarded.found
    return [
        *([leak] if leak else []),
        prediction_finding(prediction),
        *([discarded_finding(prediction)] if dropped else []),
    ]


def prediction_finding(prediction: Prediction) -> Finding:
    metric, verdict = METRIC_NAMES[prediction.metric], prediction.verdict
    full, target = prediction.all_columns, prediction.target
    everything = f"all {prediction.columns:,} columns" if prediction.columns > 1 else "the column"
    best, enough = prediction.best_k, prediction.enough_k
    detail = f"{_how_tested(prediction)} {_SCALES[prediction.metric]}"
    if verdict == "nothing":
        claim = f"Nothing here predicts {target} better than chance, reduced or not"
        if prediction.luck > _TOO_MUCH_LUCK:
            claim = f"There are too few rows to show that anything predicts {target}"
            claim += (
                f", since luck alone can reach {min(prediction.chance + prediction.luck, 1):.2f}"
            )
        text = f"{claim} ({metric} {full:.2f} on {everything})."
        hint = " Boosted trees can find curves that it cannot."
        linear = prediction.settings.predictor == "linear"
        return Finding("nothing-predicts", text, _how_tested(prediction) + hint * linear, "nothing")
    if verdict == "helps":
        text = (
            f"Reducing helps to predict {target}: {metric} is {prediction.by_k[best]:.3f} with "
            f"{_kept(prediction, best)}, against {full:.3f} with {everything}."
        )
        return Finding("reducing-helps", text, detail)
    if verdict == "matches" and enough:
        verb = "comes" if enough == 1 and not prediction.settings.plus_columns else "come"
        text = (
            f"For predicting {target}, {_kept(prediction, enough)} {verb} within "
            f"{TOLERANCE[prediction.metric]:g} {metric} of {everything} "
            f"({prediction.by_k[enough]:.3f} against {full:.3f})."
        )
        return Finding("reducing-matches", text, detail)
    if enough:
        cost = f"it takes {_kept(prediction, enough)} to match the {full:.3f} of {everything}"
        text = f"Reducing hurts here: {cost} ({metric} for {target})."
    else:
        text = (
            f"Reducing hurts here: {metric} for {target} is {full:.3f} with {everything}, and at "
            f"best {prediction.by_k[best]:.3f}, with {_kept(prediction, best)}."
        )
    return Finding("reducing-hurts", text, detail, "caution")


def giveaway_finding(prediction: Prediction) -> Finding | None:
    if not prediction.giveaways:
        return None
    one = len(prediction.giveaways) == 1
    return Finding(
        "giveaway",
        f"{listing(prediction.giveaways)} {'gives' if one else 'each give'} "
        f"{prediction.target} away almost entirely.",
        "A column that is recorded after the outcome, or computed from it, makes every score here "
        "too good to be true. Leave it out unless it is known beforehand.",
        "caution",
    )


def discarded_finding(prediction: Prediction) -> Finding:
    discarded, target = prediction.discarded, prediction.target
    assert discarded is not None
    rule = (
        f"Keeping {VARIANCE_RULE:.0%} of the variance means keeping "
        f"{counted(discarded.rule_keeps, 'component')}."
    )
    if not discarded.found:
        return Finding(
            "no-discarded-signal",
            f"No small component is seen to matter for {target}.",
            rule,
            "nothing",
        )
    first, *others = discarded.found
    also = f" The same goes for {'number' if len(others) == 1 else 'numbers'} {listing(others)}."
    return Finding(
        "discarded-signal",
        f"Component {first} holds only {percent(discarded.variance[first - 1])} of the variance, "
        f"yet explains {discarded.signal[first - 1]:.0%} of {target}. The variance rule drops it.",
        f"{rule} This one is mostly {listing(discarded.columns)}.{also * bool(others)}",
        "caution",
    )


def coefficient_finding(prediction: Prediction) -> Finding:
    coefficients = prediction.coefficients
    assert coefficients is not None
    full, reduced = coefficients.wobble_all_columns, coefficients.wobble_reduced
    if prediction.verdict == "nothing":
        return Finding(
            "weights-are-noise",
            "These weights are noise, since the model is no better than chance.",
            tone="nothing",
        )
    steadier = reduced < 0.7 * full
    return Finding(
        "weights-steadiness",
        f"Reducing {'makes' if steadier else 'does not make'} the model's weights steadier.",
        f"From fold to fold they move by {reduced:.0%} of their size with "
        f"{_kept(prediction, coefficients.k)}, and by {full:.0%} with all columns.",
        "found" if steadier else "nothing",
    )


def proxy_finding(proxies: Proxies) -> Finding:
    metric, kept = METRIC_NAMES[proxies.metric], _dimensions(proxies.method, proxies.k)
    score = f"{metric} {proxies.by_k[proxies.k]:.2f}, where chance is {proxies.chance:g}"
    full = f"From all of the other columns, {metric} is {proxies.all_columns:.2f}."
    if not proxies.recovered:
        text = f"This model cannot recover {proxies.attribute} from {kept} ({score})."
        return Finding("no-proxy", text, f"{full} Another model might still do so.", "nothing")
    main = [name for name, share in proxies.through.items() if share >= 0.05]
    through = f" It comes mostly through {listing(main or proxies.through, 4)}."
    return Finding(
        "proxy",
        f"{proxies.attribute} can be recovered from {kept} ({score})."
        + through * bool(proxies.through),
        f"A model that is given them can treat people differently by {proxies.attribute}, though "
        f"it never sees that column. {full}",
        "caution",
    )


def score_table(prediction: Prediction) -> pd.DataFrame:
    models = {"All columns": prediction.folds_all_columns} | {
        _kept(prediction, k): folds for k, folds in prediction.folds_by_k.items()
    }
    folds = pd.DataFrame(models).T.rename(columns=lambda fold: f"Fold {fold + 1}")
    means = {METRIC_NAMES[prediction.metric]: folds.mean(axis=1), "Deviation": folds.std(axis=1)}
    return pd.DataFrame(means).join(folds).round(4).rename_axis("Model")


def _dimensions(method: str, k: int) -> str:
    return counted(k, find_method(method).axis.lower() or "map dimension")


def _kept(prediction: Prediction, k: int) -> str:
    plus = prediction.settings.plus_columns
    return _dimensions(prediction.method, k) + f" plus {listing(plus, 3)}" * bool(plus)


def _how_tested(prediction: Prediction) -> str:
    settings = prediction.settings
    model = "A linear model" if settings.predictor == "linear" else "Boosted trees"
    by = listing(filter(None, (settings.time_column, settings.group_column)))
    folds = f"{len(prediction.folds_all_columns)} folds" + f" by {by}" * bool(by)
    return f"{model}, tested on held-out rows in {folds}."
