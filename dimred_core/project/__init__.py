"""The recipe, and the saved project."""
