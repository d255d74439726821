"""`ObjectStoragePath`: a path of universal-pathlib whose file system comes from a connection, when it is first used."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, Self

from fsspec import AbstractFileSystem, filesystem
from upath import UPath
from upath.extensions import ProxyUPath

from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import providers

_CONNECTION = "conn_id"  # among a path's options, so that every path that is made from it has it too
_WITH_CONNECTION = re.compile(r"^([\w+.-]+://)([^/:@]+)@")
_LOCAL = "", "file", "local"


def get_fs(scheme: str, conn_id: str | None = None, storage_options: Mapping[str, Any] | None = None) -> Any:
    return _file_system(scheme, conn_id, _Options(storage_options or {}), os.getpid())


class _Options(dict[str, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return len(self)


@cache
def _file_system(scheme: str, conn_id: str | None, options: _Options, _pid: int) -> Any:
    for _, name in () if scheme in _LOCAL else providers.offered("filesystems"):
        with suppress(ImportError):
            module = import_module(name)
            if scheme in module.schemes:
                break
    else:
        if conn_id and scheme not in _LOCAL:
            raise FailTask(f"no installed provider can open {scheme}:// with a connection. Install the one for it.")
        return filesystem(scheme or "file", **options)
    return module.get_fs(conn_id, dict(options))


class _Later:
    """Stands for a path's file system. A DAG file makes paths as it loads, and must not connect then."""

    def __init__(self, path: UPath) -> None:
        options = dict(path.storage_options)
        self._arguments = path.protocol, options.pop(_CONNECTION, None), options

    def __getattr__(self, name: str) -> Any:
        return getattr(get_fs(*self._arguments), name)


class ObjectStoragePath(ProxyUPath):
    def __init__(self, *parts: Any, protocol: str | None = None, conn_id: str | None = None, **options: Any) -> None:
        first, *rest = parts or [""]
        if isinstance(first, ObjectStoragePath):
            conn_id, options = conn_id or first.conn_id, {**first.storage_options, **options}
            first = str(first.__wrapped__)
        elif found := _WITH_CONNECTION.match(str(first)):
            conn_id, first = conn_id or found[2], _WITH_CONNECTION.sub(r"\1", str(first))
        path = UPath(first, *rest, protocol=protocol, **options, **{_CONNECTION: conn_id} if conn_id else {})
        self.__wrapped__ = self._from_upath(path).__wrapped__

    @classmethod
    def _from_upath(cls, path: UPath, /) -> Self:
        made = super()._from_upath(path)
        made.__wrapped__._fs_cached = _Later(made.__wrapped__)
        return made

    @property
    def conn_id(self) -> str | None:
        return self.__wrapped__.storage_options.get(_CONNECTION)

    @property
    def storage_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.__wrapped__.storage_options.items() if name != _CONNECTION}

    @property
    def fs(self) -> AbstractFileSystem:
        return get_fs(self.protocol, self.conn_id, self.storage_options)

    @property
    def bucket(self) -> str:
        return "" if self.protocol in _LOCAL else self.path.partition("/")[0]

    container = bucket

    @property
    def key(self) -> str:
        return self.path.removeprefix(self.bucket).lstrip("/")

    @property
    def namespace(self) -> str:
        return f"{self.protocol}://{self.bucket}" if self.bucket else self.protocol

    def __str__(self) -> str:
        text = str(self.__wrapped__)
        return text.replace("://", f"://{self.conn_id}@", 1) if self.conn_id else text

    def samestore(self, other: object) -> bool:
        return isinstance(other, ObjectStoragePath) and (self.protocol, self.conn_id) == (other.protocol, other.conn_id)

    def size(self) -> int:
        return int(self.fs.size(self.path))

    def checksum(self) -> int:
        return int(self.fs.checksum(self.path))

    def ukey(self) -> str:
        return str(self.fs.ukey(self.path))

    def read_block(self, offset: int, length: int, delimiter: bytes | None = None) -> bytes:
        return bytes(self.fs.read_block(self.path, offset, length, delimiter))

    def sign(self, expiration: int = 100, **options: Any) -> str:
        return str(self.fs.sign(self.path, expiration=expiration, **options))

    def replace(self, target: Any) -> Self:
        return self.rename(target)

    def copy(self, dst: Any, recursive: bool = False, **options: Any) -> None:  # type: ignore[override]
        """Within a store or to this machine, this is fsspec's copy. Between stores, a folder's files go under `dst`."""
        target = ObjectStoragePath(dst)
        if (is_folder := self.is_dir()) and not recursive:
            raise IsADirectoryError(f"{self} is a folder. Give recursive=True.")
        if self.samestore(target):
            self.fs.copy(self.path, target.path, recursive=recursive, **options)
        elif self.protocol in _LOCAL:
            target.fs.put(self.path, target.path, recursive=recursive, **options)
        elif target.protocol in _LOCAL:
            self.fs.get(self.path, target.path, recursive=recursive, **options)
        elif is_folder:
            for name in self.fs.find(self.path):
                inner = name.removeprefix(self.path).lstrip("/")
                (self / inner).copy(target / inner)
        else:
            with self.open("rb") as source, (target / self.name if target.is_dir() else target).open("wb") as sink:
                shutil.copyfileobj(source, sink)

    def move(self, path: Any, recursive: bool = False, **options: Any) -> None:  # type: ignore[override]
        if self.samestore(target := ObjectStoragePath(path)):
            self.fs.mv(self.path, target.path, recursive=recursive, **options)
        else:
            self.copy(target, recursive, **options)
            self.fs.rm(self.path, recursive=recursive)

    def copy_into(self, target_dir: Any, recursive: bool = False, **options: Any) -> None:  # type: ignore[override]
        self.copy(ObjectStoragePath(target_dir) / self.name, recursive, **options)

    def move_into(self, target_dir: Any, recursive: bool = False, **options: Any) -> None:  # type: ignore[override]
        self.move(ObjectStoragePath(target_dir) / self.name, recursive, **options)

    def serialize(self) -> dict[str, Any]:
        return {"path": str(self.__wrapped__), "conn_id": self.conn_id, "kwargs": self.storage_options}

    @classmethod
    def deserialize(cls, data: Mapping[str, Any], version: int = 1) -> Self:
        return cls(data["path"], conn_id=data["conn_id"], **data["kwargs"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).deserialize, (self.serialize(),)
