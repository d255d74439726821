"""The callbacks that no attempt could run."""
