"""What a task has while it runs: its context, templates, XComs and variables."""
