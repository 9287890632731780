"""Where the tests' data lives."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[1]
REFERENCE_DATA = ROOT / "tests" / "reference" / "data"


def expected(name):
    """Values from R; see reference/README.md."""
    return json.loads((ROOT / "tests" / "reference" / "expected" / f"{name}.json").read_text())
