"""Reading an attempt's log: from what a worker stored in the database, the file here, and a shared storage."""

import codecs
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scheduler.actions.masking import masker
from scheduler.actions.runs import find_run
from scheduler.actions.tasks import check_task
from scheduler.actions.workspace import Workspace
from scheduler.common import storage
from scheduler.common.errors import NotFound, UserError
from scheduler.common.limits import REMOTE_LOG_BYTES
from scheduler.common.masking import Masker, secrets_in
from scheduler.common.messages import Field
from scheduler.common.records import LogKey
from scheduler.common.storage import Storage
from scheduler.core.model.records import UNMAPPED, Run, TaskInstance
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import BUSY_TASK, ENDED_TASK, MID_TRY, OPEN_RUN
from scheduler.core.runs import task_store as tasks
from scheduler.store import control, logs

PIECE_BYTES = 256 * 1024
_LONG_LINE = 4096  # bytes; a longer line may be cut between two pieces
_INSIDE_CHARACTER = bytes(range(0x80, 0xC0))


class Piece(NamedTuple):
    data: bytes
    start: int
    end: int  # Masking changes the data's length, so this doesn't follow from it.
    first: int  # where what is kept of the log begins
    size: int
    running: bool

    @property
    def loss(self) -> str:
        kept = f"Of a task on a worker, the last {REMOTE_LOG_BYTES // 1024**2} MiB are kept."
        return f"The log before byte {self.first:,} is gone. {kept} A shared storage_url gets all of it."


class _Part(NamedTuple):
    """A stretch of a log that one place has."""

    start: int
    end: int
    read: Callable[[int, int], bytes]
    is_stored: bool = False  # in the storage


def find_task(ws: Workspace, spec: DagSpec, run_name: str, task_id: str, map_index: int) -> tuple[Run, TaskInstance]:
    with ws.db.read() as tx:
        run = find_run(tx, spec, run_name)
        rows = {task.map_index: task for task in tasks.of_run(tx, run.id) if task.task_id == task_id}
        if map_index in rows:
            return run, rows[map_index]
        tries = tasks.last_tries(tx, run.id).get((task_id, map_index), 0)
    if rows:
        absent = f"Task {task_id!r} has no map index {map_index}."
        if UNMAPPED in rows:
            raise NotFound(f"{absent} Leave out ", Field.MAP_INDEX, ".")
        raise NotFound(f"{absent} Give ", Field.MAP_INDEX, f", from 0 to {max(rows)}.")
    if not tries:
        check_task(spec, task_id)
    return run, TaskInstance(run=run.id, task_id=task_id, map_index=map_index, try_number=tries)


def _read_piece(ws: Workspace, run: Run, task: TaskInstance, try_number: int | None, start: int | None = None) -> Piece:
    """Read a piece of a try's log. The defaults are the latest try, and the log's end."""
    wanted = try_number or task.try_number
    if not 0 < wanted <= task.try_number:
        had = f"it has had {task.try_number}" if task.try_number else f"it is {task.state} and has never run"
        raise NotFound(f"Task {task.task_id!r} of run {run.run_id} has no log of a try {wanted or 1}: {had}.")
    key = LogKey(run.dag_id, run.run_id, task.task_id, task.map_index, wanted)
    path, running = ws.project.log_file(*key), task.try_number == wanted and task.state in BUSY_TASK | MID_TRY
    with ws.db.read() as tx:
        span = logs.span(tx, key)
        parts = [_Part(*span, partial(logs.read, tx, key))] if span else []
        if path.exists():
            parts.append(_part_in(path, span[1] if span else 0))
        if ws.project.storage_is_shared and not (parts and parts[0].start == 0):
            folder = control.storage_folder(tx, ws.project)
            parts += _stored_parts(ws, folder, f"{storage.LOGS}/{run.id}/{path.stem}", bool(parts))
        if not (parts or running):
            raise NotFound(f"There is no log at {path}. It was pruned, or the task ran on another host or in Airflow.")
        first = size = max((part.end for part in parts), default=0)
        for part in sorted(parts, key=lambda part: part.end, reverse=True):
            first = min(first, part.start) if part.end >= first else first
        start = min(max(first, size - PIECE_BYTES if start is None else start), size)
        data, end = b"", min(start + PIECE_BYTES, size)
        for part in sorted(parts, key=lambda part: part.start):
            if part.start <= start + len(data) < min(part.end, end):
                with Storage(ws.project).explained() if part.is_stored else nullcontext():
                    data += part.read(start + len(data), min(part.end, end))
    return Piece(data, start, start + len(data), first, size, running)


def _part_in(path: Path, offset: int) -> _Part:
    def read(start: int, end: int) -> bytes:
        with storage.open_to_read(path) as file:
            file.seek(start - offset)
            return file.read(end - start)

    return _Part(offset, offset + path.stat().st_size, read)


def _stored_parts(ws: Workspace, folder: str, key: str, has_others: bool) -> list[_Part]:
    store = Storage(ws.project)
    try:
        with store.explained():
            files = storage.entries(store.path(f"{folder}/{key}")) or _files_of_other_copies(store, folder, key)
            return [_part_in(one, int(one.stem))._replace(is_stored=True) for one in files]
    except UserError as error:
        if not has_others:
            raise NotFound(f"The log is not on this host. {error}") from None
        ws.note(str(error))
    return []


def _files_of_other_copies(store: Storage, folder: str, key: str) -> list[Path]:
    """A copied database finds older logs in its original's folder, whose name begins with the same project id."""
    project_id = folder.partition("-")[0]
    for other in storage.entries(store.path("")):
        if other.name.partition("-")[0] == project_id and (files := storage.entries(other / key)):
            return files
    return []


def read_lines(
    ws: Workspace, run: Run, task: TaskInstance, try_number: int | None, start: int | None, end: int | None = None
) -> Piece:
    """Read the piece from `start` on, or else the one before `end`, and trim it to whole lines and characters."""
    piece = _read_piece(ws, run, task, try_number, start if end is None else max(end - PIECE_BYTES, 0))
    data = piece.data if end is None else piece.data[: max(end - piece.start, 0)]
    if piece.start + len(data) < piece.size:
        data = data[: data.rfind(b"\n", -_LONG_LINE) + 1 or None]
    if piece.running or piece.start + len(data) < piece.size:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        decoder.decode(data[-3:])
        data = data[: len(data) - len(decoder.getstate()[0])]
    skip = len(data[:3]) - len(data[:3].lstrip(_INSIDE_CHARACTER)) if piece.start else 0
    if start is None and piece.start > piece.first:
        skip = data.find(b"\n", 0, _LONG_LINE) + 1 or skip
    shown = _masker(ws, run).data(data[skip:])
    return piece._replace(data=shown, start=piece.start + skip, end=piece.start + len(data))


def _masker(ws: Workspace, run: Run) -> Masker:
    """A task masks only what it was given. It may also print a secret that came to it in an XCom or a file."""
    return masker(ws).knowing(secrets_in(run.conf))


def read_log(
    ws: Workspace, dag_id: str, task_id: str, run_name: str, try_number: int | None, map_index: int, *, follow: bool
) -> Iterator[bytes]:
    """Yield an attempt's output. With `follow`, wait for it to start and go on until it ends."""
    _, spec = ws.dag(dag_id)
    run, task = find_task(ws, spec, run_name, task_id, map_index)
    while follow and not try_number and not task.start_date and task.state not in ENDED_TASK and run.state in OPEN_RUN:
        time.sleep(0.2)
        run, task = find_task(ws, spec, run_name, task_id, map_index)
    wanted, position = try_number or task.try_number, 0
    mask, held = _masker(ws, run), b""
    while True:
        piece = _read_piece(ws, run, task, wanted, position)
        if piece.start > position:
            ws.note(piece.loss)
        shown, held = mask.part_of_stream(held + piece.data)
        yield shown
        if (position := piece.end) >= piece.size:
            if not (follow and piece.running):
                yield mask.data(held)
                return
            time.sleep(0.2)
            run, task = find_task(ws, spec, run_name, task_id, map_index)
