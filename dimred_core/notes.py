"""What Dimred tells its user, as data. All text is plain: whoever shows it escapes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from dimred_core.stored import stored

_ROUNDING = 1e-12


@stored("note")
@dataclass(frozen=True)
class Note:
    """A decision that was made for the user, or a caution about a result."""

    level: Literal["info", "warning"]
    code: str  # which kind of note it is. Programs read this, since the text may be reworded.
    text: str
    subject: str = ""  # the column, where each one gets a note of its own


@stored("finding")
@dataclass(frozen=True)
class Finding:
    """A measured result: one or two sentences to read first, then their support."""

    code: str  # as for a note
    text: str
    detail: str = ""
    tone: Literal["found", "nothing", "caution"] = "found"

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".strip()


def info(code: str, text: str, subject: str = "") -> Note:
    return Note("info", code, text, subject)


def warning(code: str, text: str, subject: str = "") -> Note:
    return Note("warning", code, text, subject)


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names for a sentence: "a, b and c", or "a, b and 12 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row", "5,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def level_name(value: object) -> str:
    """A category's value in full, so that no two share a name: 20240101, and not 2.02401e+07."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def percent(share: float) -> str:
    """Whole per cents, but a part is never rounded to none or to all."""
    if _ROUNDING < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - _ROUNDING:
        return "over 99.9%"
    is_near_an_end = 0.001 <= share < 0.02 or 0.99 < share <= 0.999
    return f"{share:z.{1 if is_near_an_end else 0}%}"


def amount(value: float, digits: int = 6) -> str:
    """To this many significant digits, but never with an exponent in place of thousands."""
    is_whole = 10 ** (digits - 1) <= abs(value) < 1e15
    return f"{value:,.0f}" if is_whole else f"{value:,.{digits}g}"
