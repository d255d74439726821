"""Who may ask: anyone with the token, as a bearer header or by the cookie that signing in gives."""

import hashlib
import hmac

from fastapi import HTTPException, Request, Response

_OPEN = "/api/v2/monitor/health", "/login"
_COOKIE_SECONDS = 30 * 86400
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.strip().encode(errors="replace"), wanted.encode())


class Guard:
    def __init__(self, token: str) -> None:
        self._token = token
        # Browsers share cookies among a host's ports. So this one is not the token, and each project has its own.
        self._session = hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()
        self._cookie = "minisched-" + hmac.new(token.encode(), b"name", hashlib.sha256).hexdigest()[:8]

    def check(self, request: Request) -> None:
        path = request.scope["path"]
        if path in _OPEN or path.startswith("/static/"):
            return
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer, self._token):
            return
        if not _same(request.cookies.get(self._cookie, ""), self._session):
            raise HTTPException(401, "Sign in, or send the token as `Authorization: Bearer TOKEN`.")
        if request.method not in ("GET", "HEAD") and not _from_our_page(request):
            raise HTTPException(403, "The request came from another site, so nothing was changed.")

    def sign_in(self, request: Request, token: str, response: Response) -> Response:
        if not _same(token, self._token):
            raise HTTPException(401, "That is not the token.")
        secure = request.url.scheme == "https"
        response.set_cookie(self._cookie, self._session, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)
        return response

    def sign_out(self, response: Response) -> Response:
        response.delete_cookie(self._cookie)
        return response


def _from_our_page(request: Request) -> bool:
    """A browser says where a request comes from, and no script can make it say otherwise."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.headers.get("host", "none")
