"""What a person can ask for. The command line is a thin face over these."""
