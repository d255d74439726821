"""What the scheduler and its child processes share: channels, claims, signals and the means to start them."""
