"""Deadlines: when each falls, and reporting those that are missed."""
