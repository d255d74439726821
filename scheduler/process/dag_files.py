"""Tells DAG files from the scripts and archives that merely live beside them. Reading a file runs it."""

import codecs
import re

_SIGNS = re.compile(
    rb"^\s*(from|import)\s+(airflow|scheduler)\b|(?<![a-z])dag(?![a-z])|(make|build|create|generate|load)_dags",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_BYTES = 4 * 1024**2  # No more than this is read of a file in an archive.


def looks_like_dag_file(source: bytes) -> bool:
    # With a NUL it is UTF-16 or the like, which is better reported than passed over.
    if b"\0" in source:
        return True
    return bool(_SIGNS.search(source.removeprefix(codecs.BOM_UTF8)))


def dag_files_in_zip(path: str) -> list[str]:
    """Return the names of the DAG files at the root of an archive. One that can't be opened has none."""
    import zipfile
    import zlib

    found = []
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.endswith(".py") and "/" not in name:
                    with archive.open(name) as file:
                        if looks_like_dag_file(file.read(_MOST_BYTES)):
                            found.append(name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return []
    return found
