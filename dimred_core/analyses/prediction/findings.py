"""Whether reducing helps or hurts a model, in words."""

import pandas as pd

from dimred_core.analyses.prediction import Prediction, Proxies
from dimred_core.analyses.prediction.clues import VARIANCE_RULE
from dimred_core.analyses.prediction.evidence import METRIC_NAMES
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
    """The text is for anyone. The scores are in the detail."""
    verdict, target, enough = prediction.verdict, prediction.target, prediction.enough_k
    everything = "all of the columns" if prediction.columns > 1 else "the column"
    if verdict == "nothing":
        return _nothing_predicts(prediction, everything)
    k = prediction.best_k if verdict == "helps" or not enough else enough
    kept, is_one = _kept(prediction, k), k == 1 and not prediction.settings.plus_columns
    detail = (
        f"{METRIC_NAMES[prediction.metric]} is {prediction.by_k[k]:.3f} with {kept}, and "
        f"{prediction.all_columns:.3f} with {everything}. {_SCALES[prediction.metric]} "
        f"{_how_tested(prediction)}"
    )
    subject = f"{kept} {'does' if is_one else 'do'}"
    if verdict == "helps":
        text = f"Reducing helps to predict {target}: {subject} better than {everything}."
        return Finding("reducing-helps", text, detail)
    if verdict == "matches":
        text = f"For predicting {target}, {subject} about as well as {everything}."
        return Finding("reducing-matches", text, detail)
    cost = f"it takes {kept} to predict" if enough else "no number that was tried predicts"
    text = f"Reducing hurts here: {cost} {target} as well as {everything}."
    return Finding("reducing-hurts", text, detail, "caution")


def prediction_sentence(prediction: Prediction) -> str:
    """For a summary: how well the target can be told at all. Empty where the finding says it."""
    if prediction.giveaways or prediction.verdict == "nothing":
        return ""
    is_helped, target = prediction.verdict == "helps", prediction.target
    score = percent(prediction.by_k[prediction.best_k] if is_helped else prediction.all_columns)
    if prediction.metric == "r2":
        return (
            f"On rows that it has not seen, a model explains {score} of the variation in {target}."
        )
    pair = f"two unseen rows that differ in {target}"
    if len(prediction.classes) > 2:
        pair = f"an unseen row of one {target} and one of any other"
    return f"Given {pair}, a model tells which is which {score} of the time; a guess gets 50%."


def _nothing_predicts(prediction: Prediction, everything: str) -> Finding:
    metric, target = METRIC_NAMES[prediction.metric], prediction.target
    text = f"Nothing here predicts {target} better than chance, reduced or not."
    detail = f"{metric} is {prediction.all_columns:.2f} with {everything}"
    if prediction.luck > _TOO_MUCH_LUCK:
        text = f"There are too few rows to show that anything predicts {target}."
        detail += f", and luck alone can reach {min(prediction.chance + prediction.luck, 1):.2f}"
    detail += f". {_SCALES[prediction.metric]} {_how_tested(prediction)}"
    if prediction.settings.predictor == "linear":
        detail += " Boosted trees can find curves that it cannot."
    return Finding("nothing-predicts", text, detail, "nothing")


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
