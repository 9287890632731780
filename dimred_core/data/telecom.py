"""The demo sample: customers whose 42 measures follow three correlated factors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ROWS = 5_000
FACTOR_CORRELATIONS = np.array([[1.0, 0.4, 0.2], [0.4, 1.0, 0.3], [0.2, 0.3, 1.0]])

# Each measure's typical value. Whole numbers are counts, and None is a five-point item.
MEASURES: dict[str, dict[str, float | None]] = {
    "usage": {
        "day_minutes": 180.0, "evening_minutes": 140.0, "night_minutes": 60.0,
        "weekend_minutes": 110.0, "video_minutes": 420.0, "music_minutes": 300.0,
        "data_gb": 9.0, "hotspot_gb": 2.5, "calls_made": 70, "calls_received": 65,
        "texts_sent": 120, "contacts_called": 22, "app_sessions": 35, "towers_visited": 28,
    },
    "spend": {
        "monthly_charge": 62.0, "plan_fee": 35.0, "device_payment": 18.0, "add_on_spend": 9.0,
        "roaming_spend": 7.0, "content_spend": 11.0, "insurance_fee": 6.0,
        "accessory_spend": 14.0, "international_spend": 8.0, "credit_limit": 900.0,
        "handset_price": 520.0, "loyalty_points": 1400, "purchases": 16, "offers_taken": 12,
    },
    "satisfaction": dict.fromkeys(
        f"rates_{topic}"
        for topic in (
            "coverage", "speed", "call_quality", "price", "billing", "support", "app",
            "website", "shops", "offers", "contract", "repairs", "honesty", "overall",
        )
    ),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Telecom:
    frame: pd.DataFrame
    factors: np.ndarray
    segments: np.ndarray
    heavy_users: np.ndarray
    entry_error: tuple[int, str]


def telecom_with_truth() -> Telecom:
    rng = np.random.default_rng(10)
    segments = rng.choice(4, ROWS, p=[0.34, 0.28, 0.22, 0.16])
    corners = np.array([[-1, -1, 1], [1, 1, 1], [1, -1, -1], [-1, 1, -1]])
    factors = _with_correlations(corners[segments] + rng.normal(0, 0.24, (ROWS, 3)))
    heavy_users = np.sort(rng.choice(np.flatnonzero(segments == 1), 25, replace=False))
    factors[heavy_users, 0] += rng.uniform(1.0, 3.0, len(heavy_users))

    frame = pd.DataFrame(
        {
            "customer_id": [f"C{10_001 + row}" for row in range(ROWS)],
            "month": pd.date_range("2025-01", periods=12, freq="MS")[rng.integers(12, size=ROWS)],
            "region": rng.choice(["North", "South", "East", "West"], ROWS),
        }
    )
    for factor, measures in zip(factors.T, MEASURES.values(), strict=True):
        for name, typical in measures.items():
            frame[name] = _measure(factor, typical, rng)
    row, column = entry_error = (1_729, "monthly_charge")
    frame.loc[row, column] = round(frame[column].iloc[row] * 100)  # a lost decimal point
    risk = factors @ np.array([-0.5, 0.4, -1.2]) - 1.7
    frame["churned"] = rng.binomial(1, 1 / (1 + np.exp(-risk)))
    return Telecom(frame, factors, segments, heavy_users, entry_error)


def _with_correlations(points: np.ndarray) -> np.ndarray:
    whitened = np.linalg.solve(np.linalg.cholesky(np.cov(points.T)), (points - points.mean(0)).T)
    return (np.linalg.cholesky(FACTOR_CORRELATIONS) @ whitened).T


def _measure(factor: np.ndarray, typical: float | None, rng: np.random.Generator) -> np.ndarray:
    loading = rng.uniform(0.68, 0.86)
    score = loading * factor + np.sqrt(1 - loading**2) * rng.normal(size=ROWS)
    if typical is None:
        answers = 1.0 + np.digitize(score, [-1.5, -0.65, 0.2, 1.1])
        return np.where(rng.random(ROWS) < 0.04, np.nan, answers)
    amounts = typical * np.exp(0.3 * score)
    return amounts.round().astype(int) if isinstance(typical, int) else amounts.round(2)
