"""A confirmatory model's tables, in the form that journals print."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.confirmation import Confirmation
from dimred_core.analyses.confirmation.hierarchy import GeneralFactor
from dimred_core.analyses.confirmation.indices import FitIndices
from dimred_core.analyses.confirmation.invariance import Invariance
from dimred_core.analyses.factors.paper import PaperTable, index_text, p_text
from dimred_core.data.short_names import short_names
from dimred_core.methods.factors.tables import short_number
from dimred_core.notes import listing

_SCALED = {"ml": "", "mlr": "Yuan–Bentler scaled", "wlsmv": "scaled and shifted"}
_DIFFERENCES = {
    "ml": "",
    "mlr": " Δχ² is the Satorra–Bentler (2001) scaled difference, not a plain one.",
    "wlsmv": " Δχ² is Satorra's (2000) scaled and shifted difference, not a plain one.",
}


def model_tables(tested: Confirmation) -> Iterator[PaperTable]:
    yield _fit(tested)
    yield _loadings(tested)
    if not (tested.general and tested.general.is_bifactor):
        yield _factors(tested)
    if tested.general:
        yield _omegas(tested.general, len(tested.loadings))


def invariance_tables(across: Invariance) -> Iterator[PaperTable]:
    numbers, lines = {step.name: at for at, step in enumerate(across.steps, start=1)}, []
    for step in across.steps:
        line = {"Model": f"{numbers[step.name]}. {step.name.capitalize()}", **_fit_cells(step.fit)}
        line = {name: cell for name, cell in line.items() if name not in ("p", "TLI", "90% CI")}
        if step.difference:
            line |= {
                "vs.": str(numbers[step.against]),
                "Δχ²": f"{step.difference.chisq:,.2f}",
                "Δdf": str(step.difference.df),
                "p": p_text(step.difference.p),
                "ΔCFI": index_text(step.cfi_change),
                "ΔRMSEA": index_text(step.rmsea_change),
            }
        lines.append(line)
    sizes = group_sizes(across)
    estimator = across.settings.estimator
    note = f"{sizes}. {_estimation(across.settings.estimation, estimator)}{_DIFFERENCES[estimator]}"
    title = f"Measurement Invariance Across {across.column}"
    yield PaperTable(title, pd.DataFrame(lines).fillna(""), note)
    if across.means_comparable and across.means is not None and across.margins is not None:
        means, margins = across.means.iloc[1:].T, across.margins.iloc[1:].T
        cells = _decimals(means) + " [" + _decimals(means - margins) + ", "
        cells += _decimals(means + margins) + "]"
        reference = across.means.index[0]
        leading = (f"{across.label(item)} ({name})" for name, item in across.leading_items.items())
        note = (
            f"Differences from {reference}, in its standard deviations, with 95% confidence "
            "intervals. A high score means high answers to "
            f"{listing(leading, most=50)}."
        )
        yield PaperTable("Latent Mean Differences", _with_names(cells, "Factor"), note)


def group_sizes(across: Invariance) -> str:
    return "; ".join(f"{name}, n = {rows:,}" for name, rows in across.groups.items())


def _estimation(label: str, estimator: str) -> str:
    scaled = f" χ², CFI and RMSEA are {_SCALED[estimator]}." * bool(_SCALED[estimator])
    return f"Estimator: {label}.{scaled}"


def _fit_cells(fit: FitIndices) -> dict[str, str]:
    return {
        "χ²": f"{fit.chisq:,.2f}",
        "df": str(fit.df),
        "p": p_text(fit.p),
        "CFI": index_text(fit.cfi),
        "TLI": index_text(fit.tli),
        "RMSEA": index_text(fit.rmsea),
        "90% CI": f"[{index_text(fit.rmsea_low)}, {index_text(fit.rmsea_high)}]",
        "SRMR": index_text(fit.srmr),
    }


def _fit(tested: Confirmation) -> PaperTable:
    fit, settings = tested.fit, tested.settings
    lines = [{"Indices": "Scaled" if fit.scaling_factor else "Standard", **_fit_cells(fit)}]
    if fit.cfi_robust is not None:
        robust = (fit.cfi_robust, fit.tli_robust, fit.rmsea_robust)
        interval = f"[{index_text(fit.rmsea_low_robust)}, {index_text(fit.rmsea_high_robust)}]"
        cells = dict(zip(("CFI", "TLI", "RMSEA"), map(index_text, robust), strict=True))
        lines.append({"Indices": "Robust", **cells, "90% CI": interval})
    note = f"N = {tested.rows:,}. {_estimation(settings.estimation, settings.estimator)}"
    return PaperTable("Fit of the Confirmatory Model", pd.DataFrame(lines).fillna(""), note)


def _loadings(tested: Confirmation) -> PaperTable:
    parameters, lines = tested.parameters, []
    short = dict(zip(tested.loadings.index, short_names(tested.loadings.index), strict=True))
    variances = parameters.query("operator == '~~' and left == right").set_index("left")
    for factor, own in parameters.query("operator == '=~'").groupby("left", sort=False):
        lines.append({"Factor and indicator": str(factor)})
        for line in own.to_dict("records"):
            name = line["right"]
            keyed = " (R)" * (name in tested.reverse)
            lines.append(
                {
                    "Factor and indicator": f"\N{EM SPACE}{short.get(name, name)}{keyed}",
                    "B": f"{line['estimate']:z.2f}",
                    "SE": f"{line['se']:.2f}" if line["se"] > 0 else "—",
                    "p": p_text(line["p"]),
                    "β": short_number(line["standardized"]),
                    "R²": short_number(1 - variances["standardized"][name]),
                }
            )
    note = (
        "B is the unstandardised loading and β the standardised one. A dash marks a fixed loading."
    )
    note += " (R) is reverse-keyed, and was not recoded." * bool(tested.reverse)
    pairs = parameters.query("operator == '~~' and left != right and estimate != 0")
    if residuals := [
        f"{line['left']} with {line['right']}, r = {short_number(line['standardized'])}"
        for line in pairs[pairs["left"].isin(tested.loadings.index)].to_dict("records")
    ]:
        note += f" Correlated residuals: {'; '.join(residuals)}."
    return PaperTable("Factor Loadings", pd.DataFrame(lines).fillna(""), note)


def _factors(tested: Confirmation) -> PaperTable:
    validity, count = tested.validity, len(tested.validity)
    cells = np.where(np.tri(count), tested.correlations, tested.htmt)
    np.fill_diagonal(cells, np.sqrt(validity["ave"]))
    table = pd.DataFrame(cells, columns=[str(at + 1) for at in range(count)])
    table.insert(0, "CR", validity["composite_reliability"].to_numpy())
    table.insert(1, "AVE", validity["ave"].to_numpy())
    table.index = pd.Index(f"{at}. {name}" for at, name in enumerate(validity.index, start=1))
    note = "CR is composite reliability and AVE the average variance extracted."
    if count > 1:
        note += " Correlations are below the diagonal, HTMT above it, and the root of AVE on it."
    shown = table.map(short_number).iloc[:, : None if count > 1 else 2]
    return PaperTable("Reliability and Validity of the Factors", _with_names(shown, "Factor"), note)


def _omegas(general: GeneralFactor, items: int) -> PaperTable:
    lines = {general.name: (items, general.omega_total, general.omega_hierarchical)}
    lines |= {str(name): tuple(line) for name, line in general.subscales.iterrows()}
    cells = [(name, f"{n:.0f}", *map(short_number, rest)) for name, (n, *rest) in lines.items()]
    note = (
        "ω is the share of the score's variance that all factors explain. ωH is the general "
        "factor's share in the first line, and below it each narrower factor's own. The general "
        f"factor explains {general.explained_common_variance:.0%} of the common variance (ECV)."
    )
    table = pd.DataFrame(cells, columns=["Score", "Items", "ω", "ωH"])
    return PaperTable("Omega of the Total Score and the Subscales", table, note)


def _decimals(numbers: pd.DataFrame) -> pd.DataFrame:
    return numbers.map("{:z.2f}".format)


def _with_names(cells: pd.DataFrame, header: str) -> pd.DataFrame:
    return cells.reset_index(names=header, allow_duplicates=True)
