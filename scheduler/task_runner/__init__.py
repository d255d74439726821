"""In a child process: runs attempts, and sees that they end. Begin with `supervisor.py` and `attempt.py`."""
