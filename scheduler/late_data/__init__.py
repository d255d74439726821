"""`restate_last`: a scheduled run is followed by a restatement of the windows before it."""
