"""Tells DAG files from the scripts and archives that merely live beside them. Reading a file runs it."""

import codecs
import json
import re

from scheduler.common.limits import CODE_FILE_BYTES

_SIGNS = re.compile(
    rb"^[ \t]*(from|import)\s+([\w., ]*, *)?(airflow|scheduler)\b"
    rb"|(?<![a-z])dag(?![a-z])|(make|build|create|generate|load)_dags",
    re.IGNORECASE | re.MULTILINE,
)
MOST_BYTES = 4 * 1024**2  # No more than this is read of a file, to tell what it is.


def head_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(MOST_BYTES)


def wide_encoding(content: bytes) -> str | None:
    """Return the encoding of a text in UTF-16 or UTF-32, as Windows's tools write them."""
    encoding = json.detect_encoding(content)
    return None if encoding.startswith("utf-8") else encoding


def check_encoding(source: bytes, path: str) -> None:
    """Python itself would speak only of null bytes."""
    if encoding := wide_encoding(source):
        raise SyntaxError(f"the file is saved as {encoding.upper()}. Save it as UTF-8.", (path, 1, 1, ""))


def looks_like_dag_file(source: bytes) -> bool:
    # With a NUL it is UTF-16 or the like, which is better reported than passed over.
    return b"\0" in source or bool(_SIGNS.search(source.removeprefix(codecs.BOM_UTF8)))


def modules_in_zip(path: str) -> dict[str, bytes]:
    """Return the Python files of an archive. One that is too large is cut off just past the limit."""
    import zipfile

    with zipfile.ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".py"))
        return {name: archive.open(name).read(CODE_FILE_BYTES + 1) for name in names}


def top_modules_in_zip(path: str) -> list[str]:
    """Nothing is unpacked."""
    import zipfile

    with zipfile.ZipFile(path) as archive:
        return sorted(name for name in archive.namelist() if name.endswith(".py") and "/" not in name)
