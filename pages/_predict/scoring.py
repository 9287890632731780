"""Does reducing help or hurt a model?"""

import streamlit as st

from dimred_core.analyses.prediction import (
    Prediction,
    PredictionSettings,
    figures,
    find_proxies,
    findings,
    score_by_k,
)
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import methods_taking
from dimred_core.parameters import Settings
from pages._ui import controls, jobs, show, state
from pages._ui.text import markdown_safe

_SECTION = "prediction"
_TITLES = {"pca": "Components", "efa": "Factor scores"}


def draw() -> None:
    prepared = state.prepared()
    target = next(iter(prepared.named(Role.TARGET)), None)
    show.heading("Does reducing help or hurt a model?", prepared)
    if target is None:
        st.text(
            "Choose the outcome that you care about. Dimred tests how well it can be predicted "
            "from a few dimensions, and from all of the other columns."
        )
        _target_box(prepared, None, width=360)
        return
    with st.sidebar:
        _target_box(prepared, target)
        method, settings = _controls(prepared)

    if method == "umap":
        jobs.await_umap()
    question = (state.table(), state.recipe().preparation, settings, method, _settings_of(method))
    prediction = jobs.run(score_by_k, *question, text="Testing models on held-out rows")
    first, *others = findings.prediction_findings(prediction)
    show.finding(first)
    if prediction.giveaways:
        _offer_to_leave_out(prediction.giveaways)
    for finding in others:
        show.finding(finding, lead=False)
    show.chart(figures.score_by_k_chart(prediction), "prediction")
    show.notes(prediction.notes)

    offered = {
        "Weights": prediction.coefficients,
        "Discarded signal": prediction.discarded,
        "Proxies": True,
        "Scores": True,
    }
    match show.tabs("prediction", [label for label, has in offered.items() if has]):
        case "Weights":
            _weights(prediction)
        case "Discarded signal":
            show.finding(findings.discarded_finding(prediction), lead=False)
            show.chart(figures.discarded_chart(prediction), "discarded")
        case "Proxies":
            _proxies(prepared, prediction)
        case "Scores":
            show.table(findings.score_table(prediction), "prediction-scores")


def _target_box(prepared: Prepared, target: str | None, **more: object) -> None:
    """Likely outcomes come first: labels, then the other columns from the right."""
    likely = prepared.named(Role.TARGET, Role.LABEL)
    controls.bound(
        st.selectbox,
        "Target",
        "predict-target",
        target,
        lambda name: state.choose("preparation", target=name),
        options=likely + prepared.named(Role.INPUT, Role.IGNORED)[::-1],
        index=None,
        placeholder="Choose a column",
        help="The outcome to predict. It is then left out of the inputs on every page.",
        **more,
    )


def _controls(prepared: Prepared) -> tuple[str, PredictionSettings]:
    able = methods_taking(input_kind(prepared))
    titles = {name: _TITLES.get(name, title) for name, title in able.items()}
    method = controls.pick(
        "predict",
        "method",
        "Reduce to",
        list(titles),
        default="pca" if "pca" in titles else "svd",
        format_func=titles.get,
        help="What the model is given in place of the columns.",
    )
    kinds = {column.name: column.kind for column in prepared.table.columns}
    others = prepared.named(Role.DATE, Role.LABEL, Role.IDENTIFIER, Role.IGNORED, Role.INPUT)
    others.sort(key=lambda name: prepared.roles[name] is Role.INPUT)
    options = {
        "plus_columns": [name for name in others if kinds[name] != "date"],
        "time_column": [name for name in others if kinds[name] != "text"],
        "group_column": others,
    }
    return method, controls.form(_SECTION, PredictionSettings, options=options)


def _settings_of(method: str) -> Settings | None:
    # PCA is scored at every k, so its slider elsewhere should not cause a refit here.
    return None if method == "pca" else state.recipe().method_settings(method)


def _offer_to_leave_out(names: tuple[str, ...]) -> None:
    def leave_out() -> None:
        plus = state.settings(_SECTION, PredictionSettings).plus_columns
        state.choose(_SECTION, plus_columns=tuple(name for name in plus if name not in names))
        state.choose("preparation", exclude=(*state.recipe().preparation.exclude, *names))

    label = f"Leave out {markdown_safe(names[0]) if len(names) == 1 else 'these columns'}"
    st.button(label, on_click=leave_out, type="primary")


def _weights(prediction: Prediction) -> None:
    assert prediction.coefficients is not None
    show.finding(findings.coefficient_finding(prediction), lead=False)
    show.chart(figures.coefficient_chart(prediction), "coefficients")
    show.download(prediction.coefficients.table, "weights", "Download every weight", index=True)


def _proxies(prepared: Prepared, prediction: Prediction) -> None:
    protected = prepared.named(Role.PROTECTED)
    candidates = protected + prepared.named(Role.LABEL) + prepared.named(Role.INPUT, Role.IGNORED)
    with st.container(horizontal=True):
        attribute = controls.pick(
            "predict",
            "attribute",
            "Protected attribute",
            ["", *candidates],
            default=next(iter(protected), ""),
            format_func=lambda name: name or "Choose a column",
            width=280,
        )
        k = controls.pick(
            "predict",
            "proxy_k",
            "Dimensions kept",
            list(prediction.by_k),
            default=prediction.enough_k or prediction.best_k,
            width=160,
        )
    if not attribute:
        show.caption("Choose a column such as sex or age, to see if the dimensions give it away.")
        return
    method = prediction.method
    data = (state.table(), state.recipe().preparation, prediction.settings)
    proxies = jobs.run(
        find_proxies, *data, attribute, k, method, _settings_of(method), text="Looking for proxies"
    )
    show.finding(findings.proxy_finding(proxies), lead=False)
    if proxies.recovered and proxies.through:
        show.chart(figures.proxy_chart(proxies), "proxies")
    show.notes(proxies.notes)
