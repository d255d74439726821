"""Variables and connections, encrypted with Fernet."""

import json
import os
from contextlib import suppress
from typing import Literal

import sqlalchemy as sa
from cryptography.fernet import Fernet, InvalidToken

from scheduler.model.errors import UserError
from scheduler.model.project import STATE_FOLDER, Project
from scheduler.model.spec import Json
from scheduler.store import tables as t

Kind = Literal["variable", "connection"]
_c = t.secret.c


class Secrets:
    def __init__(self, project: Project, tx: sa.Connection, kind: Kind) -> None:
        self._project, self._tx, self._kind = project, tx, kind
        self._key_file = project.home / STATE_FOLDER / "fernet.key"

    def names(self) -> list[str]:
        return sorted(self._tx.scalars(sa.select(_c.name).where(_c.kind == self._kind)))

    def get(self, name: str) -> Json | None:
        token = self._tx.scalar(sa.select(_c.token).where(_c.kind == self._kind, _c.name == name))
        return None if token is None else self._open(token)

    def save(self, name: str, body: Json) -> None:
        # What is written with another key than the rest could be read by no scheduler.
        self.delete(name)
        if other := self._tx.scalar(sa.select(_c.token).limit(1)):
            self._open(other)
        elif not (self._project.settings.fernet_key or self._key_file.exists()):
            self._make_key()
        token = self._fernet().encrypt(json.dumps(body).encode()).decode()
        self._tx.execute(t.secret.insert(), {"kind": self._kind, "name": name, "token": token})

    def delete(self, name: str) -> bool:
        return bool(self._tx.execute(t.secret.delete().where(_c.kind == self._kind, _c.name == name)).rowcount)

    def _make_key(self) -> None:
        draft = self._key_file.with_suffix(".new")
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(Fernet.generate_key())
            file.flush()
            os.fsync(file.fileno())
        draft.rename(self._key_file)

    def _fernet(self) -> Fernet:
        try:
            return Fernet(self._project.settings.fernet_key or self._key_file.read_bytes())
        except ValueError:
            raise UserError("fernet_key must be 32 bytes in base64, as `openssl rand -base64 32` makes.") from None

    def _open(self, token: str) -> Json:
        with suppress(InvalidToken, FileNotFoundError):
            return dict(json.loads(self._fernet().decrypt(token)))
        raise UserError(
            "The stored variables and connections were encrypted with another key. "
            f"Set fernet_key to that key, or restore {self._key_file}."
        )
