import scheduler.testing  # noqa: F401
