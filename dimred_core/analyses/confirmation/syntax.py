"""The part of lavaan's model syntax that describes a factor model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from dimred_core.errors import DimredError
from dimred_core.notes import listing

EXAMPLE = "trust =~ q1 + q2 + q3"
MOST_CHARACTERS, MOST_ITEMS, MOST_FACTORS = 50_000, 250, 50
_MOST_TERMS = 5_000  # A sum on the left multiplies the terms, so short text can hold millions.
_LARGEST_VALUE = 1e12  # Beside more than this, every other number is lost in rounding.
_TOKEN = re.compile(
    r"`(?P<quoted>(?:[^`]|``)+)`"
    r"|(?P<comment>[#!][^\n]*)"
    r"|(?P<end>[\n;]|\\n)"
    r"|(?P<sign>=\s?~|~\s?~|[+*~`]|:?=+)"
    r"|(?P<word>(?:\d[eE]\+\d|(?!\\n|:=)[^`#!\n;+*~=])+)"
)
_R_STRING = re.compile(r"""\s*(?:[\w.]+\s*(?:<-|=)\s*)?(['"])(.*)\1\s*""", re.DOTALL)

Token = tuple[str, str]  # "name", "sign" or "end", and the text


@dataclass(frozen=True)
class Term:
    left: str
    operator: str  # "=~" for a loading, "~~" for a variance or covariance
    right: str
    modifier: float | str | None = None  # a fixed value, "NA" for free, or a label to equate by
    freed: bool = False  # labelled and also marked free, as in NA*a + label*a


@dataclass(frozen=True)
class Specification:
    factors: tuple[str, ...]
    items: tuple[str, ...]
    terms: tuple[Term, ...]

    def indicators(self, factor: str) -> list[str]:
        """The items, or the lower factors, that measure a factor."""
        return [term.right for term in self.terms if (term.left, term.operator) == (factor, "=~")]

    @property
    def is_higher_order(self) -> bool:
        return any(term.operator == "=~" and term.right in self.factors for term in self.terms)


def parse_model(text: str) -> Specification:
    if len(text) > MOST_CHARACTERS:
        raise DimredError(f"A model can have at most {MOST_CHARACTERS:,} characters.")
    written = (term for statement in _statements(unwrapped(text)) for term in _terms(statement))
    terms = list(islice(written, _MOST_TERMS + 1))
    if len(terms) > _MOST_TERMS:
        raise DimredError(f"A model can have at most {_MOST_TERMS:,} loadings and covariances.")
    loadings = [term for term in terms if term.operator == "=~"]
    if not loadings:
        raise DimredError(f"The model has no factor. Write one line for each, such as: {EXAMPLE}")
    factors = dict.fromkeys(term.left for term in loadings)
    items = dict.fromkeys(term.right for term in loadings if term.right not in factors)
    for names, most, noun in ((factors, MOST_FACTORS, "factors"), (items, MOST_ITEMS, "items")):
        if len(names) > most:
            raise DimredError(f"A model can have at most {most} {noun}, not {len(names):,}.")
    if len(items) == 1:
        raise DimredError(f"A model needs more than one item, as in: {EXAMPLE}")
    model = Specification(tuple(factors), tuple(items), _without_repeats(terms))
    _refuse_circles(model)
    for term in model.terms:
        if term.operator == "~~":
            _refuse_strangers(term, model)
    return model


def unwrapped(text: str) -> str:
    """A model that was pasted from R, without its assignment and quotes."""
    return pasted[2] if (pasted := _R_STRING.fullmatch(text)) else text


def _refuse_circles(model: Specification) -> None:
    try:
        TopologicalSorter({factor: model.indicators(factor) for factor in model.factors}).prepare()
    except CycleError as error:
        raise DimredError(
            f"The model makes {listing(dict.fromkeys(error.args[1]))} a measure of itself. "
            "Give each factor a name that no column has."
        ) from None


def _without_repeats(terms: list[Term]) -> tuple[Term, ...]:
    """A repeat is nearly always a slip for another item, so it is not passed over."""
    seen: dict[tuple[str, ...], Term] = {}
    for term in terms:
        pair = (term.left, term.right)
        key = (term.operator, *(sorted(pair) if term.operator == "~~" else pair))
        if (earlier := seen.setdefault(key, term)) is term:
            continue
        modifiers = {earlier.modifier, term.modifier}
        label = next(iter(modifiers - {"NA"}), None)
        if "NA" not in modifiers or not isinstance(label, str):
            raise DimredError(
                f"{term.right} is listed twice for {term.left}. Remove one, or correct it to the "
                "name that was meant."
            )
        seen[key] = replace(earlier, modifier=label, freed=True)
    return tuple(seen.values())


def _refuse_strangers(term: Term, model: Specification) -> None:
    line, known = f"{term.left} ~~ {term.right}", (*model.items, *model.factors)
    for name in (term.left, term.right):
        if name not in known:
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
            raise DimredError(f"In {line}, {name} is not an item or a factor of the model.{hint}")
    if (term.left in model.items) != (term.right in model.items):
        raise DimredError(f"{line} must join two items of the model, or two factors.")


def write_model(assignment: Mapping[str, Sequence[str]]) -> str:
    """The syntax for factors and their items."""
    return "\n".join(
        f"{quoted(factor)} =~ {' + '.join(map(quoted, items))}"
        for factor, items in assignment.items()
        if items
    )


def quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name) else f"`{name.replace('`', '``')}`"


def _statements(text: str) -> Iterator[list[Token]]:
    """Split at line ends, except where a sign before or after carries the line on."""
    statement: list[Token] = []
    ended = False
    for match in _TOKEN.finditer(text):
        if match["end"]:
            ended = bool(statement) and statement[-1][0] == "name"
        elif match["sign"]:
            statement.append(("sign", "".join(match["sign"].split())))
            ended = False
        elif name := (match["quoted"] or "").replace("``", "`") or (match["word"] or "").strip():
            if ended:
                yield statement
                statement, ended = [], False
            statement.append(("name", name))
    if statement:
        yield statement


def _terms(statement: list[Token]) -> Iterator[Term]:
    shape = " ".join(text if kind == "sign" else "n" for kind, text in statement)
    if not re.fullmatch(r"n( \+ n)* (=~|~~) (n \* )?n( \+ (n \* )?n)*", shape):
        line = " ".join(text for _, text in statement)
        raise DimredError(
            f'Cannot read "{line[:80]}". A line is a factor, such as {EXAMPLE}, or a covariance, '
            "such as q1 ~~ q2. Put `backticks` round a name that holds a sign."
        )
    names, signs = [text for _, text in statement[::2]], [text for _, text in statement[1::2]]
    split = next(at for at, sign in enumerate(signs) if sign != "+")
    for left in names[: split + 1]:
        for at in range(split + 1, len(names)):
            if at == len(signs) or signs[at] != "*":
                modifier = _modifier(names[at - 1]) if signs[at - 1] == "*" else None
                yield Term(left, signs[split], names[at], modifier)


def _modifier(text: str) -> float | str:
    if re.fullmatch(r"[^\W\d][\w.]*", text):
        return text
    if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        if float(text) and not 1 / _LARGEST_VALUE <= abs(float(text)) <= _LARGEST_VALUE:
            raise DimredError(
                f"{text[:80]} is too large or too small to fix a parameter at. Use a size from "
                f"{1 / _LARGEST_VALUE:g} to {_LARGEST_VALUE:g}, and rescale the column if need be."
            )
        return float(text)
    raise DimredError(
        f'Cannot read "{text[:80]}*". Before * write a number to fix a parameter, NA to free it, '
        "or a label to hold several equal."
    )
