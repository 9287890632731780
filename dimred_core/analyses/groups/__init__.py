"""The groups in a table, how firm each is, and what sets them apart."""
