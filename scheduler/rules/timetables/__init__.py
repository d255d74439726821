"""A repeating schedule as an endless row of points."""
