"""A column of text as the input."""
