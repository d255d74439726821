"""Who may ask: anyone with a token, as a bearer header or by the cookie that signing in gives."""

import hashlib
import hmac
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response

from scheduler.actions.tokens import SESSION_LIFE, Holder, Keys
from scheduler.actions.workspace import Workspace

_OPEN = "/api/v2/monitor/health", "/login"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard:
    def __init__(self, ws: Workspace, token: str) -> None:
        self._keys = Keys(ws, token)
        self._site = urlsplit(ws.project.settings.web_url)
        # Browsers share cookies among a host's ports, so each project has its own.
        self._cookie = "minisched-" + hmac.new(token.encode(), b"name", hashlib.sha256).hexdigest()[:8]

    def check(self, request: Request) -> Holder | None:
        """Return who asks, or none where anyone may."""
        path = request.scope["path"]
        if path in _OPEN or path.startswith("/static/"):
            return None
        is_change = request.method not in ("GET", "HEAD")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        holder = self._keys.holder_of_token(bearer) if scheme.lower() == "bearer" else None
        if not holder and (cookie := request.cookies.get(self._cookie)):
            holder = self._keys.holder_of_session(cookie)
            if holder and is_change and not _from_our_page(request, self._site.netloc):
                raise HTTPException(403, "The request came from another site, so nothing was changed.")
        if not holder:
            for_programs = "Send a token as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, for_programs if path.startswith("/api/") else "You are signed out. Sign in again.")
        if holder.read_only and is_change and path != "/logout":
            raise HTTPException(403, f"The token {holder.name!r} is read-only, so nothing was changed.")
        return holder

    def sign_in(self, request: Request, token: str, response: Response) -> Response:
        if not (holder := self._keys.holder_of_token(token)):
            raise HTTPException(401, "That is not a token of this project.")
        seconds, secure = int(SESSION_LIFE.total_seconds()), request.url.scheme == "https"
        cookie = self._keys.sign_in(holder)
        response.set_cookie(
            self._cookie, cookie, seconds, path=self._site.path or "/", httponly=True, samesite="lax", secure=secure
        )
        return response

    def sign_out(self, request: Request, response: Response) -> Response:
        self._keys.sign_out(request.cookies.get(self._cookie, ""))
        response.delete_cookie(self._cookie, self._site.path or "/")
        response.headers["Clear-Site-Data"] = '"cache"'
        return response


def _from_our_page(request: Request, public_host: str) -> bool:
    """A browser says where a request comes from, and no script can make it say otherwise."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] in (
        request.headers.get("host", "none"),
        public_host or "none",
    )
