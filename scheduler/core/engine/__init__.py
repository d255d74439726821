"""A pass, and what the engine keeps between passes."""
