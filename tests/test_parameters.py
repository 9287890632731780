from dataclasses import FrozenInstanceError, dataclass

import numpy as np
import pytest

from dimred_core.errors import DimredError
from dimred_core.parameters import Settings, refuse_unknown, setting


@dataclass(frozen=True)
class Example(Settings):
    count: int | None = setting(None, label="Count", help="", low=1, high=9)
    width: float = setting(0.5, label="Width", help="", low=0)
    kind: str = setting("a", label="Kind", help="", choices={"a": "A", "b": "B"})
    names: tuple[str, ...] = setting((), label="Names", help="")
    exact: bool = setting(False, label="Exact", help="")


def test_values_typed_on_a_command_line_equal_those_from_python():
    typed = Example(count="3", width="1", kind=" B", names="x", exact="yes")
    assert typed == Example(count=np.int64(3), width=1.0, kind="b", names=["x"], exact=True)
    assert (type(typed.count), type(typed.width)) == (int, float)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("count", 0),
        ("count", 10),
        ("count", 2.5),
        ("count", True),
        ("count", "many"),
        ("width", float("nan")),
        ("width", None),
        ("kind", "c"),
        ("exact", "perhaps"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(DimredError, match=f"^{name} must be"):
        Example(**{name: value})


def test_settings_are_frozen_and_know_what_changed():
    settings = Example.pick({"kind": "b", "other": 1})
    assert settings.changed() == {"kind": "b"}
    with pytest.raises(FrozenInstanceError):
        settings.kind = "a"


def test_an_unknown_option_is_named():
    with pytest.raises(DimredError, match="no setting called widht"):
        refuse_unknown(["widht"], Example.parameters())
