"""The twin, the seeds and the scores: small beside the map, and in its place on a click."""

import html
from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from dimred_core.analyses.maps import findings as words
from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.figures import Look, seed_panels, small_map, small_twin
from dimred_core.analyses.maps.seeds import SeedRuns
from pages._ui import clickable, selection, show, state

_TWIN_PIXELS, _SEED_PIXELS, _MOST_SEEDS_SHOWN = 150, 76, 4
_BRIEF_SCORES = ("Neighbours kept", "Large distances kept")


def enlarged(mapped: Map, has_twin: bool) -> str:
    """Which of them takes the map's place, or ""."""
    present = {
        "twin": has_twin,
        "seeds": mapped.seed_count > 1,
        "scores": not mapped.prepared.matrix,
    }
    name = state.scratch().get("enlarged", "")
    return name if present.get(name) else ""


def enlarge(name: str) -> None:
    """A second click puts it back."""
    state.scratch()["enlarged"] = "" if state.scratch().get("enlarged") == name else name


def in_full(name: str, mapped: Map, look: Look) -> None:
    st.button("Back to the map", on_click=enlarge, args=(name,), icon=":material/arrow_back:")
    if name == "twin":
        show.chart(mapped.chart(look.coloring, mapped.twin), "twin", key_beside=True)
    elif name == "scores":
        _all_scores(mapped)
    elif runs := mapped.seeds:
        on_lasso = selection.by_lasso(mapped.prepared, runs.aligned)
        chart = seed_panels(runs, mapped.prepared, look, across=3)
        show.chart(chart, "seeds", on_lasso=on_lasso, key_beside=True)


def twin(mapped: Map) -> None:
    _button("twin", "Noise twin", _pictures([small_twin(mapped.twin, _TWIN_PIXELS)]))


def seeds(runs: SeedRuns, look: Look) -> None:
    _button("seeds", "Other seeds", _other_seeds(runs.aligned, look))


def arriving(look: Look) -> Callable[[Sequence[np.ndarray]], None]:
    """Shows each seed's map as it finishes."""

    def draw(maps: Sequence[np.ndarray]) -> None:
        st.html(f'<div class="dimred-companion">{_other_seeds(maps, look)}</div>')

    return draw


def scores(mapped: Map) -> None:
    if fidelity := mapped.drawn_fidelity:
        brief = (one for one in words.scores(fidelity) if one.name in _BRIEF_SCORES)
        lines = "".join(f"<span><b>{one.value}</b> {one.name.lower()}</span>" for one in brief)
        _button("scores", "Scores", f'<span class="figures">{lines}</span>')


def _other_seeds(maps: Sequence[np.ndarray], look: Look) -> str:
    others = maps[1 : 1 + _MOST_SEEDS_SHOWN]
    pixels = _SEED_PIXELS if len(others) > 1 else _TWIN_PIXELS
    return _pictures([small_map(points, look, pixels) for points in others])


def _pictures(sources: Sequence[str]) -> str:
    images = "".join(f'<img alt="" src="{source}">' for source in sources)
    return f'<span class="pictures">{images}</span>'


def _button(name: str, title: str, content: str) -> None:
    is_open = str(state.scratch().get("enlarged") == name).lower()
    markup = (
        f'<button class="dimred-companion" data-action="{name}" aria-pressed="{is_open}" '
        f'title="Enlarge"><span class="name">{title}</span>{content}</button>'
    )
    clickable.draw(markup, f"small-{name}", enlarge)


def _all_scores(mapped: Map) -> None:
    if mapped.drawn_fidelity is None or mapped.fidelity is None:
        return
    lines = "".join(
        f'<div><dt>{score.name}</dt><dd class="value">{score.value}</dd>'
        f'<dd class="meaning">{html.escape(score.meaning)} Chance: {score.chance}.</dd></div>'
        for score in words.scores(mapped.drawn_fidelity, mapped.seeds)
    )
    st.html(
        f'<section class="dimred-scores"><h2>How faithful is it?</h2><dl>{lines}</dl></section>'
    )
    if (dimensions := mapped.result.points.shape[1]) > 2:
        show.caption(words.all_axes_sentence(mapped.fidelity, dimensions))
    show.finding(words.fidelity_finding(mapped.drawn_fidelity), lead=False)
