"""Attempts on other machines: the scheduler's side, the broker, and the worker."""
