"""What to compare: a list of fits, each differing from the user's in one respect."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np

from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.decisions import INCOMPLETE_ROWS
from dimred_core.errors import DimredError
from dimred_core.methods.registry import find_method
from dimred_core.parameters import Parameter, Settings

MOST_PANELS = 12
_USUAL_SWEEPS = {"perplexity": (5, 15, 30, 50), "n_neighbors": (5, 15, 50), "min_dist": (0, 0.5)}


@dataclass(frozen=True)
class Trial:
    title: str
    method: str
    settings: Settings
    preparation: Preparation
    swept: tuple[str, ...] = ()  # the settings that its title gives

    def as_used(self, settings: Settings) -> "Trial":
        """Titled by the values that a fit used, which a small table may have lowered."""
        return replace(self, title=setting_title(settings, self.swept)) if self.swept else self


def method_trials(settings: Mapping[str, Settings], preparation: Preparation) -> tuple[Trial, ...]:
    """Each method under its own settings."""
    return tuple(
        Trial(find_method(method).title, method, flat(own), preparation)
        for method, own in settings.items()
    )


def flat(settings: Settings) -> Settings:
    """In two dimensions, so that the scores are those of the picture."""
    return settings.pick(settings.as_dict() | {"k": 2})


def sweepable(method: str) -> list[Parameter]:
    """A method's first two sliders, other than its number of dimensions."""
    parameters = find_method(method).settings.parameters().values()
    return [p for p in parameters if p.slider and p.name != "k" and not p.advanced][:2]


def usual_values(parameter: Parameter) -> str:
    """As a user would type them."""
    assert parameter.slider is not None
    first, last, step = parameter.slider
    spread = first + step * np.round(np.linspace(0, (last - first) / step, 3))
    return ", ".join(f"{value:g}" for value in _USUAL_SWEEPS.get(parameter.name, spread))


def parse_values(parameter: Parameter, text: str) -> tuple[float, ...]:
    """Numbers parted by commas, semicolons or spaces. With semicolons, a comma is a decimal one."""
    words = re.findall(r"[^\s,;]+", text.replace(",", ".") if ";" in text else text)
    if not words:
        raise DimredError(f"Give values for {parameter.label}, such as {usual_values(parameter)}.")
    return tuple(sorted({parameter.check(word) for word in words}))


def sweep_trials(
    method: str, settings: Settings, values: Mapping[str, Sequence[float]], preparation: Preparation
) -> tuple[Trial, ...]:
    """Every combination of the values, with the first parameter changing fastest."""
    if (count := prod(map(len, values.values()))) > MOST_PANELS:
        raise DimredError(f"These values make {count:,} maps. Keep it to {MOST_PANELS} or fewer.")
    trials = []
    for combination in product(*reversed(list(values.values()))):
        chosen = dict(zip(values, reversed(combination), strict=True))
        own = settings.pick(flat(settings).as_dict() | chosen)
        trials.append(Trial(setting_title(own, list(values)), method, own, preparation, (*values,)))
    return tuple(trials)


def setting_title(settings: Settings, names: Sequence[str]) -> str:
    labels = settings.parameters()
    return ", ".join(f"{labels[name].label.lower()} {getattr(settings, name):g}" for name in names)


def preparation_trials(prepared: Prepared, method: str, settings: Settings) -> tuple[Trial, ...]:
    """The user's preparation, then each other scaling and, if cells are missing, treatment."""
    current, changes = prepared.preparation, ["scaling"]
    is_dense = isinstance(prepared.values, np.ndarray)
    if is_dense and (prepared.set_aside.get(INCOMPLETE_ROWS) or prepared.gaps.any()):
        changes.append("missing")
    trials = [Trial("As now", method, flat(settings), current)]
    for name in changes:
        for value, label in (Preparation.parameters()[name].choices or {}).items():
            unsuited = value == "pairwise" and not find_method(method).keeps_gaps
            if value not in (getattr(current, name), "auto", "counts") and not unsuited:
                title = f"Scaling: {label.lower()}" if name == "scaling" else label
                changed = Preparation.pick(current.as_dict() | {name: value})
                trials.append(replace(trials[0], title=title, preparation=changed))
    return tuple(trials)
