"""Starts child processes, by forking a small server that has the runtime imported already.

The server holds no thread, lock or connection, so its children inherit none. Where forking is unsafe,
each child is a fresh interpreter with the same entry point.
"""

import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from scheduler.model.project import PREFIX, SECRET_SETTINGS, Project
from scheduler.process.channel import Channel

CAN_FORK = sys.platform == "linux"
# -P keeps a project's own `scheduler.py` or `logging.py` from standing in for ours.
_ENTRY = [sys.executable, "-P", "-m", "scheduler.child"]


def child_environment(project: Project) -> dict[str, str]:
    """Return our environment without the database's password and our other secrets."""
    env = {"AIRFLOW_HOME": str(project.home)} | os.environ | {f"{PREFIX}HOME": str(project.home)}
    for key in SECRET_SETTINGS:
        env.pop(PREFIX + key.upper(), None)
    url = project.settings.database_url
    bare = re.sub(r"(?<=[?&])password=[^&]*&?", "", re.sub(r"^([^:]+://[^:/]*):[^@]*@([^?]*@)?", r"\1@", url))
    if bare == url and url.lower().startswith("postgres"):
        env.pop("PGPASSWORD", None)
    bare = re.sub(r"(?<=[?&])(sslpassword|oauth_client_secret|scram_\w+_key)=[^&]*&?", "", bare)
    return {name: value.replace(url, bare) for name, value in env.items()}


def spawn(project: Project, role: str, *descriptors: int, **options: Any) -> tuple[subprocess.Popen[bytes], Channel]:
    """Start a fresh interpreter at the runtime's entry point."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [*_ENTRY, role, str(theirs.fileno())],
            pass_fds=[theirs.fileno(), *descriptors],
            cwd=project.home,
            env=child_environment(project),
            **options,
        )
    return process, Channel(ours)


def send_job(channel: Channel, project: Project, job: str, **details: object) -> None:
    # The settings hold the password, so they go by socket, not by file, argument or environment.
    folders = {name: str(path) for name, path in vars(project).items() if name in ("home", "scratch", "spool") and path}
    channel.send(job=job, folders=folders, settings=asdict(project.settings), **details)


class Launcher:
    def __init__(self, project: Project, *, fork: bool = CAN_FORK) -> None:
        self._project, self._fork = project, fork
        self._server: Channel | None = None
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, job: str, **details: object) -> Channel:
        channel = self._forked() if self._fork else self._spawned("job")
        send_job(channel, self._project, job, fork=self._fork, **details)
        return channel

    def _spawned(self, role: str) -> Channel:
        self._processes = [process for process in self._processes if process.poll() is None]
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        # A session of its own keeps the terminal's Ctrl-C from it.
        process, channel = spawn(self._project, role, start_new_session=True, **quiet)
        self._processes.append(process)
        return channel

    def _forked(self) -> Channel:
        if not self._server or self._processes[-1].poll() is not None:
            self.close()
            self._server = self._spawned("server")
            self._server.socket.setblocking(False)
        ours, theirs = socket.socketpair()
        # If the server has just died, or is far behind, the caller sees the channel end and tries again later.
        with theirs, suppress(ConnectionError, BlockingIOError):
            socket.send_fds(self._server.socket, [b"!"], [theirs.fileno()])
        return Channel(ours)

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
            self._processes[-1].kill()
            self._processes[-1].wait()
