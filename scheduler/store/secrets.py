"""Variables and connections, encrypted with Fernet."""

import json
import os
import re
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import sqlalchemy as sa

from scheduler.common.errors import UserError
from scheduler.common.project import STATE_FOLDER, Project
from scheduler.core.model.spec import Json
from scheduler.store import tables as t

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

Kind = Literal["variable", "connection"]
_c = t.secret.c
# 32 bytes in either alphabet of base64. Quotes may have come along, from a .env file or from Python's b'...'.
_KEY = re.compile(r"""\s*(?:b?["'])?([\w+/-]{43})=?["']?\s*""", re.ASCII)


class Sealed(NamedTuple):
    kind: Kind
    name: str
    token: str


def all_sealed(tx: sa.Connection) -> tuple[Sealed, ...]:
    return tuple(Sealed(*row) for row in tx.execute(sa.select(_c.kind, _c.name, _c.token).order_by(_c.kind, _c.name)))


class Cipher:
    """The project's key. Only using it imports cryptography."""

    def __init__(self, project: Project) -> None:
        self._setting = project.settings.fernet_key
        self._file = project.home / STATE_FOLDER / "fernet.key"

    def ensure_key(self) -> None:
        from cryptography.fernet import Fernet

        if self._setting or self._file.exists():
            return
        draft = self._file.with_suffix(".new")
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(Fernet.generate_key())
            file.flush()
            os.fsync(file.fileno())
        draft.rename(self._file)

    def seal(self, body: Json) -> str:
        return self._fernet.encrypt(json.dumps(body).encode()).decode()

    def open(self, token: str) -> Json:
        from cryptography.fernet import InvalidToken

        with suppress(InvalidToken, FileNotFoundError):
            return dict(json.loads(self._fernet.decrypt(token)))
        remedy = f"Set fernet_key to that key, or restore {self._file}."
        raise UserError(f"The stored variables and connections were encrypted with another key. {remedy}")

    @cached_property
    def _fernet(self) -> "MultiFernet":
        """As in Airflow, older keys may follow the first, after commas."""
        from cryptography.fernet import Fernet, MultiFernet

        keys = []
        for text in (self._setting or self._file.read_text("utf-8-sig", "replace")).split(","):
            if not (key := _KEY.fullmatch(text)):
                where = "fernet_key" if self._setting else self._file
                raise UserError(f"{where} must be 32 bytes in base64, as `openssl rand -base64 32` makes.")
            keys.append(Fernet(key[1].replace("+", "-").replace("/", "_") + "="))
        return MultiFernet(keys)


class Secrets:
    def __init__(self, project: Project, tx: sa.Connection, kind: Kind) -> None:
        self._cipher, self._tx, self._kind = Cipher(project), tx, kind

    def names(self) -> list[str]:
        return sorted(self._tx.scalars(sa.select(_c.name).where(_c.kind == self._kind)))

    def get(self, name: str) -> Json | None:
        token = self._tx.scalar(sa.select(_c.token).where(_c.kind == self._kind, _c.name == name))
        return None if token is None else self._cipher.open(token)

    def save(self, name: str, body: Json) -> None:
        # What is written with another key than the rest could be read by no scheduler.
        self.delete(name)
        if other := self._tx.scalar(sa.select(_c.token).limit(1)):
            self._cipher.open(other)
        else:
            self._cipher.ensure_key()
        token = self._cipher.seal(body)
        self._tx.execute(t.secret.insert(), {"kind": self._kind, "name": name, "token": token})

    def delete(self, name: str) -> bool:
        return bool(self._tx.execute(t.secret.delete().where(_c.kind == self._kind, _c.name == name)).rowcount)
