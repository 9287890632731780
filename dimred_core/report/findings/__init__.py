"""Every sentence about a result, one topic a file."""
