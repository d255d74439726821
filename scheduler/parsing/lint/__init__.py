"""What `dags check` finds."""
