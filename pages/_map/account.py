"""Who the selected rows are, as markup."""

import html
import re
from collections.abc import Sequence

import pandas as pd

from dimred_core.analyses.maps.who import RowCard, Who
from dimred_core.figures.coloring import Coloring
from dimred_core.notes import percent
from pages._ui import key


def account(
    who: Who, title: str, pointed: Sequence[RowCard], query: str, on_the_map: Coloring | None
) -> str:
    """`pointed` is the row that was clicked, if any, and `query` the words to mark."""
    parts = [f"<h3>{html.escape(title)}</h3>" if title else ""]
    if group := who.group:
        parts.append(f"<p><b>{group.sign} {group.remark.capitalize()}.</b> {who.verdict}</p>")
    parts += [_card(card, "You clicked row") for card in pointed if card.text or card.cells]
    said, bars = f"<p>{html.escape(who.description)}</p>" * bool(who.description), _bars(who.traits)
    cards = "".join(_card(card, "Row", query) for card in who.cards)
    if 0 < len(who.cards) < who.count:
        cards += f"<p><small>The download has all {who.count:,}.</small></p>"
    shares = _shares(who, has_swatches=who.shares_of is on_the_map)
    parts += [shares, cards, said, bars] if who.cards_lead else [said, shares, bars, cards]
    return f'<div class="dimred-who" tabindex="0">{"".join(parts)}</div>'


def _shares(who: Who, has_swatches: bool) -> str:
    if not (who.shares_of and who.shares):
        return ""
    lines = "".join(
        f"<li>{key.swatch(one.entry) * has_swatches}<span>{one.entry['name']}</span>"
        f"<b>{percent(one.here)} <small>({percent(one.overall)})</small></b></li>"
        for one in who.shares
    )
    return f"<small>{html.escape(who.shares_of.name)}: here (in all rows)</small><ul>{lines}</ul>"


def _bars(traits: pd.Series) -> str:
    longest = max(traits.abs().max(), 2)
    lines = "".join(
        f"<li><span>{html.escape(str(name).replace('=', ': ', 1))}</span>"
        f'<u class="{"down" * (effect < 0)}" style="width:{abs(effect) / longest:.0%}"></u>'
        f"<b>{effect:+.1f}</b></li>"
        for name, effect in traits.items()
    )
    unit = "<li><small>Standard deviations from the other rows</small></li>"
    return f'<ul class="bars">{lines}{unit}</ul>' if lines else ""


def _card(card: RowCard, lead: str, query: str = "") -> str:
    cells = " · ".join([f"{lead} {card.row}", *(f"{name}: {cell}" for name, cell in card.cells)])
    text = f"<p>{_marked(card.text, query)}</p>" if card.text else ""
    return f"<article>{text}<small>{_marked(cells, query)}</small></article>"


def _marked(text: str, query: str) -> str:
    pieces = re.split(f"({re.escape(query)})", text, flags=re.IGNORECASE) if query else [text]
    return "".join(
        f"<mark>{piece}</mark>" if at % 2 else piece
        for at, piece in enumerate(map(html.escape, pieces))
    )
