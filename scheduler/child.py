"""The entry point of every child process: `python -m scheduler.child server|job DESCRIPTOR`."""

import gc
import logging
import os
import signal
import socket
import sys
import traceback
from io import TextIOWrapper
from typing import Any, NoReturn, cast

from scheduler.common.project import Project
from scheduler.compat import airflow
from scheduler.executors import keeper
from scheduler.parsing import reader
from scheduler.process import messages
from scheduler.process.channel import Channel
from scheduler.process.messages import (
    Keep,
    ReadFile,
    RenderTask,
    RunAttempt,
    RunTriggers,
    ShipLogs,
    Supervise,
    TestTask,
)
from scheduler.sdk import host
from scheduler.sdk.execution import templates
from scheduler.task_runner import fresh_attempt, on_terminal, supervisor
from scheduler.task_runner.stored_data import StoredDataClient


def serve(control: socket.socket) -> None:
    """Fork a child for each socket that the scheduler sends, until the scheduler is gone."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    messages.prepare_codec()
    templates.prepare_jinja()
    gc.freeze()  # Otherwise each child's first collection would copy every page.
    while True:
        _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            control.close()
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            do_job(socket.socket(fileno=descriptors[0]))
        os.close(descriptors[0])


def connect(project: Project) -> host.Stored:
    from scheduler.actions.stored import StoredData  # It brings SQLAlchemy, which most children never need.

    return StoredData(project)


def do_job(connection: socket.socket) -> NoReturn:
    try:
        connection.set_inheritable(False)
        _dispatch(Channel(connection))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # Threads and exit hooks that a DAG file left behind must not keep the process alive.


def _dispatch(channel: Channel) -> None:
    project = channel.wait()
    if not isinstance(project, Project):
        return  # The parent has gone.
    host.project, host.scratch = project, project.scratch
    client = cast(host.Stored, StoredDataClient(project, connect))
    host.connect = lambda _: client
    job = channel.wait()
    match job:
        case ReadFile():
            reader.read_file(project, channel, job)
        case Supervise():
            supervisor.supervise(project, channel, job)
        case RunTriggers():
            from scheduler.task_runner.triggerer import run_triggers  # It brings asyncio.

            run_triggers(project, channel, job)
        case Keep():
            keeper.keep(project, channel, job.lease)
        case ShipLogs():
            from scheduler.executors.shipper import ship_logs

            ship_logs(project, channel, client.storage_folder, client.prune_stored_logs)
        case RunAttempt():
            fresh_attempt.load_and_run(project, job)
        case TestTask():
            on_terminal.test_task(project, channel, job)
        case RenderTask():
            on_terminal.render_task(project, channel, job)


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
    connection = socket.socket(fileno=int(descriptor))
    if role == "server":
        serve(connection)
    else:
        do_job(connection)


def _fork_by_default() -> None:
    """Keep the start method of earlier Pythons. A fresh interpreter can't import a DAG file's functions."""
    import multiprocessing.context

    # `set_start_method` works only once, and a task may want to call it.
    default: Any = multiprocessing.context._default_context
    default._default_context = multiprocessing.get_context("fork")


airflow.install()  # This must also happen where multiprocessing's `spawn` imports this module.
if __name__ == "__main__":
    main()
