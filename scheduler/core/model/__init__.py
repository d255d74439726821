"""What is stored and declared: records, specs, states, and sets of time."""
