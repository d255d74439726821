"""Typed waits and figures as sentences. Fields and remedies are left for each face to word."""
