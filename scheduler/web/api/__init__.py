"""The routes under /api/v2, for programs."""
