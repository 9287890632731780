"""The upgrade from format 2, whose recipes took for granted what is now recognised."""

from typing import Any

from dimred_core.project.codec import as_dict, as_map

_PREPARED_AS_THEN = {"scaling": "standard", "text": "none", "weight": "none", "factor_items": "all"}
_LATER_RULES = ["keys", "weights"]


def upgrade(project: Any) -> Any:
    """A manifest's project, as format 3 has it."""
    is_sample = bool(project["source"]) and project["source"]["content"] is None
    sheets = as_dict(project.get("other_sheets", as_map({})))
    return project | {
        "recipe": _as_then(project["recipe"], is_sample),
        "other_sheets": as_map({name: _as_then(x, is_sample) for name, x in sheets.items()}),
    }


def _as_then(recipe: Any, is_sample: bool) -> Any:
    choices = {tag: as_dict(values) for tag, values in as_dict(recipe["choices"]).items()}
    choices["preparation"] = _PREPARED_AS_THEN | choices.get("preparation", {})
    reading = choices.setdefault("reading", {})
    if not is_sample and "all" not in reading.get("rules_off", ()):  # A sample is in no file.
        reading["rules_off"] = [*reading.get("rules_off", ()), *_LATER_RULES]
    return recipe | {"choices": as_map({tag: as_map(x) for tag, x in choices.items()})}
