"""The upgrade from format 3, whose files were read by fewer rules."""

from collections.abc import Callable
from typing import Any

from dimred_core.project.codec import as_dict, as_map

# Spelled out, since "all" now also turns off the serial dates that were then always read.
_ALL_RULES_THEN = ["bounds", "header-lines", "journal", "keys", "label-order", "largest-sheet",
                   "named-numbers", "spellings", "times", "totals", "weights"]  # fmt: skip
_LATER_RULES = ["checked-totals", "date-names", "design", "json-names", "magnitudes",
                "mostly-missing", "unit-runs", "wordy-rows"]  # fmt: skip
_IDLE_ON_SPARSE_DATA = ("missing_codes", "protected", "roles")  # and now refused

Choices = dict[str, dict[str, Any]]


def upgrade(project: Any) -> Any:
    """A manifest's project, as format 4 has it."""
    project = _without_reasons(project)
    if _is_sparse(project):
        project["recipe"] = _changed(project["recipe"], _drop_idle_choices)
    if project["source"] and project["source"]["content"] is None:  # A sample is in no file.
        return project
    sheets = as_dict(project.get("other_sheets", as_map({})))
    return project | {
        "recipe": _changed(project["recipe"], _read_as_then),
        "other_sheets": as_map({name: _changed(x, _read_as_then) for name, x in sheets.items()}),
    }


def _changed(recipe: Any, change: Callable[[Choices], None]) -> Any:
    choices = {tag: as_dict(values) for tag, values in as_dict(recipe["choices"]).items()}
    change(choices)
    return recipe | {"choices": as_map({tag: as_map(x) for tag, x in choices.items()})}


def _read_as_then(choices: Choices) -> None:
    reading = choices.setdefault("reading", {})
    off = reading.get("rules_off", ())
    reading["rules_off"] = [*(_ALL_RULES_THEN if "all" in off else off), *_LATER_RULES]


def _is_sparse(project: Any) -> bool:
    """A sparse matrix has no columns with roles, as a table of texts does."""
    has_roles = bool(as_dict(project.get("roles", as_map({}))))
    preparers = (one["result"]["preparer"] for one in project["fitted"])
    return not has_roles and any(preparer.get("is_sparse") for preparer in preparers)


def _drop_idle_choices(choices: Choices) -> None:
    for name in _IDLE_ON_SPARSE_DATA:
        choices.get("preparation", {}).pop(name, None)


def _without_reasons(node: Any) -> Any:
    """A column's reason was prose, which no fitted model uses."""
    if isinstance(node, list):
        return [_without_reasons(item) for item in node]
    if not isinstance(node, dict):
        return node
    dropped = "reason" if node.get("$class") == "column" else None
    return {key: _without_reasons(item) for key, item in node.items() if key != dropped}
