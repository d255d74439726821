"""What DAG files import."""
