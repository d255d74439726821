"""Tells DAG files from the scripts and archives that merely live beside them. Reading a file runs it."""

import codecs
import json
import re

_SIGNS = re.compile(
    rb"^[ \t]*(from|import)\s+(airflow|scheduler)\b|(?<![a-z])dag(?![a-z])|(make|build|create|generate|load)_dags",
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


def modules_in_zip(path: str) -> list[str]:
    """Return the names of the Python files at the root of an archive. Nothing is unpacked."""
    import zipfile

    with zipfile.ZipFile(path) as archive:
        return sorted(name for name in archive.namelist() if name.endswith(".py") and "/" not in name)


def dag_files_in_zip(path: str) -> list[str]:
    import zipfile

    found = []
    with zipfile.ZipFile(path) as archive:
        for name in modules_in_zip(path):
            with archive.open(name) as file:
                if looks_like_dag_file(file.read(MOST_BYTES)):
                    found.append(name)
    return found
