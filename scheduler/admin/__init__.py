"""Bringing history in, and moving, renaming or deleting it."""
