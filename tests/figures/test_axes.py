from dimred_core.figures.axes import line_for_each, named_axis, shortened

QUESTIONS = [f"How satisfied are you with the support that you got? Q{n}" for n in (1, 2, 10)]


def test_a_short_name_is_left_alone_and_a_long_one_fills_the_room():
    assert shortened("age") == "age"
    assert {len(shortened(QUESTIONS[0], most)) for most in (18, 22, 40)} == {18, 22, 40}


def test_names_that_differ_only_at_the_end_can_still_be_told_apart():
    assert len(set(named_axis(QUESTIONS)["ticktext"])) == 3
    assert len(set(line_for_each(QUESTIONS, [], "x").layout.yaxis.ticktext)) == 3


def test_names_are_cut_before_they_are_escaped():
    assert named_axis(["<" * 30], 10)["ticktext"] == ["&lt;" * 5 + "…" + "&lt;" * 4]
