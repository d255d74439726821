"""Storing alerts, for the sender to deliver."""
