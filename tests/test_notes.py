import pytest

from dimred_core.notes import amount, percent


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (-1e-16, "0%"),
        (0.0004, "under 0.1%"),
        (0.004, "0.4%"),
        (0.416, "42%"),
        (0.996, "99.6%"),
        (0.9996, "over 99.9%"),
        (1 - 1e-16, "100%"),
    ],
)
def test_a_part_is_never_rounded_to_none_or_to_all(share, text):
    assert percent(share) == text


def test_a_large_amount_is_written_out():
    assert amount(1_234_567.8) == "1,234,568"
    assert amount(0.012345, digits=3) == "0.0123"
    assert amount(1e20) == "1e+20"
