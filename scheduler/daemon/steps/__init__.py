"""The steps of a pass, one to a file. `daemon/engine.py` gives their order."""
