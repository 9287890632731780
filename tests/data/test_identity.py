import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.identity import identifying_columns

FIRST, LAST = ("Ada", "Émile", "Noor"), ("Byron", "O'Hara", "van Dijk", "Li")
PEOPLE = [f"{first} {last}" for first in FIRST for last in LAST if last[0].isupper()]


@pytest.mark.parametrize(
    ("name", "values", "identifies"),
    [
        ("patient_id", range(5000, 5030), True),
        ("Patient", ["a", "b", "c"], True),
        ("doctor name", ["Li", "Byron"], True),
        ("contact", ["a@example.org", "b@example.org"], True),
        ("rep", PEOPLE, True),
        ("who", [f"P-{number:03}" for number in range(10)], True),
        ("city", [f"town {number}" for number in range(30)], True),
        ("species_name", ["setosa", "virginica"], False),
        ("phone_service", ["DSL", "Fibre"], False),
        ("continent", ["North America", "South America", "Asia", "Europe"], False),
        ("digit", [f"digit {number}" for number in range(10)], False),
        ("salary", np.linspace(3e4, 9e4, 120), False),
    ],
)
def test_columns_that_say_who_a_row_is_are_told_from_kinds(name, values, identifies):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["x", "y"])
    frame[name] = np.resize(list(values), 120)
    assert identifying_columns(dr.Study(frame).prepared()) == [name] * identifies
