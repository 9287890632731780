"""A part of the rows, such as a group, summed up for a reader who sees nothing else.

A report sets cards under its first picture, and a deck gives each a slide.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart

_MOST_ON_A_PAGE = 8


@dataclass(frozen=True)
class Statistic:
    """One figure on a card. Every card of a set has the same labels."""

    label: str  # "churn = Yes"
    text: str  # "32%", or "" where it rests on too few rows
    note: str = ""  # in smaller type, such as the count behind a share


@dataclass(frozen=True)
class Mark:
    """One thing that sets the rows apart, in the table's own units."""

    subject: str
    here: str = ""
    elsewhere: str = ""


@dataclass(frozen=True, eq=False)
class Card:
    number: int
    name: str
    color: str
    rows: int
    statistics: tuple[Statistic, ...]  # its share of the rows first
    firmness: str  # in a word or two
    firmness_meaning: str
    marks: Sequence[Mark]  # the strongest first
    remark: str  # to show if it has no marks
    headline: str  # a sentence that stands alone, as a slide's title
    chart: Callable[[], "Chart"]


@dataclass(frozen=True, eq=False)
class Cards:
    noun: str  # what each is: "group"
    headline: str
    each: tuple[Card, ...]
    overall: tuple[Statistic, ...]  # the same figures for all rows
    others: int  # rows on no card
    meanings: Mapping[str, str]  # of each firmness that occurs
    caption: str  # how to read their marks
    caution: str = ""  # on their statistics

    @property
    def is_many(self) -> bool:
        """Whether they need a table to be seen at one look."""
        return len(self.each) > _MOST_ON_A_PAGE
