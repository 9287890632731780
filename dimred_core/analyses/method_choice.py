"""A setting whose value is a method's name."""

from typing import Any

from dimred_core.methods.registry import NAMES
from dimred_core.parameters import setting


def method_setting(label: str, help: str) -> Any:
    return setting(None, label=label, help=help, choices={name: name for name in NAMES})
