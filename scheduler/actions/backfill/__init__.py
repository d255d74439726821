"""Asking for a backfill, steering it, and watching it."""
