"""The review, the HTML report that is written from it, and exports."""
