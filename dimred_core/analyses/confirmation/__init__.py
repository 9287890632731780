"""Confirmatory factor analysis: whether a stated model holds, and holds across groups."""
