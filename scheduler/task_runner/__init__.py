"""In a child process: runs attempts, and sees that they end."""
