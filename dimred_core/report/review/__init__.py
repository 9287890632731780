"""The one-click review: its workflow, and the report that is written from it."""
