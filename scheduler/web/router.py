"""A router whose GET routes each show one instant, however many reads they make."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute

from scheduler.actions.workspace import Workspace


class _Route(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # Not a dependency, which would hold its connection while the route waits for a thread.
        @wraps(endpoint)
        def in_snapshot(ws: Workspace, **values: Any) -> Any:
            with ws.snapshot(values.get("dag_id")) as still:
                if request := values.get("request"):
                    request.state.snapshot = still
                return endpoint(ws=still, **values)

        only_reads = "GET" in options["methods"] and "ws" in signature(endpoint).parameters
        super().__init__(path, in_snapshot if only_reads else endpoint, **options)


Router = partial(APIRouter, route_class=_Route)
