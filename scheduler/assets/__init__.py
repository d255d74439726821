"""Assets: events, and the runs that they start."""
