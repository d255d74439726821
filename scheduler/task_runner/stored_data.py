"""A child's way to the stored data: it asks its parent for a lookup, and connects by itself for anything else."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from scheduler.common.errors import Unavailable
from scheduler.common.project import Project
from scheduler.process.lookups import LOOKUPS, Parent, Unanswered
from scheduler.sdk.host import Stored

_RETRY_SECONDS = 0.5


class StoredDataClient:
    """Has each method of `Stored`."""

    def __init__(self, project: Project, connect: Callable[[Project], Stored]) -> None:
        self._parent = None if project.lookups is None else Parent(project.lookups)
        self._connect = cache(partial(connect, project))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self._call, name)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if self._parent and name in LOOKUPS:
            with suppress(Unanswered):  # It then reads for itself.
                return self._parent.ask(name, args, kwargs)
        told = False
        while True:
            try:
                return getattr(self._connect(), name)(*args, **kwargs)
            except Unavailable as error:
                error.raise_if_lasting()
                if not told:
                    print(f"[minisched] {error} Waiting for it.", file=sys.stderr)
                told = True
            time.sleep(_RETRY_SECONDS)
