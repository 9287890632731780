"""Settings that describe themselves. Sliders, flags, checks and the reference derive from here."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Self, cast, get_args, get_origin, get_type_hints

from dimred_core.errors import DimredError
from dimred_core.notes import listing

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Parameter:
    """One field of a `Settings` class."""

    name: str
    kind: type  # int, float, bool, str, or tuple (of names)
    optional: bool  # None then means "decide from the data"
    default: Any
    label: str
    help: str
    low: float | None = None
    high: float | None = None
    slider: tuple[float, float, float] | None = None  # first, last, step: the useful range
    choices: Mapping[str, str] | None = None  # value: label
    advanced: bool = False
    by_row: bool = False  # it names rows by their numbers, so it suits no other file

    def check(self, value: Any) -> Any:
        """Return the value in this parameter's type, which may be given as text."""
        if value is None and self.optional:
            return None
        if self.kind is tuple:
            many = isinstance(value, Iterable) and not isinstance(value, str)
            return tuple(map(str, value)) if many else () if value is None else (str(value),)
        if self.kind is bool:
            if str(value).lower() not in _TRUTH:
                raise self._refusal(value, "true or false")
            return _TRUTH[str(value).lower()]
        if self.kind is str:
            return self._check_text(value)
        return self._check_number(value)

    def _check_text(self, value: Any) -> str:
        if self.choices is None:
            return str(value)
        for choice in self.choices:
            if choice.lower() == str(value).strip().lower():
                return choice
        raise self._refusal(value, f"one of {', '.join(self.choices)}")

    def _check_number(self, value: Any) -> float:
        wanted = "a whole number" if self.kind is int else "a number"
        if self.low is not None and self.high is not None:
            wanted += f" from {self.low:,} to {self.high:,}"
        elif self.low is not None:
            wanted += f" of at least {self.low:,}"
        if isinstance(value, bool) or not isinstance(value, Real | str):
            raise self._refusal(value, wanted)
        try:
            number = float(value)
        except ValueError:
            raise self._refusal(value, wanted) from None
        if (
            not math.isfinite(number)
            or (self.kind is int and not number.is_integer())
            or (self.low is not None and number < self.low)
            or (self.high is not None and number > self.high)
        ):
            raise self._refusal(value, wanted)
        return self.kind(number)

    def _refusal(self, value: Any, wanted: str) -> DimredError:
        return DimredError(f"{self.name} must be {wanted}, not {value!r}.")


def setting(default: Any, *, label: str, help: str, **limits: Any) -> Any:
    """Declare a field. `limits` are `Parameter`'s optional fields, such as low and choices."""
    return field(default=default, metadata={"label": label, "help": help, **limits})


def seed_setting() -> Any:
    return setting(
        0,
        label="Seed",
        help="The same seed always gives the same result.",
        low=0,
        high=2**31 - 1_000,
        advanced=True,
    )


@dataclass(frozen=True)
class Settings:
    """Base of every frozen settings class. An instance holds only valid values."""

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            object.__setattr__(self, name, parameter.check(getattr(self, name)))

    @classmethod
    def parameters(cls) -> Mapping[str, Parameter]:
        return _parameters_of(cast(Hashable, cls))

    @classmethod
    def pick(cls, options: Mapping[str, Any]) -> Self:
        """Build from those options that are this class's own."""
        return cls(**{name: options[name] for name in cls.parameters() if name in options})

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters()}

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        parameters = self.parameters()
        return {
            name: value
            for name, value in self.as_dict().items()
            if value != parameters[name].default
        }

    def describe(self, names: Iterable[str] | None = None) -> str:
        """In words, for a record: every value that is set, or those of some settings."""
        values = (
            (name, getattr(self, name)) for name in (self.parameters() if names is None else names)
        )
        return ", ".join(
            f"{name} {'; '.join(value) if isinstance(value, tuple) else value}"
            for name, value in values
            if value not in (None, ())
        )


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_unknown(options: Iterable[str], known: Iterable[str]) -> None:
    known = sorted(set(known))
    if unknown := [name for name in options if name not in known]:
        raise DimredError(
            f"There is no setting called {listing(unknown)}. The settings are {', '.join(known)}."
        )


@cache
def _parameters_of(cls: Any) -> dict[str, Parameter]:
    hints = get_type_hints(cls)
    parameters = {}
    for declared in fields(cls):
        hint = hints[declared.name]
        members = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        kind = get_origin(members[0]) or members[0]
        parameters[declared.name] = Parameter(
            declared.name, kind, NoneType in members, declared.default, **declared.metadata
        )
    return parameters
