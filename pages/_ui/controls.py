"""Controls made from settings classes, and kept in step with the project."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from dimred_core.analyses.base import Analysis
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.kind.analysis import TableKind
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.data.dependence import RowSettings
from dimred_core.data.labelling import DESCRIBING
from dimred_core.data.names import NONE
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.choices import weight_column
from dimred_core.data.table import Role
from dimred_core.data.text.columns import readable_column
from dimred_core.figures.coloring import default_color
from dimred_core.methods.registry import find_method
from dimred_core.parameters import Settings
from dimred_core.project.recipe import Additions, Recipe
from dimred_core.stored import tag_of
from pages._ui import state
from pages._ui.text import markdown_safe

S = TypeVar("S", bound=Settings)
E = TypeVar("E", bound=Enum)

_AUTOMATIC = "Auto"


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    save: Callable[[Any], Any],
    **more: Any,
) -> None:
    """Draw a widget that shows `value`, and calls `save` with what the user makes of it."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: save(st.session_state[key]), **more)


def form(
    cls: type[S],
    only: Sequence[str] | None = None,
    *,
    most: Mapping[str, float] | None = None,
    options: Mapping[str, Sequence[str]] | None = None,
) -> S:
    """Draw a settings class's controls (or `only` some), and return its current values.

    `most` shortens sliders to what the table allows. `options` lists what a text or tuple field
    can take, such as column names. With `only` left out, advanced fields are folded away.
    """
    current = state.study().settings(cls)
    parameters = cls.parameters()

    def draw(name: str) -> None:
        limit, listed = (most or {}).get(name), (options or {}).get(name)
        control(tag_of(cls), current, name, partial(state.choose, cls), limit, listed)

    advanced = [name for name, parameter in parameters.items() if parameter.advanced]
    for name in only if only is not None else [n for n in parameters if n not in advanced]:
        draw(name)
    if only is None and advanced:
        with st.expander("More settings"):
            for name in advanced:
                draw(name)
    return current


def choice(
    cls: type[Settings],
    name: str,
    in_force: Any,
    titles: Mapping[str, str],
    widget: Callable[..., Any] | None = None,
    **more: Any,
) -> None:
    """A setting whose values, and the one that is in force, depend on the table."""
    parameter = cls.parameters()[name]
    bound(
        widget or st.selectbox,
        parameter.label,
        f"{tag_of(cls)}-{name}",
        in_force,
        lambda chosen: state.choose(cls, **{name: chosen}),
        options=list(titles),
        format_func=titles.get,
        **{"help": parameter.help} | more,
    )


def scaling() -> None:
    """The one preparation control that belongs beside every picture."""
    table = state.table()
    if table.matrix is None and table.sparse is None and not state.study().prepared().text:
        form(Preparation, ["scaling"])


def row_structure(kind: TableKind) -> None:
    """The unit, the order in time and the weight: as chosen, or else as recognised."""
    table, dependence = kind.study.own_table, kind.dependence
    roles = kind.prepared.roles
    usable = sorted(
        (name for name in roles if roles[name] is not Role.TARGET),
        key=lambda name: roles[name] is Role.INPUT,
    )
    orderly = [name for name in usable if table.by_name[name].kind != "text"]
    for name, in_force, columns in (
        ("group_column", dependence.unit, usable),
        ("time_column", dependence.time, orderly),
    ):
        titles = {NONE: "None"} | {
            column: column for column in [*columns, *filter(None, [in_force])]
        }
        choice(RowSettings, name, in_force or NONE, titles)
    weight = weight_column(table, kind.prepared.preparation)
    numbers = (name for name in usable if table.by_name[name].kind == "number")
    titles = {NONE: "None"} | {name: name for name in (*numbers, *filter(None, [weight]))}
    choice(Preparation, "weight", weight or NONE, titles)
    if weights := kind.prepared.weights:
        kinds = Preparation.parameters()["weight_kind"].choices or {}
        choice(Preparation, "weight_kind", "frequency" if weights.is_frequency else "survey", kinds)


def map_with(method: str, values: Mapping[str, Any]) -> None:
    """Make a method, under these settings, the Map page's."""
    cls = find_method(method).settings
    state.edit_recipe(lambda now: now.choose(cls, **values).choose(MapChoices, map_method=method))


def in_the_report(analysis: Analysis, shown: Mapping[type[Settings], Any] | None = None) -> None:
    """A switch for an analysis that a review has only on request. `shown` is what it then keeps."""

    def switched(recipe: Recipe, is_on: bool) -> Recipe:
        others = [name for name in analysis.study.added if name != analysis.name]
        for cls, values in (shown or {}).items() if is_on else ():
            recipe = recipe.choose(cls, **values)
        return recipe.choose(Additions, also=others + [analysis.name] * is_on)

    is_kept = all(state.recipe() == state.recipe().choose(c, **x) for c, x in (shown or {}).items())
    bound(
        st.toggle,
        "Include in the report",
        f"include-{analysis.name}",
        analysis.is_included and is_kept,
        lambda is_on: state.edit_recipe(lambda recipe: switched(recipe, is_on)),
        disabled=analysis.is_asked and is_kept,
    )


def pick(
    section: str,
    name: str,
    label: str,
    choices: Sequence[Any],
    *,
    default: Any = None,
    widget: Callable[..., Any] | None = None,
    **more: Any,
) -> Any:
    """A choice of view, such as a colour column."""
    value = state.seen(f"{section}.{name}", default)
    if value not in choices:
        value = default if default in choices else choices[0]
    save = partial(state.look, f"{section}.{name}")
    bound(widget or st.selectbox, label, f"{section}-{name}", value, save, options=choices, **more)
    return value


def switch(key: str, label: str, default: bool, **more: Any) -> bool:
    """A choice of view that is on or off."""
    is_on = bool(state.seen(key, default))
    bound(st.toggle, label, key.replace(".", "-"), is_on, partial(state.look, key), **more)
    return is_on


def color_by(
    section: str, prepared: Prepared, extras: Sequence[E] = (), default: str = ""
) -> str | E:
    """Choose a column, one of the page's `extras` or "" for none.

    Without a `default` it is the first of the `extras`, or a label. It is never the target.
    """
    targets, text = prepared.named(Role.TARGET), readable_column(prepared)
    meanings: dict[str, str | E] = {**{one.value: one for one in extras}, "": ""}
    for column in dict.fromkeys(
        x for x in [*prepared.named(*DESCRIBING), *prepared.roles] if x != text
    ):
        title = column
        while title in meanings:
            title += " (column)"
        meanings[title] = column
    chosen = pick(
        section,
        "color",
        "Colour by",
        list(meanings),
        default=default or (extras[0].value if extras else default_color(prepared)),
        format_func=lambda x: f"{x} (target)" if meanings[x] in targets else x or "Nothing",
        help="Only colours the rows. Nothing is refitted.",
    )
    return meanings[chosen]


def name_boxes(analysis: MethodAnalysis, defaults: Sequence[str]) -> None:
    """A text box for as many of the first axes as there are `defaults`."""
    kind, names = analysis.name_kind, analysis.names
    with st.grid(min_column_width=170):
        for position, default in enumerate(defaults):
            bound(
                st.text_input,
                f"Name for {markdown_safe(default)}",
                f"name-{kind}-{position}",
                names[position],
                partial(state.rename, analysis, position),
                placeholder=default,
                max_chars=60,
            )


def upload_box(label: str, key: str, take: Callable[[str, bytes], None]) -> None:
    """Calls `take` with a file's name and content."""
    # A new key empties the box, so that the server does not hold the file twice.
    turn = st.session_state.get("uploads", 0)
    widget = f"{key}-{turn}"

    def uploaded() -> None:
        if upload := st.session_state[widget]:
            st.session_state["uploads"] = turn + 1
            take(upload.name, upload.getvalue())

    st.file_uploader(label, key=widget, on_change=uploaded)


def control(
    section: str,
    current: Settings,
    name: str,
    choose: Callable[..., None],
    most: float | None = None,
    options: Sequence[str] | None = None,
) -> None:
    """The widget that suits one field. A change calls `choose(name=value)`."""
    parameter, value, key = current.parameters()[name], getattr(current, name), f"{section}-{name}"

    def save(chosen: Any) -> None:
        choose(**{name: parameter.check(chosen)})

    def draw(widget: Callable[..., Any], shown: Any, keep: Any = save, **more: Any) -> None:
        bound(widget, parameter.label, key, shown, keep, help=parameter.help, **more)

    def save_or_automatic(chosen: Any) -> None:
        save(None if chosen in (_AUTOMATIC, "") else chosen)

    if parameter.kind is bool:
        draw(st.toggle, bool(value))
    elif parameter.kind is tuple:
        known = [item for item in value if options is None or item in options]
        draw(st.multiselect, known, options=options or known, accept_new_options=options is None)
    elif parameter.choices or options is not None:
        labels = dict(parameter.choices or {})
        listed = list(labels if options is None else options)
        if parameter.optional:
            listed, labels[""] = ["", *listed], "Automatic" if parameter.choices else "None"
        shown = value if value in listed else listed[0]
        words = {item: labels.get(item, item) for item in listed}
        draw(st.selectbox, shown, save_or_automatic, options=listed, format_func=words.get)
    elif parameter.kind is str:
        draw(st.text_input, value or "", save_or_automatic if parameter.optional else save)
    elif parameter.slider is None:
        low, high = (x if x is None else parameter.kind(x) for x in (parameter.low, parameter.high))
        blank = {"placeholder": "Automatic"} if parameter.optional else {}
        step = parameter.kind(1)
        shown = value if value is None or most is None else min(value, parameter.kind(most))
        draw(st.number_input, shown, min_value=low, max_value=high, step=step, **blank)
    else:
        first, last, step = map(parameter.kind, parameter.slider)
        last = max(last, value or first)
        last = parameter.kind(min(last, last if most is None else most))
        value = value if value is None else min(value, last)  # the one that is used
        first = min(first, last if value is None else value)
        # A slider needs two ends, even where the table allows one value.
        first = max(min(first, last - step), parameter.kind(parameter.low or 0))
        is_fixed = last <= first
        last = first + step if is_fixed else last
        if parameter.optional:
            last -= step * is_fixed
            count = round((last - first) / step) + 1
            stops = {round(first + step * i, 9) for i in range(count)} | {min(value or first, last)}
            shown = _AUTOMATIC if value is None else min(value, last)
            draw(st.select_slider, shown, save_or_automatic, options=[_AUTOMATIC, *sorted(stops)])
        else:
            limits = {"min_value": first, "max_value": last, "step": step}
            draw(st.slider, value, **limits, format="%g", disabled=is_fixed)
