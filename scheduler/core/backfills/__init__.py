"""Backfills: which windows a plan has, what becomes of each, and carrying it out."""
