"""Named tokens, and signing in with any token."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Conflict, Invalid, NotFound, suggest
from scheduler.common.records import Token
from scheduler.store import tokens

MAIN = "web_token"  # what the audit log calls the project's own token
SESSION_LIFE = timedelta(days=30)


class Holder(NamedTuple):
    """Whoever has shown a token."""

    name: str
    read_only: bool = False
    dags: Sequence[str] | None = None


def _hash(secret: str) -> str:
    """These secrets are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add(ws: Workspace, name: str, *, read_only: bool, dags: Sequence[str] = ()) -> str:
    """Return the new token's secret, which can't be had again."""
    if name == MAIN or not re.fullmatch(r"\w[\w.@ -]{0,99}", name):
        raise Invalid(f"A token can't be called {name[:100]!r}. Use up to 100 letters, digits, spaces and . _ - @.")
    patterns = [pattern for text in dags for pattern in text.replace(",", " ").split() or [""]]
    if "" in patterns or (patterns and read_only):
        raise Invalid("A token is read-only, or has patterns of DAG ids such as 'team_a_*', or may change everything.")
    secret = "ms_" + secrets.token_urlsafe(32)
    with ws.db.write() as tx:
        if any(token.name == name for token in tokens.listed(tx)):
            raise Conflict(f"There is a token {name!r} already. Delete it first, or choose another name.")
        tokens.insert(
            tx, Token(name=name, hash=_hash(secret), read_only=read_only, dags=patterns or None, created_at=ws.now())
        )
        ws.record(
            tx, "tokens add", target=f"{name} ({', '.join(patterns) or 'read-only'})" if read_only or patterns else name
        )
    return secret


def listed(ws: Workspace) -> list[Token]:
    with ws.db.read() as tx:
        return tokens.listed(tx)


def delete(ws: Workspace, name: str) -> None:
    with ws.db.write() as tx:
        if not tokens.delete(tx, name):
            raise NotFound(f"There is no token {name!r}.{suggest(name, (token.name for token in tokens.listed(tx)))}")
        ws.record(tx, "tokens delete", target=name)


class Keys:
    """Checks secrets. `main` is the project's own token, and changing it ends every session."""

    def __init__(self, ws: Workspace, main: str) -> None:
        self._ws, self._main = ws, main

    def holder_of_token(self, secret: str) -> Holder | None:
        if hmac.compare_digest(digest := _hash(secret.strip()), _hash(self._main)):
            return Holder(MAIN)
        with self._ws.db.read() as tx:
            token = tokens.with_hash(tx, digest)
        return Holder(token.name, token.read_only, token.dags) if token else None

    def holder_of_session(self, cookie: str) -> Holder | None:
        with self._ws.db.read() as tx:
            found = tokens.session(tx, _hash(cookie + self._main), self._ws.now())
        return Holder(found[0] or MAIN, *found[1:]) if found else None

    def sign_in(self, holder: Holder) -> str:
        """Return a new session's cookie."""
        cookie, now = secrets.token_urlsafe(32), self._ws.now()
        with self._ws.db.write() as tx:
            name = None if holder.name == MAIN else holder.name
            tokens.open_session(tx, _hash(cookie + self._main), name, now, now + SESSION_LIFE)
        return cookie

    def sign_out(self, cookie: str) -> None:
        with self._ws.db.write() as tx:
            tokens.close_session(tx, _hash(cookie + self._main))
