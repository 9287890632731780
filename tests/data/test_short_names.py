from hypothesis import given
from hypothesis import strategies as st

from dimred_core.data.short_names import short_names

STEM = "How far do you agree with the following statements about the app?"


def test_what_a_forms_headers_share_is_dropped():
    scales = ("Trust", "Ease", "Worry")
    names = [f"{STEM} [{scale} statement, number {n}]" for scale in scales for n in (1, 2)]
    assert short_names(["age", *names]) == ["age", *(f"{x} {n}" for x in scales for n in (1, 2))]


def test_each_question_is_shortened_apart_and_sentences_stay_whole():
    rows = ["I trust it with all of my savings", "I find it hard to learn and to use"]
    names = [f"{STEM} [{row}]" for row in rows] + [f"How often do you use the {x}?" for x in "AB"]
    assert short_names(names) == [row.removeprefix("I ") for row in rows] + ["A", "B"]


def test_short_or_unrelated_names_are_left_alone():
    names = ["trust1", "trust2", "Annual income before taxes", "Number of people in the household"]
    assert short_names(names) == names


@given(
    st.lists(st.tuples(st.sampled_from([STEM, "Rate the following for us:", ""]), st.text("ab 1[")))
)
def test_names_that_differ_keep_differing(parts):
    names = ["".join(pair) for pair in parts]
    assert len(set(short_names(names))) == len(set(names))


def test_headers_that_differ_early_are_a_family_by_their_end():
    acids = ["oleic", "stearic", "linoleic", "linolenic"]
    names = [f"Share of {acid} acid in the fatty acids of the pressed oil (%)" for acid in acids]
    assert short_names(names) == acids
