"""What exploratory factor analysis found, in words."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors import scales
from dimred_core.methods.factors.questionnaire import EVERY_INPUT, find_questionnaire
from dimred_core.methods.factors.screening import Screening, screen
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.result import Result
from dimred_core.notes import Finding, counted, listing

WHEN_TO_USE = (
    "Use factors when the columns are imperfect measures of a few hidden traits, as survey items "
    "are. Use components when you only want fewer columns that keep most of the variance."
)
DETERMINACY = (
    "Determinacy is the correlation of a score with the factor that it estimates. Above 0.9 the "
    "score can stand in for the factor; below 0.8 it is a rough guide."
)
FAIR_KMO, RELIABLE = 0.6, 0.7
_KMO_WORDS = {0.9: "excellent", 0.8: "good", 0.7: "fair", FAIR_KMO: "mediocre", 0.0: "poor"}
_MOSTLY_CLEAR = 0.6
_MOST_REVIEWED_COLUMNS = 300
_FEW_ROWS = 100
_NONE_IN_DEPENDENT_ROWS = {
    "units": (
        "The columns are no more related than chance allows.",
        "Rows of one unit are alike, which makes columns seem related.",
    ),
    "changes": (
        "The columns' changes over time go together no more than chance allows.",
        "Slow series seem related whatever drives them.",
    ),
}


def suits_factors(prepared: Prepared) -> bool:
    """Whether a review should report factors unasked. `prepared` is as "efa" needs it."""
    if input_kind(prepared) in ("sparse", "dissimilarity"):
        return False
    if len(prepared.columns) > _MOST_REVIEWED_COLUMNS:
        return False
    try:
        screening = screen(prepared)
    except DimredError:
        return False
    count = screening.suggested_k or 0
    return screening.adequacy.kmo >= FAIR_KMO and 0 < 3 * count <= len(prepared.columns)


def chi_square_words(chisq: float, df: int, p: float | None) -> str:
    """The test as journals print it."""
    chance = "" if p is None else ", p < 0.001" if p < 0.001 else f", p = {p:.3f}"
    return f"χ²({df:,}) = {chisq:,.1f}{chance}"


def adequacy_sentence(screening: Screening) -> str:
    kmo, test = screening.adequacy.kmo, screening.adequacy.bartlett
    text = f"KMO is {kmo:.2f} ({next(word for least, word in _KMO_WORDS.items() if kmo >= least)})"
    if test is not None and test.p is not None:
        text += f"; Bartlett's {chi_square_words(test.chisq, test.df, test.p)}"
    return f"{text}."


def no_factors_finding(screening: Screening) -> Finding:
    rows = screening.correlations.observations or _FEW_ROWS
    caveat = f" With only {rows} rows, a weak factor would be missed." * (rows < _FEW_ROWS)
    if screening.counted and (why := _NONE_IN_DEPENDENT_ROWS.get(screening.counted.basis)):
        # Bartlett's test takes the rows as independent, and would seem to say otherwise.
        return Finding("no-factors", f"There are no factors here. {why[0]}", why[1], "nothing")
    return Finding(
        "no-factors",
        "There are no factors here. The columns are no more related than shuffled ones.",
        adequacy_sentence(screening) + caveat,
        "nothing",
    )


def items_finding(prepared: Prepared) -> Finding | None:
    """Which columns were left out as no items, or would be had the user not asked for all."""
    if note := next((note for note in prepared.notes if note.code == "ratings-only"), None):
        return Finding(note.code, note.text.removesuffix(EVERY_INPUT).strip(), tone="nothing")
    if prepared.preparation.factor_items != "all" or not (found := find_questionnaire(prepared)):
        return None
    return Finding(
        "not-all-ratings",
        f"{len(found.items)} columns are ratings. The rest "
        f"({listing(found.others)}) may not be items.",
        tone="caution",
    )


def direction_finding(name: str) -> Finding:
    return Finding(
        "direction-undecided",
        f"Which half of {name} is reverse-keyed?",
        "Its items split evenly, so the data cannot tell, and it may be upside down.",
        "caution",
    )


def factors_finding(result: Result, names: Sequence[str] = ()) -> Finding:
    """The headline. `names` are the user's, with "" for a factor that has none."""
    tables = FactorTables.of(result, names)
    model, count = tables.model, len(tables.names)
    if model.screening.suggested_k == 0:
        return no_factors_finding(model.screening)
    called = f" ({listing(tables.names)})" if names and all(names) else ""
    text = (
        f"{counted(count, 'factor')}{called} explain{'s' * (count == 1)} "
        f"{model.variance_shares().sum():.0%} of the variance in {len(tables.items):,} columns."
    )
    suggested, found = model.screening.suggested_k or count, model.screening.counted
    is_minor = found is not None and count <= found.above_chance
    remedy = f"{'it leaves' if count == 1 else 'they leave'} out much of what the columns share"
    if count < suggested:
        remedy = f"the eigenvalues call for {suggested} factors"
    doubts = {
        "The solution is improper: see the warning.": model.heywood.any() or not model.converged,
        f"The model does not fit, with RMSEA {model.fit.rmsea or 0:.3f}: {remedy}.": (
            model.fit.falls_short
        ),
        "The columns share too little for this to be trusted.": (
            model.screening.adequacy.kmo < FAIR_KMO
        ),
        f"Only {suggested} can be told from chance.": count > suggested and not is_minor,
        f"The eigenvalues call for {suggested}.": count < suggested,
        "Not every factor has three items of its own.": (
            sum(len(scale.items) > 2 for scale in model.scales) < count
        ),
    }
    doubt = next((words for words, applies in doubts.items() if applies), "")
    clear = _belong_clearly(model.loadings)
    share = "Every column belongs" if clear.all() else f"{clear.sum():,} of them belong"
    detail = f"{adequacy_sentence(model.screening)} {_strongest_link(tables)}".strip()
    if unsure := listing(np.array(tables.names)[model.undecided]):
        detail += f" {unsure} may be upside down, until the reverse-keyed items are stated."
    if model.fit.falls_short and cast(EfaSettings, result.settings).correlation == "polychoric":
        detail += " Polychoric correlations inflate RMSEA. Confirm with WLSMV for a fair test."
    text += f" {doubt or f'{share} clearly to one factor.'}"
    return Finding("factors", text, detail, "caution" if doubt else "found")


def _belong_clearly(loadings: np.ndarray) -> np.ndarray:
    return (scales.home_factors(loadings) >= 0) & ~scales.cross_loading(loadings)


def is_readable(result: Result) -> bool:
    """Whether factors that nobody asked for are sound and simple enough to report."""
    model = FactorTables.of(result).model
    is_proper = model.converged and not model.heywood.any()
    return bool(is_proper and _belong_clearly(model.loadings).mean() >= _MOSTLY_CLEAR)


def _strongest_link(tables: FactorTables) -> str:
    links = np.triu(tables.model.phi, 1)
    if not links.any():
        return ""
    first, second = np.unravel_index(np.argmax(np.abs(links)), links.shape)
    pair = f"{tables.names[first]} and {tables.names[second]}"
    return f"{pair} correlate most ({links[first, second]:.2f})."


def reliability_finding(tables: FactorTables) -> Finding:
    alphas = tables.reliability()["Alpha"]
    if alphas.empty:
        return Finding(
            "no-scales", "No factor has two items, so there is no scale to judge.", tone="nothing"
        )
    gains = [
        tables.items[item]
        for scale in tables.model.scales
        for item in scale.items[scale.alpha_if_dropped > scale.alpha + 0.01]
    ]
    detail = f"Alpha would rise without {listing(gains)}." if gains else ""
    if turned := listing(tables.items[tables.model.reverse_keyed], most=10):
        detail = f"Turned round first, to run with their scales: {turned}. {detail}".strip()
    if (low := alphas[alphas < RELIABLE]).empty:
        return Finding(
            "scales-reliable",
            f"Every scale is reliable, with alpha at least {alphas.min():.2f}.",
            detail,
        )
    short = listing(f"{name} ({alpha:.2f})" for name, alpha in low.items())
    return Finding(
        "scales-unreliable", f"Alpha is below the usual {RELIABLE} for {short}.", detail, "caution"
    )


def factors_sentence(tables: FactorTables, user_names: list[str]) -> str:
    strongest = np.abs(tables.model.loadings).argmax(axis=0)
    factors = [
        name or f"one led by {tables.items[at]}"
        for name, at in zip(user_names, strongest, strict=True)
    ]
    return f"Behind the columns {'lies' if len(factors) == 1 else 'lie'} " + (
        f"{counted(len(factors), 'shared factor')}: {listing(factors)}."
    )
