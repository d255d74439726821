"""Plain values that every folder may use: errors, messages, settings, waits."""
