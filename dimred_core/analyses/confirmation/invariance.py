"""Whether a model measures the same thing in every group."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.breaks import Break, release
from dimred_core.analyses.confirmation.confirmation import improper
from dimred_core.analyses.confirmation.constraints import Constraints
from dimred_core.analyses.confirmation.design import for_design
from dimred_core.analyses.confirmation.direction import direction_notes, oriented, wanted_signs
from dimred_core.analyses.confirmation.estimation import NotConverged
from dimred_core.analyses.confirmation.estimators import moments_of, with_shared_answers
from dimred_core.analyses.confirmation.hierarchy import restructured
from dimred_core.analyses.confirmation.indices import FitIndices, fit_indices
from dimred_core.analyses.confirmation.inference import Inference
from dimred_core.analyses.confirmation.layout import Kind, Layout
from dimred_core.analyses.confirmation.sample import Answers, grouped_answers
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.syntax import parse_model
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.short_names import short_names
from dimred_core.methods.factors.fit_statistics import ChiSquare
from dimred_core.methods.factors.keying import stated_items
from dimred_core.notes import Note, info, warning
from dimred_core.work import portion

Verdict = Literal["baseline", "holds", "fails", "not reached"]


@dataclass(frozen=True)
class InvarianceStep:
    """One model of the sequence, against the looser one before it."""

    name: str  # "scalar", or "partial scalar"
    fit: FitIndices
    verdict: Verdict
    against: str = ""
    difference: ChiSquare | None = None
    cfi_change: float | None = None
    rmsea_change: float | None = None


@dataclass(frozen=True, eq=False)
class Invariance:
    settings: CfaSettings
    model: str  # with the lines that its structure adds
    identification: str  # as used, which for a plain model is always by variance
    answers: Answers
    steps: tuple[InvarianceStep, ...]
    layouts: dict[str, Layout]  # of each step
    breaks: tuple[Break, ...]
    outcomes: dict[str, str]  # by level: "holds", "partial", "fails", "not reached" or "untestable"
    proper: bool  # false if the configural model has an impossible estimate
    means: pd.DataFrame | None  # groups by factors, in the first group's standard deviations
    margins: pd.DataFrame | None  # half the width of their 95% intervals
    leading_items: dict[str, str]  # for each factor, the item that rises most with those means
    notes: tuple[Note, ...]

    @property
    def column(self) -> str:
        return str(self.settings.group)

    @property
    def groups(self) -> dict[str, int]:
        """The rows in each. The first is the reference."""
        return self.answers.sizes

    @property
    def means_comparable(self) -> bool:
        """Equal intercepts mean little in a model that does not fit, or fits by default."""
        fit = self.steps[0].fit
        return self.means is not None and self.proper and fit.items_related and not fit.falls_short

    def label(self, name: str) -> str:
        """An item without what the items' headers have in common, or a factor as it is."""
        items = self.answers.items
        return short_names(items)[items.index(name)] if name in items else name

    def summary(self) -> dict[str, Any]:
        return {
            "invariance": {
                step.name.replace(" ", "_"): asdict(step.fit)
                | {key: value for key, value in asdict(step).items() if key not in ("name", "fit")}
                for step in self.steps
            },
            "group": {"column": self.column, "rows": self.groups, "outcomes": self.outcomes},
            "noninvariant": [asdict(found) for found in self.breaks],
            "factor_means": None if self.means is None else self.means.to_dict("index"),
            "means_comparable": self.means_comparable,
            "factors_rise_with": self.leading_items,
        }


@stage
def check_invariance(
    prepared: Prepared, settings: CfaSettings, reverse: tuple[str, ...] = ()
) -> Invariance:
    """Hold loadings, then intercepts, then residuals equal, freeing the items that resist."""
    settings = for_design(settings, prepared)
    text = restructured(settings.model, settings.structure)
    model = parse_model(text)
    answers = grouped_answers(prepared, model.items, str(settings.group), settings.keep_gaps)
    answers = with_shared_answers(answers) if settings.estimator == "wlsmv" else answers
    stated = stated_items(prepared.table, reverse, model.items)
    with portion(0, 0):
        constraints = Constraints(model, settings.identification, moments_of(answers, settings))
        configural = constraints.configural()
    faults: tuple[Note, ...] = ()
    for at, name in enumerate(answers.groups):
        faults += improper(configural, at, f" in the group {name}")
    configural = oriented(configural, stated)
    ladder = _Ladder(constraints, Inference(configural))
    for at, level in enumerate(constraints.levels):
        with portion(at / len(constraints.levels), (at + 1) / len(constraints.levels)):
            ladder.climb(level)
    signs = wanted_signs(configural, stated)
    means, margins = ladder.factor_means(signs)
    loadings = configural.groups[0].implied.standardized()[0] * signs
    return Invariance(
        settings=settings,
        model=text,
        identification=constraints.identification,
        answers=answers,
        steps=tuple(ladder.steps.values()),
        layouts={name: fitted.estimate.layout for name, fitted in ladder.models.items()},
        breaks=tuple(ladder.breaks),
        outcomes=ladder.outcomes,
        proper=not faults,
        means=means,
        margins=margins,
        leading_items={
            factor: model.items[int(np.argmax(column))]
            for factor, column in zip(model.factors, loadings.T, strict=True)
            if column.max() > 0
        },
        notes=answers.notes
        + faults
        + ladder.notes
        + direction_notes(configural, stated, of_means=True)
        + _stated_notes(constraints.layout),
    )


class _Ladder:
    """The full models, level by level, and beside them the partial ones once an item is freed."""

    def __init__(self, constraints: Constraints, configural: Inference) -> None:
        self.constraints, self.models = constraints, {"configural": configural}
        fit = fit_indices(configural)
        first = InvarianceStep("configural", fit, "fails" if fit.falls_short else "baseline")
        self.steps = {"configural": first}
        self.outcomes = dict.fromkeys(constraints.levels, "not reached")
        self.breaks: list[Break] = []
        self.notes: tuple[Note, ...] = ()
        self._freed: list[int] = []
        self._full = self._accepted = "configural"

    def climb(self, level: str) -> None:
        freed, looser, accepted = self._freed, self.models[self._full], self.models[self._accepted]
        try:
            full = tried = Inference(self.constraints.fit(level, (), looser.estimate))
            if freed and "fails" not in self.outcomes.values():
                tried = Inference(self.constraints.fit(level, freed, accepted.estimate))
        except NotConverged:  # as for binary items of equal difficulty
            text = f"The {level} model did not converge. The next level, if any, tests it as well."
            self.notes += (warning("level-not-fitted", text),)
            full = tried = looser
        if full.estimate.df == looser.estimate.df:  # as for the thresholds of three answers
            self.outcomes[level] = "untestable"
            return
        if "fails" in self.outcomes.values():
            self._full = self._add(level, full, self._full, "not reached")
            return
        partial, found, passed = release(self.constraints, level, tried, accepted, freed)
        self.breaks += found
        verdict: Verdict = "holds" if passed else "fails"
        in_full: Verdict = "not reached" if tried is not full else "fails" if freed else verdict
        self._full = self._add(level, full, self._full, in_full)
        self._accepted = (
            self._add(f"partial {level}", partial, self._accepted, verdict) if freed else level
        )
        self.outcomes[level] = "partial" if passed and freed else verdict

    def _add(self, name: str, fitted: Inference, against: str, verdict: Verdict) -> str:
        fit, looser = fit_indices(fitted), self.steps[against].fit
        difference = fitted.against(self.models[against])
        changes = fit.cfi - looser.cfi, fit.rmsea - looser.rmsea
        self.models[name] = fitted
        self.steps[name] = InvarianceStep(name, fit, verdict, against, difference, *changes)
        return name

    def factor_means(
        self, signs: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame] | tuple[None, None]:
        level = "strict" if self.outcomes["scalar"] == "untestable" else "scalar"
        if self.outcomes[level] not in ("holds", "partial"):
            return None, None
        fitted = self.models.get(f"partial {level}", self.models[level])
        layout, groups = fitted.estimate.layout, fitted.estimate.groups
        covariances, variances = np.pad(fitted.sampling_covariances, (0, 1)), []
        for group, slots in zip(groups, layout.slots[:, layout.of_kind(Kind.MEAN)], strict=True):
            paths = group.implied.paths
            variances.append(np.diag(paths @ covariances[np.ix_(slots, slots)] @ paths.T))
        deviations = np.sqrt(np.diag(groups[0].implied.factor_covariances))
        means = np.array([group.implied.factor_means for group in groups]) * signs + 0.0
        index = pd.Index(list(self.constraints.samples), name="Group")
        means, margins = (
            pd.DataFrame(values / deviations, index, layout.factors).loc[:, layout.members.any(0)]
            for values in (means, 1.96 * np.sqrt(variances))
        )
        return means, margins


def _stated_notes(layout: Layout) -> tuple[Note, ...]:
    binding = layout.stated & (
        (layout.slots[0] >= 0) | ~layout.of_kind(Kind.LOADING) & (layout.fixed != 0)
    )
    text = (
        "As in lavaan, a label or a fixed variance holds in every group, so even the configural "
        "model has those parameters equal across the groups."
    )
    return (info("equal-by-label", text),) * bool(binding.any())
