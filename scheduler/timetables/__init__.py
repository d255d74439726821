"""The points of each kind of schedule."""
