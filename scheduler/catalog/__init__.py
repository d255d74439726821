"""Keeps the stored definitions in step with the DAG folder."""
