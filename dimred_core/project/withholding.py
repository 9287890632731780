"""Leave the training rows out of what is saved."""

from dataclasses import replace

from dimred_core.project.project import Fitted, Project, WithheldModel


def without_spare_rows(project: Project) -> Project:
    """Only a model that cannot place new rows without the old ones keeps them."""
    fitted = (one if _needs_rows(one) else without_rows(one) for one in project.fitted)
    return replace(project, fitted=tuple(fitted))


def _needs_rows(fitted: Fitted) -> bool:
    return fitted.result.model.keeps_rows or fitted.result.preparer.keeps_rows


def without_rows(fitted: Fitted) -> Fitted:
    result = fitted.result
    if _needs_rows(fitted):
        filling = replace(result.preparer.filling, donors=None)
        preparer = replace(result.preparer, filling=filling)
        result = replace(result, model=WithheldModel(), preparer=preparer)
    return replace(
        fitted, result=result, baseline=fitted.baseline and fitted.baseline.without_rows()
    )
