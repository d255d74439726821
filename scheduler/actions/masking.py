"""A masker that knows all of a project's secrets. A task's own knows only those that the task was given."""

import os
from contextlib import suppress
from functools import lru_cache

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import UserError
from scheduler.common.masking import Masker, secrets_in, secrets_in_environment, secrets_of_connection, stray
from scheduler.common.project import SECRET_SETTINGS, Project
from scheduler.store.secrets import Cipher, Sealed, all_sealed


def masker(ws: Workspace) -> Masker:
    sealed: tuple[Sealed, ...] = ()
    with suppress(UserError), ws.db.read() as tx:  # Without the database, there is nothing of a task's to show.
        sealed = all_sealed(tx)
    return _with_stored(masker_without_database(ws), ws.project, sealed)


def masker_without_database(ws: Workspace) -> Masker:
    """Return a masker for where waiting on the database would do harm. It lacks what is stored there."""
    own = [ws.db.url.password, *(getattr(ws.project.settings, name) for name in SECRET_SETTINGS)]
    found = [*secrets_in(own, "secret"), *secrets_in(ws.project.settings.storage_url)]
    return _knowing(frozenset([*stray(found), *secrets_in_environment(os.environ)]))


_knowing = lru_cache(maxsize=1)(Masker().knowing)


@lru_cache(maxsize=1)  # A page asks every few seconds, and decrypting is the slow part.
def _with_stored(base: Masker, project: Project, sealed: tuple[Sealed, ...]) -> Masker:
    found: list[str] = []
    cipher = Cipher(project)
    for kind, name, token in sealed:
        with suppress(UserError):  # It was stored with another key, so no task has had it.
            body = cipher.open(token)
            found += secrets_in(body["value"], name) if kind == "variable" else secrets_of_connection(body)
    return base.knowing(stray(found))
