"""Tables and named state changes: the only SQL."""
