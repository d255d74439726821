"""Runs: making, starting, carrying forward and opening again."""
