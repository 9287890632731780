"""Findings in words, the HTML report, and exports."""
