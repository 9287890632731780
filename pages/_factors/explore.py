"""The first step: find the factors."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from dimred_core.analyses.factors import findings
from dimred_core.analyses.factors.analysis import Factors
from dimred_core.analyses.factors.figures import loadings_chart, parallel_chart
from dimred_core.analyses.factors.path_diagram import path_diagram
from dimred_core.analyses.factors.reporting import exploratory_paper, paper_note, paper_table
from dimred_core.data.labelling import original_rows
from dimred_core.data.prepare import Prepared
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors.fit_statistics import most_factors
from dimred_core.methods.factors.rotation import ROTATIONS
from dimred_core.methods.factors.scales import SALIENT
from dimred_core.methods.factors.tables import FactorTables, fit_table
from dimred_core.methods.result import Result
from dimred_core.parameters import Settings, setting
from pages._factors import direction, display, items, model
from pages._ui import controls, show, state


@dataclass(frozen=True)
class FactorView(Settings):
    cutoff: float = setting(
        SALIENT,
        label="Hide loadings below",
        help="Changes only what is shown.",
        low=0,
        high=1,
        slider=(0.0, 0.7, 0.05),
    )


def draw(factors: Factors) -> None:
    prepared = factors.prepared
    with st.sidebar:
        first = ["k", "rotation"]
        most = {"k": most_factors(len(prepared.columns))}
        controls.form(EfaSettings, first, most=most, options={"rotation": list(ROTATIONS)})
        view = FactorView(state.seen("factors.cutoff", SALIENT))
        controls.control(
            "factors", view, "cutoff", lambda cutoff: state.look("factors.cutoff", cutoff)
        )
        with st.expander("More settings"):
            unused = [*first, "correlation", "scores"] if prepared.matrix else first
            rest = [name for name in EfaSettings.parameters() if name not in (*unused, "reverse")]
            controls.form(EfaSettings, rest)

    with st.container():
        items.which_are_used(prepared)
    screening, cutoff = factors.screening, view.cutoff
    if screening.parallel and factors.has_none:
        show.finding(factors.findings[0])
        show.chart(parallel_chart(screening), "factors-parallel")
        show.caption(findings.WHEN_TO_USE)
        show.next_step("Map", "see whether the rows form groups")
        return

    result, names, tables = factors.result, factors.names, factors.solution
    show.finding(factors.findings[0])
    show.chart(loadings_chart(result, names, cutoff), "factors-loadings")
    if not state.presenting():
        controls.name_boxes(factors, FactorTables.of(result).names)
        direction.controls_for(factors)
        show.caption(findings.WHEN_TO_USE)
    show.notes(x for x in factors.notes if state.presenting() or x.code != "direction-undecided")
    _details(prepared, result, tables, cutoff)
    show.next_view("test this model", {"factors.step": model.CONFIRM})


def _details(prepared: Prepared, result: Result, tables: FactorTables, cutoff: float) -> None:
    labels = ["Loadings", "Reliability", "Path diagram", "How many", "Fit", "Scores", "For a paper"]
    match show.tabs("factors", labels):
        case "Loadings":
            _loadings(tables, cutoff)
        case "Reliability":
            show.finding(findings.reliability_finding(tables), lead=False)
            display.table(tables.reliability(), "reliability")
            display.table(tables.item_reliability(), "item-reliability")
        case "Path diagram":
            pattern = tables.by_item(tables.model.loadings)
            show.chart(path_diagram(pattern, tables.correlations(), cutoff), "factors-paths")
        case "How many":
            if tables.model.screening.parallel:
                show.chart(parallel_chart(tables.model.screening), "factors-parallel")
            display.table(tables.factors(), "factors")
        case "Fit":
            display.table(fit_table(tables.model.fit), "factor-fit")
            display.table(tables.largest_residuals(), "largest-residuals", "Largest residuals")
            show.download(tables.residuals, "residuals", "All residual correlations", index=True)
        case "Scores":
            _scores(prepared, result, tables)
        case "For a paper":
            _for_a_paper(result, tables, cutoff)


def _loadings(tables: FactorTables, cutoff: float) -> None:
    kinds = ["Pattern", "Structure"]
    why = "The pattern is each factor's own effect. The structure is the plain correlation."
    kind = controls.pick(
        "factors", "matrix", "Show", kinds, widget=st.radio, horizontal=True, help=why
    )
    frame = tables.loadings() if kind == "Pattern" else tables.by_item(tables.model.structure)
    display.table(frame, kind.lower(), hidden_below=dict.fromkeys(tables.names, cutoff))
    display.table(tables.correlations(), "factor-correlations", "Factor correlations")


def _scores(prepared: Prepared, result: Result, tables: FactorTables) -> None:
    display.table(tables.factors()[["Score determinacy"]], "determinacy")
    show.caption(findings.DETERMINACY)
    if prepared.matrix:
        display.table(tables.by_item(tables.model.weights), "score-weights", "Score weights")
        return
    scores = pd.DataFrame(result.points, columns=tables.names)
    show.download(
        lambda: original_rows(prepared, added=scores), "factor-scores", "Every row, with its scores"
    )
    show.link_with_view(
        "Predict", "Score new rows", {"predict.task": "Place new rows", "predict.model": "efa"}
    )


def _for_a_paper(result: Result, tables: FactorTables, cutoff: float) -> None:
    table, note = paper_table(tables, cutoff), paper_note(result, cutoff)
    sheets = {"Table": table.reset_index(), "Note": pd.DataFrame({"Note": [note]})}
    sheets |= {part.title: part.frame for part in tables.details()}
    display.paper(exploratory_paper(result, tables, cutoff), sheets, "factors")
