"""An R script that gives the same numbers in lavaan, and the table that it reads."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import indent

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.confirmation import Confirmation
from dimred_core.analyses.confirmation.design import Design
from dimred_core.analyses.confirmation.invariance import Invariance
from dimred_core.analyses.confirmation.layout import Kind, Layout
from dimred_core.analyses.confirmation.sample import Answers
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.syntax import parse_model

SCRIPT, MODEL_DATA, GROUP_DATA = "lavaan.R", "lavaan_data.csv", "lavaan_groups.csv"
_EQUATED = {"metric": "loadings", "scalar": "intercepts", "strict": "residuals"}
_R_WORDS = frozenset(
    [
        "NA",
        "NaN",
        "Inf",
        "NULL",
        "TRUE",
        "FALSE",
        "if",
        "else",
        "for",
        "in",
        "while",
        "repeat",
        "function",
        "next",
        "break",
        "group",
        "row_weight",
        "row_unit",
    ]
)


class RNames(dict[str, str]):
    """Names that lavaan can read. Nothing else of the user's reaches the script."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(dict.fromkeys(names))
        plain = {name for name in names if re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII)}
        taken = set(plain)
        for number, name in enumerate(names, start=1):
            self[name] = name
            if name not in plain or name in _R_WORDS:
                stem = re.sub(r"^[\d_]+", "", re.sub(r"\W+", "_", name, flags=re.ASCII)[-24:])
                self[name] = f"{stem.strip('_') or 'x'}_{number}"
                while self[name] in taken:
                    self[name] += "_"
                taken.add(self[name])


def script(tested: Confirmation, across: Invariance | None = None) -> str:
    layout, settings = tested.layout, tested.settings
    names, model = _names(tested), _model_text(tested.model, _names(tested), layout)
    source = (
        "data" if tested.answers else f"sample.cov = as.matrix(data), sample.nobs = {tested.rows}"
    )
    design = tested.answers.design if tested.answers else None
    options = [source, *_options(settings, settings.identification, design)]
    lines = [
        "library(lavaan)",
        f'data <- read.csv("{MODEL_DATA}")',
        *_design_lines("data", settings, design),
        f"model <- '\n{model}\n'",
        f"fit <- cfa(model, {', '.join(options)})",
        "summary(fit, fit.measures = TRUE, standardized = TRUE)",
    ]
    if tested.reverse and settings.identification == "variance":
        lines.append("# lavaan may point a factor the other way, which changes only signs.")
    if any(names[item] != item for item in layout.items):
        lines.insert(1, "# Names that lavaan cannot read were simplified, in the data too.")
    if across:
        own = _model_text(across.model, names, across.layouts["configural"])
        lines += [
            "",
            *[f"model <- '\n{own}\n'"] * (own != model),
            *_invariance_lines(across, names),
        ]
    return "\n".join([*lines, ""])


def data_files(tested: Confirmation, across: Invariance | None) -> dict[str, pd.DataFrame]:
    """Exactly the rows and values that were fitted, whatever filter or mending led to them."""
    names = _names(tested)
    columns = [names[item] for item in tested.layout.items]
    if not tested.answers:
        return {MODEL_DATA: pd.DataFrame(tested.item_correlations, columns=columns)}
    files = {MODEL_DATA: _rows(tested.answers, "", columns)}
    if across:
        groups = (_rows(across.answers, name, columns).assign(group=name) for name in across.groups)
        files[GROUP_DATA] = pd.concat(groups, ignore_index=True)
    return files


def _rows(answers: Answers, group: str, columns: list[str]) -> pd.DataFrame:
    """Units are numbered, so that no name of one leaves with the script."""
    rows, design = pd.DataFrame(answers.groups[group], columns=columns), answers.designs[group]
    if design.weight:
        rows["row_weight"] = design.weights
    if design.unit:
        rows["row_unit"] = np.arange(len(rows)) if design.units is None else design.units
    return rows


def _design_lines(table: str, settings: CfaSettings, design: Design | None) -> Iterator[str]:
    if design and design.is_frequency:
        yield f"{table} <- {table}[rep(seq_len(nrow({table})), {table}$row_weight), ]"
    if design and design.unit_count and settings.estimator == "wlsmv":
        yield "# lavaan has no cluster-robust WLSMV, so it takes these rows as independent."


def _names(tested: Confirmation) -> RNames:
    labels = (term.modifier for term in parse_model(tested.model).terms)
    own = (label for label in labels if isinstance(label, str) and label != "NA")
    return RNames((*tested.layout.items, *tested.layout.factors, *own))


def _model_text(text: str, names: RNames, layout: Layout) -> str:
    """A first loading is fixed at -1 where the key has turned its factor."""
    terms = []
    turned = {layout.describe(cell) for cell in layout.cells[(layout.fixed < 0) & ~layout.stated]}
    for term in parse_model(text).terms:
        left, right, modifier = names[term.left], names[term.right], term.modifier
        if term.freed:
            terms.append((left, term.operator, f"NA*{right}"))
        if (term.left, term.operator, term.right) in turned:
            modifier = -1.0
        if modifier is not None:
            written = names.get(modifier, "NA") if isinstance(modifier, str) else _number(modifier)
            right = f"{written}*{right}"
        terms.append((left, term.operator, right))
    return _joined(terms)


def _number(value: float) -> str:
    """Without an exponent, whose sign lavaan would read as joining two terms."""
    return np.format_float_positional(value, trim="-")


def _joined(terms: Iterable[tuple[str, str, str]]) -> str:
    lines = (
        f"{left} {operator} {' + '.join(term[2] for term in alike)}"
        for (left, operator), alike in groupby(terms, key=lambda term: term[:2])
    )
    return indent("\n".join(lines), "  ")


def _options(settings: CfaSettings, identification: str, design: Design | None) -> Iterator[str]:
    if design and design.weight and not design.is_frequency:
        yield 'sampling.weights = "row_weight", sampling.weights.normalization = "total"'
    if design and design.unit_count and settings.estimator != "wlsmv":
        yield 'cluster = "row_unit"'
    if settings.estimator != "ml":
        yield f'estimator = "{settings.estimator.upper()}"'
    if settings.estimator == "wlsmv":
        yield "ordered = TRUE"
    if settings.keep_gaps:
        yield f'missing = "{settings.missing}"'
    if identification == "variance":
        yield "std.lv = TRUE"


def _invariance_lines(across: Invariance, names: RNames) -> Iterator[str]:
    yield f'groups <- read.csv("{GROUP_DATA}", colClasses = c(group = "character"))'
    design = across.answers.design
    yield from _design_lines("groups", across.settings, design)
    for step in across.steps:
        layout, name = across.layouts[step.name], step.name.replace(" ", "_")
        options = ['groups, group = "group"']
        # lavaan's shorthand differs between its versions for these, or leaves them unidentified.
        if layout.parameterization or layout.of_kind(Kind.HIGHER_LOADING).any():
            options += _options(across.settings, "", design)
            options += ['parameterization = "theta"'] * (layout.parameterization == "theta")
            text = _joined(_every_parameter(layout, names))
            yield f"{name} <- lavaan('\n{text}\n', {', '.join(options)})"
        else:
            options += _options(across.settings, across.identification, design)
            equalities = _equalities(step.name.split()[-1], layout, names)
            yield ",\n  ".join([f"{name} <- cfa(model, {', '.join(options)}", *equalities]) + ")"
        if step.against:
            yield f"lavTestLRT({step.against.replace(' ', '_')}, {name})"
    suffix = "" if across.settings.estimator == "ml" else ".scaled"
    wanted = [*(f"{index}{suffix}" for index in ("chisq", "df", "cfi", "rmsea")), "srmr"]
    fits = ", ".join(f"{name} = {name}" for name in (x.replace(" ", "_") for x in across.layouts))
    yield f"fits <- list({fits})"
    yield f"round(sapply(fits, fitMeasures, {_r_vector(wanted)}), 3)"


def _equalities(level: str, layout: Layout, names: RNames) -> Iterator[str]:
    reached = list(_EQUATED)[: ["configural", *_EQUATED].index(level)]
    if not reached:
        return
    yield f"group.equal = {_r_vector(_EQUATED[each] for each in reached)}"
    kinds = [layout.of_kind(Kind.LOADING), layout.of_kind(Kind.INTERCEPT), layout.item_variances]
    freed = np.any(kinds[: len(reached)], axis=0) & (layout.slots[0] != layout.slots[1])
    if freed.any():
        parts = map(layout.describe, layout.cells[freed])
        written = (f"{names[left]}{sign}{names.get(right, '')}" for left, sign, right in parts)
        yield f"group.partial = {_r_vector(written)}"


def _every_parameter(layout: Layout, names: RNames) -> Iterator[tuple[str, str, str]]:
    """Each with a modifier for each group: a number, NA, or the label of those held equal."""
    uses = np.bincount(layout.slots[layout.slots >= 0])
    for cell, slots, value, is_variance in zip(
        layout.cells, layout.slots.T, layout.fixed, layout.item_variances, strict=True
    ):
        left, operator, right = layout.describe(cell)
        right = right if operator == "|" else names.get(right, "1")
        if is_variance and layout.parameterization == "delta":
            operator = "~*~"
        shared = (f"same.{slot}" if uses[slot] > 1 else "NA" for slot in slots)
        each = [_number(value) if at < 0 else x for at, x in zip(slots, shared, strict=True)]
        yield names[left], operator.removesuffix("1"), f"c({', '.join(each)})*{right}"


def _r_vector(words: Iterable[str]) -> str:
    return "c({})".format(", ".join(f'"{word}"' for word in words))
