"""Tables to learn on. The synthetic ones come from a fixed seed and have a known truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.data import telecom
from dimred_core.errors import DimredError


@dataclass(frozen=True)
class Sample:
    name: str
    teaches: str
    synthetic: bool
    make: Callable[[], pd.DataFrame]
    roles: Mapping[str, str]


def _wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    return wine.data.assign(cultivar=[f"Cultivar {'ABC'[code]}" for code in wine.target])


def _digits() -> pd.DataFrame:
    from sklearn.datasets import load_digits

    digits = load_digits(as_frame=True)
    return digits.data.assign(digit=digits.target.astype(str))


_SUBSCRIBER_COLUMNS = {
    "skewed": "watch_hours session_minutes monthly_spend days_since_login tenure_months "
    "download_gb buffering_seconds discount_value browse_minutes add_on_spend",
    "count": "support_tickets failed_payments devices profiles ratings_given searches "
    "emails_opened referrals",
    "binary": "annual_plan autopay kids_profile mobile_app newsletter came_from_trial",
}


def _subscribers() -> pd.DataFrame:
    rng, rows = np.random.default_rng(11), 50_000
    draws: dict[str, Callable[[], np.ndarray]] = {
        "skewed": lambda: rng.lognormal(rng.uniform(1.5, 3.5), rng.uniform(0.4, 0.8), rows),
        "count": lambda: rng.poisson(rng.uniform(0.8, 6), rows),
        "binary": lambda: rng.binomial(1, rng.uniform(0.25, 0.6), rows),
    }
    frame = pd.DataFrame(
        {
            name: draws[kind]().round(2)
            for kind, names in _SUBSCRIBER_COLUMNS.items()
            for name in names.split()
        }
    )
    drivers = frame[["days_since_login", "support_tickets", "watch_hours", "annual_plan"]]
    risk = ((drivers - drivers.mean()) / drivers.std()) @ np.array([0.8, 0.6, -0.7, -0.5]) - 1.8
    return frame.assign(churned=rng.binomial(1, 1 / (1 + np.exp(-risk))))


def products_with_truth() -> tuple[pd.DataFrame, np.ndarray]:
    """The embeddings, and the positions of the rows whose label is wrong."""
    rng, rows, width = np.random.default_rng(12), 3_000, 128
    names = np.array(["Books", "Clothing", "Electronics", "Garden", "Kitchen", "Toys"])
    true = rng.integers(len(names), size=rows)
    vectors = rng.normal(0, 0.6, (len(names), width))[true] + rng.normal(size=(rows, width))
    wrong = np.sort(rng.choice(rows, 60, replace=False))
    given = true.copy()
    given[wrong] = (true[wrong] + rng.integers(1, len(names), len(wrong))) % len(names)
    labels = {"product_id": [f"P{row + 1:04}" for row in range(rows)], "category": names[given]}
    embedding = pd.DataFrame((vectors / 10).round(4), columns=[f"e{i + 1}" for i in range(width)])
    return pd.concat([pd.DataFrame(labels), embedding], axis=1), wrong


SURVEY_SCALES = ("trust", "ease", "value")
SURVEY_REVERSED = ("trust4", "ease2", "value5")
SURVEY_BIASED_ITEM = "ease3"


def _survey() -> pd.DataFrame:
    rng, rows = np.random.default_rng(13), 1_200
    traits = rng.multivariate_normal(np.zeros(3), 0.35 + 0.65 * np.eye(3), rows, method="cholesky")
    by_phone = rng.random(rows) < 0.5
    frame = pd.DataFrame({"mode": np.where(by_phone, "Phone", "Web")})
    for scale, trait in zip(SURVEY_SCALES, traits.T, strict=True):
        for number, loading in enumerate((0.8, 0.75, 0.7, 0.7, 0.65), start=1):
            item = f"{scale}{number}"
            opinion = loading * trait + np.sqrt(1 - loading**2) * rng.normal(size=rows)
            opinion += 0.6 * (by_phone - 0.5) * (item == SURVEY_BIASED_ITEM)
            answer = 1 + np.digitize(opinion, [-1.4, -0.5, 0.4, 1.3])
            frame[item] = 6 - answer if item in SURVEY_REVERSED else answer
    return frame


SAMPLES = (
    Sample(
        "telecom",
        "5,000 customers, 42 measures. Three factors, real segments and one entry error.",
        synthetic=True,
        make=lambda: telecom.telecom_with_truth().frame,
        roles={"customer_id": "identifier", "churned": "target"},
    ),
    Sample(
        "wine",
        "178 wines, 13 measures. Scaling decides whether the cultivars can be seen.",
        synthetic=False,
        make=_wine,
        roles={"cultivar": "label"},
    ),
    Sample(
        "digits",
        "1,797 handwritten digits, 64 pixels. A map finds groups that two components blur.",
        synthetic=False,
        make=_digits,
        roles={"digit": "label"},
    ),
    Sample(
        "subscribers",
        "50,000 subscribers, 24 unrelated measures. What nothing to reduce looks like.",
        synthetic=True,
        make=_subscribers,
        roles={"churned": "target"},
    ),
    Sample(
        "products",
        "3,000 embeddings in six categories. Sixty labels are wrong on purpose.",
        synthetic=True,
        make=lambda: products_with_truth()[0],
        roles={"product_id": "identifier", "category": "label"},
    ),
    Sample(
        "survey",
        "1,200 people, 15 items. Reverse-keyed items, and one that differs by phone and web.",
        synthetic=True,
        make=_survey,
        roles={"mode": "label"},
    ),
)


def find_sample(name: str) -> Sample:
    for sample in SAMPLES:
        if sample.name == name.strip().lower():
            return sample
    names = ", ".join(sample.name for sample in SAMPLES)
    raise DimredError(f"There is no sample called {name!r}. The samples are {names}.")
