"""What a file declares: DAGs, tasks, groups and the edges between them."""
