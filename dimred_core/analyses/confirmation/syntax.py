"""The part of lavaan's model syntax that describes a factor model."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dimred_core.errors import DimredError
from dimred_core.notes import listing

EXAMPLE = "trust =~ q1 + q2 + q3"
_MOST_CHARACTERS = 50_000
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


@dataclass(frozen=True)
class Specification:
    factors: tuple[str, ...]
    items: tuple[str, ...]
    terms: tuple[Term, ...]


def parse_model(text: str) -> Specification:
    if len(text) > _MOST_CHARACTERS:
        raise DimredError(f"A model can have at most {_MOST_CHARACTERS:,} characters.")
    if pasted := _R_STRING.fullmatch(text):
        text = pasted[2]
    terms = [term for statement in _statements(text) for term in _terms(statement)]
    loadings = [term for term in terms if term.operator == "=~"]
    if not loadings:
        raise DimredError(f"The model has no factor. Write one line for each, such as: {EXAMPLE}")
    factors = tuple(dict.fromkeys(term.left for term in loadings))
    if nested := [term.right for term in loadings if term.right in factors]:
        raise DimredError(
            f"The model uses {listing(dict.fromkeys(nested))} both as a factor and as an item. "
            "Give each factor a name of its own; factors of factors are not supported."
        )
    items = tuple(dict.fromkeys(term.right for term in loadings))
    for term in terms:
        pair = {term.left, term.right}
        if term.operator == "~~" and not (pair <= set(items) or pair <= set(factors)):
            raise DimredError(
                f"{term.left} ~~ {term.right} must join two items of the model, or two factors."
            )
    return Specification(factors, items, tuple(terms))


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
    if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) and math.isfinite(float(text)):
        return float(text)
    raise DimredError(
        f'Cannot read "{text[:80]}*". Before * write a number to fix a parameter, NA to free it, '
        "or a label to hold several equal."
    )
