"""Exploratory factors as a paper reports them."""

from typing import cast

import numpy as np
import pandas as pd

from dimred_core.analyses.factors.findings import adequacy_sentence, chi_square_words
from dimred_core.analyses.factors.paper import Paper, PaperTable
from dimred_core.methods.efa import EfaSettings, count_sentence
from dimred_core.methods.factors.correlations import KINDS
from dimred_core.methods.factors.extraction import EXTRACTIONS
from dimred_core.methods.factors.rotation import ROTATIONS
from dimred_core.methods.factors.tables import FactorTables, short_number
from dimred_core.methods.result import Result
from dimred_core.notes import counted


def exploratory_paper(result: Result, tables: FactorTables, cutoff: float) -> Paper:
    model, count = tables.model, len(tables.names)
    counting = f"{count_sentence(model.screening)} " if model.screening.parallel else ""
    paragraph = (
        f"The {len(tables.items):,} items underwent exploratory factor analysis, in Dimred. "
        f"{counting}The solution with {counted(count, 'factor')} explained "
        f"{model.variance_shares().sum():.0%} of the variance."
    )
    cells = paper_table(tables, cutoff).reset_index()
    return Paper((paragraph,), (PaperTable("Factor Loadings", cells, paper_note(result, cutoff)),))


def paper_table(tables: FactorTables, cutoff: float) -> pd.DataFrame:
    """Loadings as journals print them, with the factors' statistics underneath."""
    model, names = tables.model, tables.names
    shown = np.where(np.abs(model.loadings) >= cutoff, model.loadings, np.nan)
    body = tables.by_item(shown).assign(Communality=model.communalities[tables.order])
    turned = model.reverse_keyed[tables.order]
    body.index = body.index + np.where(turned, " (R)", "")
    reliability = tables.reliability().reindex(names)
    foot = {
        "Sum of squared loadings": model.explained,
        "Proportion of variance": model.variance_shares(),
        "Cronbach's alpha": reliability["Alpha"].to_numpy(float),
        "McDonald's omega": reliability["Omega"].to_numpy(float),
    }
    if np.triu(model.phi, 1).any():
        lower = np.where(np.tri(len(names), k=-1), model.phi, np.nan)
        foot |= {f"Correlation with {names[at]}": lower[at] for at in range(1, len(names))}
    whole = pd.concat([body, pd.DataFrame(foot, index=names).T]).rename_axis("Item")
    return whole.map(short_number)


def paper_note(result: Result, cutoff: float) -> str:
    """What belongs under that table."""
    tables, settings = FactorTables.of(result), cast(EfaSettings, result.settings)
    model, rows = tables.model, len(result.rows)
    size, fit = model.screening.correlations.observations, model.fit
    sample = f", N = {size:,}" if size else ""
    if weight := next((note.subject for note in result.notes if note.code == "weighted"), None):
        sample = f" weighted by {weight}, from {rows:,} rows (N = {size:,} for tests)"
    elif model.mean is not None and size != rows:
        sample = f", N = {rows:,} with pairwise deletion (harmonic mean {size:,})"
    rotation = f"Rotation: {ROTATIONS[settings.rotation].partition(' (')[0]}."
    parts = [
        f"{EXTRACTIONS[settings.extraction]} extraction from {KINDS[settings.correlation]} "
        f"correlations{sample}.",
        rotation if len(tables.names) > 1 else "",
        adequacy_sentence(model.screening),
    ]
    if fit.chisq is not None:
        parts.append(
            f"{chi_square_words(fit.chisq, fit.df, fit.p)}; RMSEA = {fit.rmsea:.3f}, 90% CI "
            f"[{fit.rmsea_low:.3f}, {fit.rmsea_high:.3f}]; RMSR = {fit.rmsr:.3f}."
        )
    parts.append(f"Pattern loadings below {cutoff:.2f} are left out." if cutoff else "")
    if model.reverse_keyed.any():
        is_stated = np.array_equal(model.reverse_keyed, model.reverse_keyed & model.stated)
        parts.append("(R) is reverse-keyed." if is_stated else "(R) runs against its scale.")
    return " ".join(filter(None, parts))
