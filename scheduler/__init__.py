"""minisched's public Python API: the names that DAG files import. Every submodule is private."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scheduler.sdk.api import *  # noqa: F403
else:
    # Loaded on first use, so that the command line doesn't pay for Jinja and pendulum.
    def __getattr__(name: str) -> object:
        import importlib.util

        if name == "__all__" or not (name.startswith("_") or importlib.util.find_spec(f"{__name__}.{name}")):
            from scheduler.sdk import api

            if name == "__all__":
                return [public for public in vars(api) if not public.startswith("_")]
            if hasattr(api, name):
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
