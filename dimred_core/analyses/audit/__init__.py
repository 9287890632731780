"""Evidence about a table itself, before any method is run."""
