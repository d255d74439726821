"""The entry point of every child process: `python -m scheduler.child server|job DESCRIPTOR`."""

import gc
import logging
import os
import signal
import socket
import sys
import traceback
from functools import cache
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NoReturn

from scheduler.compat import airflow
from scheduler.model.project import Project, Settings
from scheduler.process.channel import Channel
from scheduler.sdk import host
from scheduler.task_runner import jobs


def serve(control: socket.socket) -> None:
    """Fork a child for each socket that the scheduler sends, until the scheduler is gone."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # or each child's first collection would copy every page
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            control.close()
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            do_job(socket.socket(fileno=descriptors[0]))
        os.close(descriptors[0])


@cache
def connect(project: Project) -> host.Stored:
    from scheduler.actions.stored import StoredData  # only now, since it brings SQLAlchemy with it

    return StoredData(project)


def do_job(connection: socket.socket) -> NoReturn:
    try:
        connection.set_inheritable(False)
        channel = Channel(connection)
        if messages := channel.wait():
            job = messages[0]
            folders = {name: Path(path) for name, path in job["folders"].items()}
            project = Project(settings=Settings(**job["settings"]), **folders)
            host.project, host.connect = project, connect
            jobs.JOBS[job["job"]](jobs.Job(project, channel, job, messages[1:]))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # threads and exit hooks that a DAG file left behind must not keep the process


def main() -> None:
    role, descriptor = sys.argv[1:]
    del sys.argv[1:]
    # An ignored signal stays ignored across exec, as after `nohup`, and tasks would inherit that.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="[%(asctime)s] %(levelname)s - %(message)s")
    if sys.version_info >= (3, 14) and sys.platform == "linux":
        _fork_by_default()
    (serve if role == "server" else do_job)(socket.socket(fileno=int(descriptor)))


def _fork_by_default() -> None:
    """Keep the start method of earlier Pythons. A fresh interpreter can't import a DAG file's functions."""
    import multiprocessing.context

    # Not by `set_start_method`, which a task could then no longer call itself.
    default: Any = multiprocessing.context._default_context
    default._default_context = multiprocessing.get_context("fork")


airflow.install()  # also where multiprocessing's `spawn` imports this module
if __name__ == "__main__":
    main()
