"""Answers given in words, scored in the order of their scale."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from dimred_core.data.names import folded

Scores = tuple[tuple[str, float], ...]


def _two_sided(positive: str, negative: str) -> dict[str, int]:
    """Words by their distance from the middle of the scale."""
    strengths = {
        "slightly": 1, "a little": 1, "somewhat": 2, "fairly": 2, "rather": 2, "tend to": 2,
        "partly": 2, "moderately": 3, "mostly": 3, "": 4, "very": 5, "strongly": 5,
        "very strongly": 6, "extremely": 6, "completely": 6, "totally": 6, "definitely": 6,
    }  # fmt: skip
    middles = ["neutral", "neither", "undecided", "no opinion", "uncertain", "unsure"]
    words = {}
    for against in negative.split("/"):
        for first, second in ((positive, against), (against, positive)):
            middles += [f"neither {first}{link}{second}" for link in (" nor ", " or ", "/")]
        for adverb, strength in strengths.items():
            for word, side in ((positive, 1), (against, -1)):
                for phrase in (f"{adverb} {word}", f"{word} {adverb}"):
                    words[phrase.strip()] = side * strength
    return words | dict.fromkeys(middles, 0)


def _rising(steps: str) -> dict[str, int]:
    return {word: at for at, step in enumerate(steps.split(", ")) for word in step.split("/")}


def _degrees(quality: str) -> dict[str, int]:
    steps = "not at all {0}/not {0} at all, not {0}, not very {0}/not so {0}, slightly {0}, "
    steps += "somewhat {0}, moderately {0}, fairly {0}, {0}, very {0}, extremely {0}"
    return _rising(steps.format(quality))


_TWO_SIDED = [
    _two_sided(*pair)
    for pair in (
        ("agree", "disagree"), ("satisfied", "dissatisfied/unsatisfied"), ("likely", "unlikely"),
        ("accurate", "inaccurate"), ("important", "unimportant"), ("easy", "difficult"),
        ("happy", "unhappy"), ("comfortable", "uncomfortable"), ("support", "oppose"),
        ("positive", "negative"), ("good", "bad/poor"), ("effective", "ineffective"),
        ("helpful", "unhelpful"),
    )
]  # fmt: skip
_TWO_SIDED.append(
    {
        "stimme überhaupt nicht zu": -5, "stimme gar nicht zu": -5, "stimme nicht zu": -4,
        "stimme eher nicht zu": -2, "teils/teils": 0, "weder noch": 0, "neutral": 0,
        "stimme eher zu": 2, "stimme zu": 4, "stimme voll zu": 5, "stimme voll und ganz zu": 5,
        "totalmente en desacuerdo": -5, "muy en desacuerdo": -5, "en desacuerdo": -4,
        "ni de acuerdo ni en desacuerdo": 0, "de acuerdo": 4, "muy de acuerdo": 5,
        "totalmente de acuerdo": 5, "pas du tout d'accord": -5, "pas d'accord": -4,
        "plutôt pas d'accord": -2, "ni d'accord ni pas d'accord": 0, "neutre": 0,
        "plutôt d'accord": 2, "d'accord": 4, "tout à fait d'accord": 5,
        "discordo totalmente": -5, "discordo": -4, "discordo parcialmente": -2, "neutro": 0,
        "concordo parcialmente": 2, "concordo": 4, "concordo totalmente": 5,
    }
)  # fmt: skip
_ONE_SIDED = [
    _rising(
        "never, almost never/very rarely/hardly ever, rarely/seldom, occasionally, sometimes, "
        "about half the time, fairly often, often/frequently, usually/most of the time, "
        "very often/very frequently, almost always, always/all the time/all of the time"
    ),
    _rising("terrible/very poor, poor, below average, fair, average/neutral, above average, good, "
            "very good, excellent"),
    _rising("not at all, very little, a little/a little bit/slightly, somewhat, moderately, "
            "quite a bit, a lot/very/very much, extremely/a great deal"),
    _rising("not at all, several days, more than half the days, nearly every day"),
    _rising("none of the time, a little of the time, some of the time, a good bit of the time, "
            "most of the time, all of the time"),
    _rising("never, yearly/once a year, a few times a year, less than monthly, "
            "monthly/once a month, a few times a month, weekly/once a week, a few times a week, "
            "daily/every day"),
    *map(_degrees, ("important", "satisfied", "likely", "useful", "confident", "interested",
                    "effective", "helpful", "familiar", "concerned")),
]  # fmt: skip
_SCALES = _TWO_SIDED + _ONE_SIDED
_VOCABULARY = frozenset(word for scale in _SCALES for word in scale)
_LOW_ENDS = {"strongly disagree", "very dissatisfied", "very unlikely", "not at all", "never"}
_HIGH_ENDS = {"strongly agree", "very satisfied", "very likely", "extremely", "very much", "always"}
_NUMBERED = re.compile(
    r"\(?(?P<n>-?\d{1,2}) ?[-–=.:()]? ?(?P<word>[^\W\d].*)|(?P<w>.+?) ?\((?P<m>\d+)\)"
)
TRUTHS: tuple[Scores, ...] = tuple(
    ((no, 0.0), (yes, 1.0))
    for no, yes in (
        ("False", "True"), ("Falsch", "Wahr"), ("Faux", "Vrai"), ("Falso", "Verdadero"),
        ("Unchecked", "Checked"), ("F", "T"),
    )
)  # fmt: skip
TRUTH = TRUTHS[0]
MOST_ANSWERS = 40


def _key(cell: str) -> str:
    return folded(cell).replace("’", "'").replace(",", "")


def is_answer(cell: str) -> bool:
    return len(cell) < 40 and _key(cell) in _VOCABULARY


def truth_values(levels: Sequence[str]) -> Scores:
    found = {level.capitalize() for level in levels}
    if found == {"F"} or found == {"T"}:  # one letter alone could stand for anything
        return ()
    return next((pair for pair in TRUTHS if found <= dict(pair).keys()), ())


def numbered_answers(levels: Sequence[str]) -> Scores:
    """Answers that carry their own number: "1 - Never", "2", "Always (5)"."""
    scores, words = [], []
    plain = sorted(int(level) for level in levels if level.isdecimal() and len(level) < 3)
    # A scale of 5, 7 or 10 points may have words at its ends alone.
    is_inner = plain in ([*range(2, top)] for top in (5, 7, 10))
    for level in levels:
        if parts := _NUMBERED.fullmatch(level):
            scores.append((level, float(parts["n"] or parts["m"])))
            words.append(parts["word"] or parts["w"])
        elif level.isdecimal():
            scores.append((level, float(level)))
        elif is_inner and _key(level) in _LOW_ENDS | _HIGH_ENDS:
            scores.append((level, 1.0 if _key(level) in _LOW_ENDS else plain[-1] + 1.0))
            words.append(level)
        else:
            return ()
    anchored = is_inner and words and all(score <= plain[-1] + 1 for _, score in scores)
    return tuple(scores) if anchored or any(map(is_answer, words)) else ()


def score_answers(answers: Mapping[int, Mapping[str, int]]) -> dict[int, Scores]:
    """Scores from 1 up for those columns whose answers (given with counts) form a known scale.

    Columns are scored together, so that an answer which nobody gave in one of them keeps its place.
    """
    by_scale: dict[int, dict[int, set[str]]] = {}
    for column, counts in answers.items():
        if (number := _best_scale(counts)) is not None:
            known = {cell for cell in counts if _key(cell) in _SCALES[number]}
            by_scale.setdefault(number, {})[column] = known
    scored = {}
    for number, columns in by_scale.items():
        scale, two_sided = _SCALES[number], number < len(_TWO_SIDED)
        used = {at: {scale[_key(cell)] for cell in cells} for at, cells in columns.items()}
        # A lone column of "good" and "bad" is more likely to be a label than an item.
        if len(set().union(*used.values())) < 3 or (len(columns) == 1 and number > 1):
            continue
        steps = {at: frozenset(x | {-s for s in x} if two_sided else x) for at, x in used.items()}
        spelled = {_key(cell): cell for cells in columns.values() for cell in sorted(cells)}
        shared = Counter(steps.values())
        for column, own in steps.items():
            order = sorted(_whole_scale(own, shared, sum(answers[column].values())))
            pairs = [
                (spelled.get(w, w), order.index(s) + 1.0) for w, s in scale.items() if s in order
            ]
            scored[column] = tuple(sorted(pairs, key=lambda x: (x[1], _key(x[0]) not in spelled)))
    return scored


def scale_steps(answers: Sequence[str]) -> tuple[int, list[int], bool] | None:
    """The first scale that has all these answers, their steps, and whether it has two sides."""
    keys = [_key(answer) for answer in answers]
    for number, scale in enumerate(_SCALES):
        if all(key in scale for key in keys):
            return number, [scale[key] for key in keys], number < len(_TWO_SIDED)
    return None


def _best_scale(counts: Mapping[str, int]) -> int | None:
    """The scale that covers the most answers, if it leaves no more than a few slips of typing."""
    known = [(_key(cell), count) for cell, count in counts.items() if is_answer(cell)]
    covered = [sum(count for key, count in known if key in scale) for scale in _SCALES]
    enough = max(covered) >= 0.95 * sum(counts.values()) > 0
    return covered.index(max(covered)) if enough else None


def _whole_scale(own: frozenset[int], shared: Counter[frozenset[int]], rows: int) -> frozenset[int]:
    """Blocks of 5-point and 7-point items stay apart; a step absent by chance is put back."""
    if rows < 50:
        return own.union(*shared)
    wider = [
        steps
        for steps in shared
        if steps > own
        and (
            shared[steps] > shared[own] == 1
            or not any(min(own) < s < max(own) for s in steps - own)
        )
    ]
    return max(wider, key=lambda steps: shared[steps], default=own)
