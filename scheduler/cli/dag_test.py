"""What `dags test` prints while it runs."""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from scheduler.cli.output import masker, note
from scheduler.cli.words import worded
from scheduler.common.project import Project
from scheduler.core.model.records import UNMAPPED, task_name

_SHOWN = "task_ended", "callback_ran", "callback_failed", "task_not_started", "dag_warning"


class OutputLog:
    """Prints each attempt's output when it has ended, so that tasks side by side don't mix theirs."""

    def __init__(self, out: BinaryIO, project: Project) -> None:
        self._out = out
        self._project = project
        self._printed: dict[Path, int] = {}

    def info(self, event: str, **details: Any) -> None:
        if event == "preload_failed":
            note(f"--- Tasks go on without preloading {details['module']}: {details['reason']}")
        if event not in _SHOWN:
            return
        details = worded(details)
        task_id = details.get("task_id", "(dag)")
        index = details.get("map_index", UNMAPPED)
        what = details.get("state") or details.get("warning") or details.get("reason") or event
        if again := details.get("retry_at"):
            what += f", and runs again at {again:%H:%M:%S} UTC (Ctrl-C stops the test)"
        note(f"--- {task_name(task_id, index, details.get('map_key'))}: {what}")
        try_number = details.get("try_number", 1)
        self._print(self._project.log_file(details["dag_id"], details.get("run_id", ""), task_id, index, try_number))

    warning = error = info

    def _print(self, path: Path) -> None:
        with suppress(FileNotFoundError), path.open("rb") as file:
            file.seek(self._printed.get(path, 0))
            mask, held = masker(), b""
            while chunk := file.read(1 << 20):
                shown, held = mask.part_of_stream(held + chunk)
                self._out.write(shown)
            self._out.write(mask.data(held))
            self._out.flush()
            self._printed[path] = file.tell()
