"""From a file to a prepared matrix: read, type, audit, prepare."""
