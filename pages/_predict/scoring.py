"""Does reducing help or hurt a model?"""

import streamlit as st

from dimred_core.analyses.correlates.analysis import Correlates
from dimred_core.analyses.prediction import Prediction, figures, findings
from dimred_core.analyses.prediction.analysis import Predicting
from dimred_core.analyses.prediction.settings import PredictionChoices
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import methods_taking
from dimred_core.notes import listing
from dimred_core.project.recipe import Recipe
from pages._ui import controls, show, state
from pages._ui.text import markdown_safe

_QUESTION = "Does reducing help or hurt a model?"
_TITLES = {"pca": "Components", "efa": "Factor scores"}


def draw(predicting: Predicting) -> None:
    prepared, target = predicting.study.prepared(), predicting.target
    heading = st.empty()
    with heading:
        show.heading(_QUESTION, None if target else prepared)
    if target is None:
        st.text(
            "Choose the outcome that you care about. Dimred tests how well it can be predicted "
            "from a few dimensions, and from all of the other columns."
        )
        _target_box(prepared, None, width=360)
        return
    with st.sidebar:
        _target_box(prepared, target)
        _kept_out(prepared)
        _controls(predicting, prepared)

    scores, (first, *others) = predicting.scores, predicting.findings
    with heading:
        show.heading(_QUESTION, prepared, used=scores.rows)
    show.finding(first)
    if scores.giveaways:
        _offer_to_leave_out(scores.giveaways)
    for finding in others:
        show.finding(finding, lead=False)
    show.chart(figures.score_by_k_chart(scores), "prediction")
    show.notes(predicting.notes)

    offered = {
        "Weights": scores.coefficients and not predicting.prepared.text,
        "What goes with it": not predicting.study.correlates.obstacle,
        "Discarded signal": scores.discarded,
        "Proxies": True,
        "Scores": True,
    }
    match show.tabs("prediction", [label for label, has in offered.items() if has]):
        case "Weights":
            _weights(scores)
        case "What goes with it":
            _correlates(predicting.study.correlates)
        case "Discarded signal":
            show.finding(findings.discarded_finding(scores), lead=False)
            show.chart(figures.discarded_chart(scores), "discarded")
        case "Proxies":
            _proxies(predicting, prepared)
        case "Scores":
            show.table(findings.score_table(scores), "prediction-scores")


def _target_box(prepared: Prepared, target: str | None, **more: object) -> None:
    """Likely outcomes come first: labels, then the other columns from the right."""
    likely = prepared.named(Role.TARGET, Role.LABEL)
    controls.bound(
        st.selectbox,
        "Target",
        "predict-target",
        target,
        lambda name: state.choose(Preparation, target=name),
        options=likely + prepared.named(Role.INPUT, Role.IGNORED)[::-1],
        index=None,
        placeholder="Choose a column",
        help="The outcome to predict. It is then left out of the inputs on every page.",
        **more,
    )


def _kept_out(prepared: Prepared) -> None:
    """Such as an earlier target."""
    columns = prepared.table.by_name
    if names := [name for name in prepared.named(Role.LABEL) if columns[name].role is Role.INPUT]:
        show.caption(f"Kept out of the inputs: {listing(names)}. Roles are set on the Data page.")


def _controls(predicting: Predicting, prepared: Prepared) -> None:
    able = methods_taking(input_kind(prepared))
    titles = {name: _TITLES.get(name, title) for name, title in able.items()}
    controls.choice(PredictionChoices, "predict_with", predicting.method, titles)
    kinds = {column.name: column.kind for column in prepared.table.columns}
    others = prepared.named(Role.DATE, Role.LABEL, Role.IDENTIFIER, Role.IGNORED, Role.INPUT)
    others.sort(key=lambda name: prepared.roles[name] is Role.INPUT)
    plus = {"plus_columns": [name for name in others if kinds[name] != "date"]}
    controls.form(PredictionChoices, ["predictor", "plus_columns"], options=plus)
    controls.row_structure(predicting.study.kind)
    with st.expander("More settings"):
        advanced = PredictionChoices.parameters().values()
        controls.form(PredictionChoices, [one.name for one in advanced if one.advanced])


def _offer_to_leave_out(names: tuple[str, ...]) -> None:
    def left_out(recipe: Recipe) -> Recipe:
        plus = tuple(name for name in recipe[PredictionChoices].plus_columns if name not in names)
        recipe = recipe.choose(PredictionChoices, plus_columns=plus)
        return recipe.choose(Preparation, exclude=(*recipe[Preparation].exclude, *names))

    label = f"Leave out {markdown_safe(names[0]) if len(names) == 1 else 'these columns'}"
    st.button(label, on_click=state.edit_recipe, args=(left_out,), type="primary")


def _weights(scores: Prediction) -> None:
    assert scores.coefficients is not None
    show.finding(findings.coefficient_finding(scores), lead=False)
    show.chart(figures.coefficient_chart(scores), "coefficients")
    show.download(scores.coefficients.table, "weights", "Download every weight", index=True)


def _correlates(correlates: Correlates) -> None:
    show.finding(correlates.findings[0], lead=False)
    if correlates.ranking.found:
        show.chart(correlates.chart(), "correlates")
        show.download(correlates.tables["Correlates"], "correlates")


def _proxies(predicting: Predicting, prepared: Prepared) -> None:
    protected, scores = prepared.named(Role.PROTECTED), predicting.scores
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
            list(scores.by_k),
            default=scores.enough_k or scores.best_k,
            width=160,
        )
    if not attribute:
        show.caption("Choose a column such as sex or age, to see if the dimensions give it away.")
        return
    check = predicting.proxies(attribute, k)
    show.finding(check.findings[0], lead=False)
    if check.recovered and check.proxies.through:
        show.chart(figures.proxy_chart(check.proxies), "proxies")
    show.notes(check.notes)
