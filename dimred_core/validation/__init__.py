"""Measurements of what in a result is real."""
