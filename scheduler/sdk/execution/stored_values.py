"""The parts of XComs that go to the storage: data frames as Parquet, and JSON that is too big for the database."""

import secrets
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from scheduler.common import storage
from scheduler.common.errors import Unavailable, UserError
from scheduler.common.limits import STORED_XCOM_BYTES, XCOM_BYTES
from scheduler.common.project import task_file_name
from scheduler.common.storage import Storage
from scheduler.common.workloads import Workload
from scheduler.core.model.spec import Json
from scheduler.sdk import host
from scheduler.sdk.exceptions import FailTask, TaskError
from scheduler.sdk.execution import frames, xcom

T = TypeVar("T")
Waiting = Callable[[str | None], None]  # is told what the task waits for, and that it goes on
_RETRY_SECONDS = 1


def keep_frame(workload: Workload | None, waiting: Waiting, form: str, frame: Any) -> Json:
    """Return what stands for it in the database."""
    write = frames.writer(form, frame)
    return {"form": form, "rows": len(frame), "key": _keep(workload, waiting, "a data frame", ".parquet", write)}


def keep_text(workload: Workload | None, waiting: Waiting, text: str) -> Json:
    if len(text) > STORED_XCOM_BYTES:
        fact = f"an XCom of its is {len(text):,} bytes of JSON, and the limit is {STORED_XCOM_BYTES:,}."
        raise FailTask(f"{fact} Return a data frame, or a path to the data.")
    what = f"an XCom past {XCOM_BYTES >> 20} MiB"
    key = _keep(workload, waiting, what, ".json", lambda file: file.write(text.encode()))
    return {"form": "json", "bytes": len(text), "key": key}


def _keep(workload: Workload | None, waiting: Waiting, what: str, suffix: str, write: Callable[[BinaryIO], Any]) -> str:
    if not (workload and host.project):
        raise FailTask(f"only a running task can push {what}")
    if workload.worker and not host.project.storage_is_shared:
        fact = f"{what} goes to the storage, and other workers can't read this one's."
        raise FailTask(f"{fact} Set storage_url on all hosts, as to s3://bucket/minisched or to a shared folder.")
    store, top = Storage(host.project), host.scratch or host.stored().storage_folder()
    folder = f"{top}/{storage.XCOMS}/{workload.run_number}/{task_file_name(workload.task_id, workload.map_index)}"
    key = f"{folder}/{workload.try_number}-{secrets.token_hex(6)}{suffix}"

    def replace_earlier() -> None:
        with storage.open_to_write(store.path(key)) as file:
            write(file)
        for other in () if host.scratch else storage.entries(store.path(folder)):
            if not other.name.startswith(f"{workload.try_number}-"):  # This try has made the database forget it.
                storage.remove(other)

    _patiently(store, waiting, replace_earlier)
    return key


def fetch(waiting: Waiting, with_frames: bool, stored: Json) -> Any:
    if not (with_frames or stored["form"] == "json"):
        return stored
    assert host.project
    store = Storage(host.project)
    content = _patiently(store, waiting, partial(_read, store.path, stored["key"]))
    if content is None:
        fact = f"an XCom's file {stored['key']} is not in the storage {store.name}."
        raise TaskError(f"{fact} See that all hosts share one storage_url, or clear the task that returned it.")
    if stored["form"] == "json":
        return xcom.decode(content.decode(), partial(fetch, waiting, with_frames))
    return frames.read(stored["form"], content)


def _read(path_of: Callable[[str], Path], key: str) -> bytes | None:
    try:
        return path_of(key).read_bytes()
    except FileNotFoundError:
        return None


def _patiently(store: Storage, waiting: Waiting, action: Callable[[], T]) -> T:
    """The task's work is not thrown away for an outage."""
    has_waited = False
    while True:
        try:
            with store.explained():
                result = action()
        except UserError as error:
            if not isinstance(error, Unavailable) or error.lasting:
                raise TaskError(str(error)) from None
            if not has_waited:
                print(f"[minisched] {error} Waiting for it.", file=sys.stderr)
                waiting(f"the storage {store.name}, which can't be used just now")
            has_waited = True
            time.sleep(_RETRY_SECONDS)
        else:
            if has_waited:
                waiting(None)
            return result
