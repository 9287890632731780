"""One folder a question. Each holds its maths, findings, figures and `analysis.py`."""
