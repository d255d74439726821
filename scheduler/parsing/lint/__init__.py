"""What `dags check` finds. `checks.py` runs the rules, and each rule has a file."""
