"""Finds a DAG file's version, and for each task a fingerprint of all that decides its result."""
