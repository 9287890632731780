"""How an outcome shows itself at a prompt and in a notebook."""

from html import escape
from typing import Any, ClassVar

from dimred_core.errors import DimredError
from dimred_core.notes import listing

_MOST_FIGURES_SHOWN = 3


class ShowsItself:
    title: ClassVar[str]

    def __repr__(self: Any) -> str:
        try:
            return "\n".join([self.title, *(f"- {finding}" for finding in self.findings)])
        except DimredError as refusal:
            return f"{self.title}\n- {refusal}"

    def _repr_html_(self: Any) -> str:
        lines = [
            f"<p><strong>{escape(finding.text)}</strong> {escape(finding.detail)}</p>"
            for finding in self.findings
        ]
        lines += [f"<p>{escape(note.text)}</p>" for note in self.notes if note.level == "warning"]
        if titles := listing(self.tables, most=20):
            lines.append(f"<p><small>In <code>.tables</code>: {escape(titles)}.</small></p>")
        # Notebooks would otherwise read two dollar signs in a column's name as TeX.
        opening = f'<div class="tex2jax_ignore mathjax_ignore"><h3>{escape(self.title)}</h3>'
        return f"{opening}{''.join(lines)}</div>"

    def _ipython_display_(self: Any) -> None:
        from IPython.display import display

        try:
            display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
        except DimredError:
            display({"text/plain": repr(self)}, raw=True)
            return
        display(*list(self.figures.values())[:_MOST_FIGURES_SHOWN])
