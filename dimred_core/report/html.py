"""The report as one HTML file, which opens offline and prints."""

from datetime import date
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from dimred_core.analyses.base import Drawing, Section
from dimred_core.analyses.cards import Cards
from dimred_core.figures.axes import shortened
from dimred_core.figures.style import THEME_SCRIPT
from dimred_core.report.discretion import Shown
from dimred_core.report.record import column_definitions

if TYPE_CHECKING:
    from dimred_core.report.document import Report


def report_html(report: "Report") -> str:
    figures: list[dict[str, Any]] = []

    def drawn(drawing: Drawing, section: Section) -> tuple[Shown, int]:
        """With the figure's place in the page's list of them."""
        shown = report.shown(drawing, section)
        figures.extend([shown.figure] if shown.figure else [])
        return shown, len(figures) - 1

    return _template("report.html").render(
        report=report,
        today=date.today(),
        drawn=drawn,
        figures=figures,
        columns=column_definitions(report.prepared),
        theme_script=THEME_SCRIPT,
        plotly_script=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )


def cards_html(cards: Cards) -> str:
    """The report's cards with their style, for a page of the app."""
    macros: Any = _template("cards.html").module
    return f"<style>{_template('cards.css').render()}</style>{macros.full(cards)}"


def _template(name: str) -> Template:
    loader = PackageLoader(__package__, "templates")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["shortened"] = shortened
    return environment.get_template(name)
