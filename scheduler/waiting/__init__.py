"""Tasks that wait, and hold no slot meanwhile."""
