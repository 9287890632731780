"""The review of the open project, for the Overview and Report pages."""

from dimred_core.analyses.names import axis_signatures
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.sections import kept_sections
from dimred_core.report.review.workflow import review, what_matters
from pages._ui import jobs, state


def run() -> Reviewed:
    table = state.table()
    recipe = what_matters(table, state.recipe())
    if recipe.map.method == "umap":
        jobs.await_umap()
    found = jobs.run(review, table, recipe, (), text="Reviewing")
    if found.confirmation and found.factors:  # An explored model is tested under the user's names.
        names = tuple(state.names("efa", axis_signatures(found.factors)))
        found = jobs.run(review, table, recipe, names, text="Reviewing") if any(names) else found
    sections = kept_sections(Reviewed(table, state.project(), found))
    findings = tuple(section.finding for section in sections if section.finding.text)
    if findings != state.project().findings:
        state.update(findings=findings)
    if not was_asked_for():
        ask()
    return Reviewed(table, state.project(), found)


def ask() -> None:
    state.choose("review", asked=True)


def was_asked_for() -> bool:
    return bool(state.recipe().choices.get("review", {}).get("asked"))
