"""Puts the routes together behind the guard, and turns each refusal into its status."""

import json
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from scheduler.actions.masking import masker
from scheduler.actions.workspace import Repeated, Workspace
from scheduler.common.errors import Conflict, Forbidden, NotFound, Unavailable, UserError
from scheduler.common.masking import masked_rows
from scheduler.common.messages import plain
from scheduler.web import ui, under_path
from scheduler.web.api import routes
from scheduler.web.guard import HEADERS, Guard
from scheduler.web.ui.render import render
from scheduler.web.ui.words import as_html, as_text, fault_in_field

BODY_BYTES = 512 * 1024  # room for the largest conf, however it is escaped
_STATUS: dict[type, int] = {Forbidden: 403, NotFound: 404, Conflict: 409, Repeated: 409, Unavailable: 503}
_JSON = "application/json"
_PAGES = "dag_list dag_page plan_page code_pages project_pages lineage_page "
_PAGES += "backfill_dialog backfill_page run_page run_dialogs log_page"
_SILENT: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def make_app(ws: Workspace, token: str) -> FastAPI:
    app = FastAPI(title="minisched", version=version("minisched"), docs_url=None, redoc_url=None, telemetry=_SILENT)
    root = app.state.root = urlsplit(ws.project.settings.web_url).path
    app.servers = [{"url": root}] if root else []
    app.state.workspace, guard = ws, Guard(ws, token)
    app.include_router(routes.router)
    for name in _PAGES.split():
        app.include_router(import_module(f"{ui.__name__}.{name}").router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(ui.__file__).with_name("static")))
    for kind in (UserError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_BYTES)

    @app.middleware("http")
    async def guarded(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        if root:
            under_path.strip(request, root)
        for_program = request.scope["path"].startswith("/api/")
        try:
            request.state.holder = await run_in_threadpool(guard.check, request)
            response = await proceed(request)
            is_json = response.headers.get("content-type") == _JSON
            if is_json and for_program:
                response = await _rewritten(response, partial(_masked, ws))
            elif is_json and root and request.method == "POST":
                response = await _rewritten(response, partial(under_path.answer_rooted, root=root))
            elif root:
                under_path.redirect_rooted(response, root)
        except (HTTPException, Unavailable) as error:
            response = _refused(request, error)
        if response.status_code == 413:
            response = _refused(request, HTTPException(413, f"The request is over {BODY_BYTES // 1024} KiB."))
        is_static = request.scope.get("root_path", "").endswith("/static")
        response.headers.update(HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"})
        return response

    @app.get("/login", include_in_schema=False)
    def follow_link(request: Request, token: str = "") -> Response:
        return guard.sign_in(request, token, RedirectResponse("/", 303)) if token else render(request, "login.html")

    @app.post("/login", include_in_schema=False)
    def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
        return guard.sign_in(request, token, Response(json.dumps({"reload": True}), media_type=_JSON))

    @app.post("/logout", include_in_schema=False)
    def sign_out(request: Request) -> Response:
        return guard.sign_out(request, Response(json.dumps({"go": "/login"}), media_type=_JSON))

    return app


async def _rewritten(reply: Any, rewrite: Callable[[bytes], str]) -> Response:
    shown = await run_in_threadpool(rewrite, b"".join([chunk async for chunk in reply.body_iterator]))
    del reply.headers["content-length"]
    return Response(shown, reply.status_code, reply.headers)


def _masked(ws: Workspace, body: bytes) -> str:
    """Mask every reply of the API here, so that no route can forget to."""
    return json.dumps(masked_rows(json.loads(body), cache(partial(masker, ws))))


def _refused(request: Request, error: Exception) -> Response:
    status = _STATUS.get(type(error), 422)
    headers = None
    message = error.message if isinstance(error, UserError) else (str(error),)
    faults: list[dict[str, Any]] = [{"type": "value_error", "loc": [], "msg": plain(message)}]
    if isinstance(error, RequestValidationError):
        faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()]
        message = (" ".join(map(fault_in_field, faults)),)
    elif isinstance(error, HTTPException):
        status, headers, message = error.status_code, error.headers, (error.detail,)
    for_program = request.scope["path"].startswith("/api/")
    if request.method == "GET" and "text/html" in request.headers.get("accept", "") and not for_program:
        tried = request.scope["path"] == "/login"
        template = "login.html" if status == 401 else "error.html"
        page = render(request, template, message=message, status=status, tried=tried)
        page.status_code = status
        return page
    if for_program:
        body = json.dumps({"detail": faults if status == 422 else plain(message)})
    else:
        body = json.dumps({"detail": as_text(message), "html": as_html(message), "done": isinstance(error, Repeated)})
    return Response(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else headers, _JSON)
