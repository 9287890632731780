"""A column of free text as the input: finding it, and turning it into vectors."""
