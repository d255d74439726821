"""The scheduler's loop, and one file for each step of a pass."""
