"""The report as a PowerPoint deck, in PowerPoint's own charts and tables."""
