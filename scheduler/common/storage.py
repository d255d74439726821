"""The storage, which has the values that the database can't hold and, if it is shared, whole logs.

    PROJECT/xcoms/RUN/TASK/TRY-RANDOM.parquet or .json
    PROJECT/logs/RUN/TASK.TRY/OFFSET.log

PROJECT and RUN come from the database. So projects and their copies can share an address, and a rename moves nothing.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from scheduler.common.errors import Unavailable, UserError, extra
from scheduler.common.masking import Masker
from scheduler.common.project import Project

XCOMS, LOGS = "xcoms", "logs"
_LASTING = PermissionError, FileNotFoundError, FileExistsError, NotADirectoryError
_OUTAGE = re.compile("Connect|Timeout")  # in the name of a client's own error


class Storage:
    def __init__(self, project: Project) -> None:
        self._url = project.settings.storage_url
        self._folder = project.home / os.path.expanduser(self._url or ".minisched/storage")
        self.name = Masker()(self._url) or str(self._folder)

    def path(self, key: str) -> Path:
        """The key of a test's value is a whole path on this machine."""
        if "://" not in self._url or key.startswith("/"):
            return self._folder / key
        with extra("storage"):
            from upath import UPath
        return cast(Path, UPath(self._url, use_listings_cache=False) / key)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Each kind of storage has errors of its own."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            may_pass = isinstance(error, OSError) or bool(_OUTAGE.search(type(error).__name__))
            cause = Masker()(f"{type(error).__name__}: {error}").rstrip(".")
            fact = f"The storage {self.name} can't be used: {cause}."
            raise Unavailable(fact, lasting=isinstance(error, _LASTING) or not may_pass) from None


def entries(folder: Path) -> list[Path]:
    with suppress(FileNotFoundError):
        return list(folder.iterdir())
    return []


def open_to_read(path: Path) -> BinaryIO:
    options: dict[str, Any] = {} if isinstance(path, os.PathLike) else {"cache_type": "none"}  # or it reads far ahead
    return cast(BinaryIO, path.open("rb", **options))


@contextmanager
def open_to_write(path: Path) -> Iterator[BinaryIO]:
    """Once this has ended, the file survives a power cut."""
    if not isinstance(path, os.PathLike):
        from upath.implementations.cloud import CloudPath

        if not isinstance(path, CloudPath):  # There it would only make a mistyped bucket.
            path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            yield file
        return
    new = [folder for folder in path.parents if not folder.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    for made in (path, *new):
        descriptor = os.open(made.parent, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def remove(path: Path) -> None:
    """Remove a file, or a folder with all that is in it."""
    with suppress(FileNotFoundError):
        if not isinstance(path, os.PathLike):
            path.fs.rm(path.path, recursive=True)
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def remove_if_empty(folder: Path) -> None:
    """An object store has no such folders."""
    if isinstance(folder, os.PathLike):
        with suppress(OSError):
            os.rmdir(folder)
