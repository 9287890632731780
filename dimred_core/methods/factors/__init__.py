"""The mathematics of exploratory factor analysis, one step a file."""
