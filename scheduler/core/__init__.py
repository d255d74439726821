"""The part to read first. docs/architecture.md gives the order."""
