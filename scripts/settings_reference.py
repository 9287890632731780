"""Write docs/settings.md from the settings classes: python -m scripts.settings_reference"""

from pathlib import Path

from dimred_core.analyses.registry import Analyses
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.methods.registry import all_methods
from dimred_core.parameters import Parameter, flag
from dimred_core.project.recipe import Additions

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

_OPENING = """# Settings

Each is a flag of `dimred run` and `dimred review`, a keyword of `dr.Study` with underscores, and a
control in the app. Those for reading, preparing and the methods are keywords of `dr.fit` too.

A method's setting goes to every method that has it. To reach one alone, put its name first:
`--efa-rotation promax`, or `tsne_k=3`. `dimred run` has defaults of its own: one seed, all rows and
two components. `python -m scripts.settings_reference` writes this page from the code.
"""


def _values(parameter: Parameter) -> str:
    if parameter.choices:
        return ", ".join(f"`{choice}`" for choice in parameter.choices)
    if parameter.low is None:
        return {tuple: "list", bool: "switch", str: "text"}.get(parameter.kind, "number")
    return f"{parameter.low:,} " + (
        "or more" if parameter.high is None else f"to {parameter.high:,}"
    )


def _line(parameter: Parameter) -> str:
    default = "" if parameter.default in (None, ()) else f"`{parameter.default}`"
    return f"| `{flag(parameter.name)}` | {_values(parameter)} | {default} | {parameter.help} |\n"


def render() -> str:
    classes = {"Reading": [Reading], "Preparing": [Preparation]}
    classes |= {
        f"{analysis.title} (`{name}`)": analysis.declares
        for name, analysis in Analyses.declared().items()
        if analysis.declares
    }
    classes |= {"More analyses": [Additions]}
    classes |= {f"{method.title} (`{method.name}`)": [method.settings] for method in all_methods()}
    return _OPENING + "".join(
        f"\n## {title}\n\n| Flag | Values | Default | Meaning |\n|---|---|---|---|\n"
        + "".join(_line(parameter) for cls in own for parameter in cls.parameters().values())
        for title, own in classes.items()
    )


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
