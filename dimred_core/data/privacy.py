"""How many rows make a group, and how many a figure must rest on before it is handed over."""

# The median, centre or total of fewer rows than this comes close to showing the rows themselves.
FEWEST_ROWS = 8


def may_describe(rows: int) -> bool:
    """Whether a summary of this many rows hides each of them."""
    return rows >= FEWEST_ROWS
