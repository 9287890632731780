"""Flags and keywords to a recipe, and back.

Each setting has one name of its own. A method's is qualified, as in `efa_rotation`. The plain name,
`rotation`, is short for that setting of every method that has it.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from dimred_core.analyses.base import Analysis
from dimred_core.analyses.confirmation.settings import reading_fiml
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.analyses.prediction.settings import PredictionChoices
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.base import Method
from dimred_core.methods.registry import all_methods, find_method
from dimred_core.parameters import Settings, refuse_unknown
from dimred_core.project.recipe import Additions, Recipe

Sections = Collection[type[Settings]]

RUN_DEFAULTS = {"seeds": 1, "all_rows": True}
"""Where `dimred run` differs from a study. It also keeps two components unless told otherwise."""


def sections_of(analyses: Iterable[type[Analysis]]) -> list[type[Settings]]:
    """Every class of settings that is not a method's."""
    return [Reading, Preparation, *(cls for one in analyses for cls in one.declares), Additions]


def qualified(method: str, name: str) -> str:
    return f"{method.replace('-', '_')}_{name}"


def with_options(
    recipe: Recipe, options: Mapping[str, Any], sections: Sections, in_use: Collection[str]
) -> Recipe:
    """`in_use` are the methods that will be fitted, of which one must take a plain name's value."""
    options = reading_fiml(options)
    own = {name: (cls, name) for cls in sections for name in cls.parameters()}
    plain = {name for method in all_methods() for name in method.settings.parameters()}
    exact = own | {
        qualified(method.name, name): (method.settings, name)
        for method in all_methods()
        for name in method.settings.parameters()
    }
    refuse_unknown(options.keys() - exact.keys(), ["method", *own, *plain])
    if options.get("method") is not None:
        recipe = _with_method(recipe, options["method"])
    for name in sorted(options.keys() & plain):
        recipe = _with_shared(recipe, name, options[name], in_use)
    for name in sorted(options.keys() & exact.keys()):  # The exact name has the last word.
        cls, field = exact[name]
        recipe = recipe.choose(cls, **{field: options[name]})
    return recipe


def one_method_recipe(method: str, options: Mapping[str, Any], sections: Sections) -> Recipe:
    """As `dimred run` reads its flags: plain names are this method's alone, and others' ignored."""
    declared = find_method(method)
    plain = {name for other in all_methods() for name in other.settings.parameters()}
    given = {"k": declared.settings().as_dict()["k"], **options}
    own = {
        qualified(declared.name, x): given[x] for x in declared.settings.parameters() if x in given
    }
    rest = {name: value for name, value in options.items() if name not in plain}
    return with_options(Recipe(), {**RUN_DEFAULTS, **own, **rest, "method": method}, sections, ())


def options_of(recipe: Recipe, sections: Sections, methods: Iterable[str]) -> dict[str, Any]:
    """What gives the recipe again, as far as these sections and methods go."""
    options = {name: value for cls in sections for name, value in recipe.chosen(cls).items()}
    for method in dict.fromkeys(methods):
        chosen = recipe.chosen(find_method(method).settings)
        options |= {qualified(method, name): value for name, value in chosen.items()}
    return options


def _with_method(recipe: Recipe, method: str) -> Recipe:
    name = find_method(method).name
    return recipe.choose(MapChoices, map_method=name).choose(PredictionChoices, predict_with=name)


def _with_shared(recipe: Recipe, name: str, value: Any, in_use: Collection[str]) -> Recipe:
    """Methods differ in what they take: only factors can be rotated by geomin, say."""
    having = [method for method in all_methods() if _shares(method, name)]
    deciding = [method for method in having if method.name in in_use] or having
    refusals = []
    for method in deciding:
        try:
            recipe = recipe.choose(method.settings, **{name: value})
        except DimredError as refusal:
            refusals.append(refusal)
    if len(refusals) == len(deciding):
        raise max(refusals, key=lambda refusal: len(str(refusal)))  # It lists the most values.
    for method in having:
        with suppress(DimredError):
            recipe = recipe.choose(method.settings, **{name: value})
    return recipe


def _shares(method: Method, name: str) -> bool:
    """The plain k counts components and factors, so a map stays flat."""
    is_counted = method.axis.lower().endswith(("component", "factor", "axis"))
    return name in method.settings.parameters() and (name != "k" or is_counted)
