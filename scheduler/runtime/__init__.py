"""The child processes, which alone run users' code, and the means to start them."""
