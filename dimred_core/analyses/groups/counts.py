"""How firm the best division is at each number of groups."""

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.analyses.groups.evidence import VERDICTS
from dimred_core.analyses.groups.hierarchy import table_hierarchy
from dimred_core.analyses.groups.judge import chosen_count, find_groups, most_groups
from dimred_core.analyses.groups.settings import MOST_GROUPS, GroupChoices
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS

_NUMBERS_TRIED, _BEYOND_SUPPORTED = 7, 2


@stage
def stability_by_count(prepared: Prepared) -> pd.DataFrame:
    """By number of groups: how many get each verdict, and how many are `steady` in resamples."""
    hierarchy = table_hierarchy(prepared)
    most = min(most_groups(hierarchy), max(2, len(hierarchy.parts) // FEWEST_ROWS))
    last = max(1 + _NUMBERS_TRIED, chosen_count(prepared, hierarchy) + _BEYOND_SUPPORTED)
    last = min(last, most, MOST_GROUPS)
    counts, lines = np.arange(max(2, last - _NUMBERS_TRIED - 2), last + 1), []
    for at, count in enumerate(counts.tolist()):
        with work.portion(at / len(counts), (at + 1) / len(counts)):
            groups = find_groups(prepared, GroupChoices(groups=count))
        steady = sum(group.resamples.steady for group in groups.groups)
        lines.append([*(len(groups.having(verdict)) for verdict in VERDICTS), steady])
    return pd.DataFrame(lines, pd.Index(counts, name="groups"), [*VERDICTS, "steady"])
