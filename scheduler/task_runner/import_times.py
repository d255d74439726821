"""Times the imports that a task makes, so that `backfill show` can say which are worth preloading."""

import builtins
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_LEAST_SECONDS = 0.05
_MOST_NAMED = 10


@contextmanager
def timing_imports() -> Iterator[dict[str, float]]:
    """Yield the seconds of each slow import, by module. They include all that the module imports in turn."""
    seconds: dict[str, float] = {}
    real_import = builtins.__import__

    def timed(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if builtins.__import__ is not timed:  # The task has wrapped this in a hook of its own.
            return real_import(name, globals, locals, fromlist, level)
        builtins.__import__ = real_import
        began, modules_before = time.monotonic(), len(sys.modules)
        try:
            module = real_import(name, globals, locals, fromlist, level)
        finally:
            if builtins.__import__ is real_import:
                builtins.__import__ = timed
        took = time.monotonic() - began
        if took >= _LEAST_SECONDS and len(sys.modules) > modules_before and len(seconds) < _MOST_NAMED:
            # `from google.cloud import bigquery` names a module with its last word.
            names = [f"{module.__name__}.{item}" for item in fromlist or ()]
            fallback = module.__name__ if fromlist else name
            seconds[next(filter(sys.modules.__contains__, names), fallback)] = round(took, 3)
        return module

    builtins.__import__ = timed
    try:
        yield seconds
    finally:
        if builtins.__import__ is timed:
            builtins.__import__ = real_import
