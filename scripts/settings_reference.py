"""Write docs/settings.md from the settings classes: python -m scripts.settings_reference"""

from pathlib import Path

from dimred_core.analyses.prediction import PredictionSettings
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.methods.registry import all_methods
from dimred_core.parameters import Parameter, flag

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

_OPENING = """# Settings

Each is a flag of `dimred run` and a control in the app. All but those for predicting are keywords
of `dr.fit` too, with underscores. `python -m scripts.settings_reference` writes this page from the
code.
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
    classes = {"Reading": Reading, "Preparing": Preparation, "Predicting": PredictionSettings}
    classes |= {f"{method.title} (`{method.name}`)": method.settings for method in all_methods()}
    return _OPENING + "".join(
        f"\n## {title}\n\n| Flag | Values | Default | Meaning |\n|---|---|---|---|\n"
        + "".join(map(_line, cls.parameters().values()))
        for title, cls in classes.items()
    )


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
