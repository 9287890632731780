"""Every choice that changes a result. How results are looked at is kept apart, in the view."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Self, TypeVar

from dimred_core.analyses.names import Name
from dimred_core.errors import DimredError
from dimred_core.parameters import Settings, refuse_unknown, setting
from dimred_core.project.schema import class_of
from dimred_core.stored import stored, tag_of

S = TypeVar("S", bound=Settings)


@stored("additions")
@dataclass(frozen=True)
class Additions(Settings):
    also: tuple[str, ...] = setting(
        (),
        label="Also",
        help="Analyses to do although they are not usual, such as compare or confirmation.",
    )


@stored("recipe")
@dataclass(frozen=True)
class Recipe:
    """The settings that the user has changed, and their names for things. It holds only valid ones.

    `recipe[Preparation]` gives a class's settings, and `recipe.choose(Preparation, ...)` a new
    recipe. `choices` has them by each class's tag.
    """

    choices: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    names: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        # In one order, however they were chosen, so that equal projects are equal files.
        sections = (
            (tag, _checked(class_of(tag), self.choices[tag])) for tag in sorted(self.choices)
        )
        kept = {tag: MappingProxyType(values) for tag, values in sections if values}
        object.__setattr__(self, "choices", MappingProxyType(kept))

    def __getitem__(self, cls: type[S]) -> S:
        return cls(**self.chosen(cls))

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe, ({tag: dict(values) for tag, values in self.choices.items()}, self.names)

    def chosen(self, cls: type[Settings]) -> Mapping[str, Any]:
        return self.choices.get(tag_of(cls), {})

    def choose(self, cls: type[Settings], /, **values: Any) -> Self:
        return replace(self, choices={**self.choices, tag_of(cls): {**self.chosen(cls), **values}})

    def reset(self, *classes: type[Settings]) -> Self:
        """With the defaults of these classes."""
        return replace(self, choices={**self.choices, **{tag_of(cls): {} for cls in classes}})

    def without_row_edits(self) -> Self:
        """For other data, in which the same row numbers are other rows."""
        choices = {
            tag: {
                name: x for name, x in values.items() if not class_of(tag).parameters()[name].by_row
            }
            for tag, values in self.choices.items()
        }
        return replace(self, choices=choices)


def _checked(cls: type, values: Mapping[str, Any]) -> dict[str, Any]:
    if not issubclass(cls, Settings):
        raise DimredError(f"A recipe has no settings for {tag_of(cls)}.")
    refuse_unknown(values, cls.parameters())
    settings = cls(**values)
    changed = settings.changed()
    # A count that is left alone may be advised, so choosing the default one is a choice too.
    if values.get("k") is not None:
        changed["k"] = settings.as_dict()["k"]
    return changed
