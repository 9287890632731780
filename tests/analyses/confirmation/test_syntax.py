import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimred_core import DimredError
from dimred_core.analyses.confirmation.syntax import Term, parse_model, write_model

CLEAN = "f =~ a + b + c\ng =~ d + e\na ~~ b"


def _sum(stem, count):
    return "+".join(f"{stem}{number}" for number in range(count))


@pytest.mark.parametrize(
    "typed",
    [
        "f=~a+b+c;g=~d+e;a~~b",
        "f =~ a + b + c\r\n\r\ng =~ d + e\r\na ~~ b\r\n",
        "# the model's factors\nf =~ a + b +\n  c  # three\ng = ~ d\n + e\n! and\na ~~ b;",
        r"f =~ a + b + c\ng =~ d + e\na ~~ b",
        f"HS.model <- ' {CLEAN} '",
        "f =~ a + b\nf =~ `c`\ng\u00a0=~\td + e\na ~~ b",
    ],
)
def test_a_model_as_people_type_it_is_the_same_model(typed):
    assert parse_model(typed) == parse_model(CLEAN)


def test_modifiers_fix_free_and_label():
    assert parse_model("f =~ NA*a + -.5*b + same*c + 1e+1*d + my item").terms == (
        Term("f", "=~", "a", "NA"),
        Term("f", "=~", "b", -0.5),
        Term("f", "=~", "c", "same"),
        Term("f", "=~", "d", 10.0),
        Term("f", "=~", "my item"),
    )


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "has no factor"),
        ("/etc/passwd", "Cannot read"),
        ("f = a + b", "Cannot read"),
        ("f =~ a + b +", "Cannot read"),
        ("f =~ a + b\nf ~ age", 'Cannot read "f ~ age"'),
        ("f =~ c(1, 2)*a + b", r"Before \* write a number"),
        ("f =~ a", "more than one item"),
        ("f =~ a + b + f", "makes f a measure of itself"),
        ("f =~ a + g\ng =~ b + f", "makes f and g a measure of itself"),
        ("f =~ a + b + a", "a is listed twice for f"),
        ("f =~ a + b\na ~~ b\nb ~~ a", "a is listed twice for b"),
        ("f =~ trust1 + trust2\ntrust1 ~~ trsut2", "trsut2 is not an item.*Did you mean trust2"),
        ("f =~ a + 1e300*b", "1e300 is too large"),
        ("f =~ a + 1e999*b", "1e999 is too large"),
        ("\n".join(f"f{n} =~ a + b" for n in range(800)), "at most 50 factors, not 800"),
        (f"{_sum('f', 3_000)} =~ {_sum('x', 3_000)}", "at most 5,000 loadings"),
        (f"f =~ {_sum('x', 251)}", "at most 250 items"),
        ("f =~ a + b\na ~~ f", "two items of the model, or two factors"),
        ("f =~ " + "a + " * 20_000, "at most 50,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_not_a_factor_model_is_refused(typed, message):
    with pytest.raises(DimredError, match=message):
        parse_model(typed)


def test_a_first_loading_can_be_both_freed_and_labelled():
    assert parse_model("f =~ NA*a + same*a + b").terms[0] == Term("f", "=~", "a", "same", True)


def test_a_factor_of_factors_is_not_an_item():
    model = parse_model("g =~ f + h + z\nf =~ a + b\nh =~ c + d")
    assert (model.factors, model.items) == (("g", "f", "h"), tuple("zabcd"))


@given(st.lists(st.text(min_size=1), min_size=3, max_size=6, unique=True))
def test_any_names_survive_being_written_and_read(names):
    model = parse_model(write_model({names[0]: names[1:]}))
    assert (*model.factors, *model.items) == tuple(names)
