"""Windows: their states, who reads whom, why one is stale, and when one may run."""
