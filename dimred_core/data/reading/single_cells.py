"""AnnData as a table: a row for each cell, components as inputs, and `obs` as labels."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.cells import steps
from dimred_core.data.cells.expression import Expression
from dimred_core.data.cells.preparer import component_names
from dimred_core.data.counts.totals import bring_to_one_total
from dimred_core.data.reading import h5ad, limits
from dimred_core.data.reading.assembly import assemble
from dimred_core.data.reading.objects import frame_cells, text_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import InputFile, RawColumn, no_rows
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, amount, counted, info, listing, warning

GENES, _STORED = "genes", "X_pca"
_FEW_GENES = 100  # A panel so small is analysed as it is.
_SYMBOLS = ("feature_name", "gene_symbols", "gene_symbol", "gene_name", "symbol")


@dataclass
class _Inputs:
    names: list[str]
    values: np.ndarray  # cells by those
    notes: list[Note] = field(default_factory=list)
    expression: Expression | None = None


@dataclass
class _Genes:
    values: Any  # CSR
    names: tuple[str, ...]
    state: steps.State
    place: str  # where in the file


def read_h5ad(source: InputFile, reading: Reading) -> Table:
    with h5ad.opened(source) as parts:
        return cells_table(parts, source.name, reading)


def cells_table(parts: h5ad.Annotated, name: str, reading: Reading) -> Table:
    if reading.reshapes or (reading.input and not reading.stated_rows):
        raise DimredError(f"{name} has a row for each cell. Leave out transpose, long and input.")
    if not len(parts.obs):
        raise no_rows(name)
    sheets = (*parts.embeddings, *[GENES] * bool(parts.matrices))
    usual = _STORED if _STORED in sheets and reading.input != "counts" else "".join(sheets[-1:])
    if (sheet := reading.sheet or usual) not in sheets:
        known = f"Choose from {listing(sheets, most=12)}." if sheets else "It has no matrix."
        raise DimredError(f"{name} has nothing called {sheet or 'X'!r} to analyse. {known}")
    genes = _rawest_genes(parts, name)
    if sheet == GENES:
        assert genes is not None
        inputs = _from_genes(genes, name, reading.all_genes)
    else:
        inputs = _as_stored(parts, sheet, genes, reading.all_genes)
    if len(inputs.values) != len(parts.obs) or (genes and genes.values.shape[0] != len(parts.obs)):
        raise DimredError(f"The parts of {name} differ in their number of cells. Write it again.")

    cells = frame_cells(parts.obs, name)
    for column in cells.columns:
        column.role, column.reason = Role.LABEL, Reason.BESIDE_CELLS
    columns = np.ascontiguousarray(inputs.values.T, float)
    cells.columns[:0] = [
        RawColumn("cell", text_cells(parts.obs.index), role=Role.IDENTIFIER),
        *(RawColumn(*x, role=Role.INPUT) for x in zip(inputs.names, columns, strict=True)),
    ]
    cells = replace(cells, has_header=True, sheets=sheets, sheet=sheet)
    cells.notes[:0] = inputs.notes
    table = assemble(cells, name, replace(reading, input="rows", long=("none",)))
    if inputs.expression is None:
        return replace(table, stated=reading.stated_rows)
    return with_expression(table, inputs.expression)


def with_expression(table: Table, expression: Expression) -> Table:
    content = digest(table.digest, expression.values, expression.genes, expression.stored_basis)
    stated = ""  # The counts are components now.
    return replace(table, digest=content, expression=expression, stated=stated)


def _rawest_genes(parts: h5ad.Annotated, name: str) -> _Genes | None:
    """The first matrix that has not been scaled, or else the last."""
    from scipy.sparse import csr_array

    found = None
    for place, (read, read_var) in parts.matrices.items():
        values, var = read(), read_var()
        if hasattr(values, "check_format"):
            values.check_format()
        values = csr_array(values, dtype=np.float32)
        values.sum_duplicates()
        values.eliminate_zeros()
        if values.shape[1] != len(var):
            raise DimredError(f"The parts of {name} differ in their genes. Write it again.")
        if not np.isfinite(values.data.sum(dtype=float)):
            raise DimredError(f"{name} holds NaN or infinity in {place}. Replace them.")
        found = _Genes(values, _gene_names(var), steps.state_of(values), place)
        if found.state != "scaled":
            break
    return found


def _gene_names(var: pd.DataFrame) -> tuple[str, ...]:
    """Symbols where the index has only accessions. Repeats are numbered, as anndata does."""
    names = pd.Series(var.index.astype("str"))
    column = next((name for name in _SYMBOLS if name in var), None)
    if column and names.str.fullmatch(r"ENS[A-Z]*\d+(\.\d+)?|\d+").mean() > 0.5:
        names = pd.Series(var[column].astype("str").to_numpy()).fillna(names)
    repeats = names.groupby(names).cumcount()
    return tuple(names.where(repeats == 0, names + "-" + repeats.astype("str")))


def _as_stored(parts: h5ad.Annotated, key: str, genes: _Genes | None, keep_all: bool) -> _Inputs:
    values = np.asarray(parts.embeddings[key](), float)
    count, is_pca = values.shape[1], key == _STORED
    what = counted(count, "principal component" if is_pca else "dimension")
    text = f"The file has {what} in {key}." if keep_all else f"Used the {what} stored in {key}."
    text += f" To start from the genes, set sheet to {GENES}." if genes and not keep_all else ""
    names = component_names(count) if is_pca else [f"{key}_{at + 1}" for at in range(count)]
    inputs = _Inputs(names, values, [info("stored-axes", text, key)])
    if genes and genes.state != "scaled":
        _log(genes)
        weights = parts.weights() if is_pca else None
        expression = _variable(genes, keep_all)
        basis = "" if weights is None else digest(np.asarray(weights, np.float32))
        inputs.expression = replace(expression, stored_basis=basis)
        text = (
            f"Markers are sought among {counted(len(expression.genes), 'gene')} of {genes.place}."
        )
        inputs.notes += [] if keep_all else [info("marker-genes", text)]
    return inputs


def _from_genes(genes: _Genes, name: str, are_new: bool) -> _Inputs:
    rows, width = genes.values.shape
    if genes.state == "scaled" or width <= _FEW_GENES:
        limits.check_shape(name, rows, width)
        why = "It is scaled already" if genes.state == "scaled" else "It has few columns"
        note = info("genes-as-columns", f"{why}, so {genes.place} was read as a plain table.")
        return _Inputs(list(genes.names), genes.values.toarray(), [note])
    notes, expression = _log(genes), _variable(genes, are_new)
    if are_new:  # A model has components of its own for them.
        return _Inputs([], np.empty((rows, 0)), notes, expression)
    axes = steps.fit_axes(expression.values, expression.genes)
    scores = axes.scores(expression.values)
    scores[np.diff(genes.values.indptr) == 0] = np.nan
    kept = (
        f"Kept {len(axes.genes):,} of {counted(width, 'gene')}: the most variable, up to "
        f"{steps.VARIABLE_GENES:,}, of those found in at least {steps.FEWEST_CELLS} cells."
    )
    fitted = (
        f"Standardised each gene, cut it off at {steps.CEILING} deviations, and took "
        f"{counted(scores.shape[1], 'principal component')} over all cells of the file."
    )
    notes += [info("genes-chosen", kept), info("genes-reduced", fitted)]
    return _Inputs(component_names(scores.shape[1]), scores, notes, replace(expression, axes=axes))


def _log(genes: _Genes) -> list[Note]:
    """Bring the values to log expression, in place, and say what that took."""
    if genes.state == "logged":
        return [info("genes-logged", f"The values of {genes.place} are logs already.")]
    totals = bring_to_one_total(genes.values, steps.TOTAL)
    np.log1p(genes.values.data, out=genes.values.data)
    low, middle, high = (amount(x, 3) for x in np.quantile(totals, [0, 0.5, 1]))
    text = (
        f"Brought each cell of {genes.place} to a total of {steps.TOTAL:,}. The totals ran from "
        f"{low} to {high}, with a median of {middle}."
    )
    notes = [info("cell-totals", text), info("genes-logged", "Took the log of each value plus 1.")]
    if thin := int(np.count_nonzero(totals < np.median(totals) / 10)):
        text = f"{counted(thin, 'cell')} under a tenth of the median total may be empty droplets."
        notes.append(warning("thin-cells", f"{text} Dimred does no quality filtering."))
    return notes


def _variable(genes: _Genes, keep_all: bool) -> Expression:
    if keep_all:
        return Expression(genes.values, genes.names)
    kept = steps.variable_genes(genes.values)
    return Expression(genes.values[:, kept], tuple(genes.names[at] for at in kept))
