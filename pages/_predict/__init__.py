"""The two halves of the Predict page."""
