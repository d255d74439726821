"""Starts child processes, by forking a small server that has imported their code already.

The server holds no thread, lock or connection, so its children inherit none. Where forking is unsafe,
each child is a fresh interpreter with the same entry point.
"""

import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from scheduler.common.project import PREFIX, SECRET_SETTINGS, Project
from scheduler.process import libpq
from scheduler.process.channel import Channel
from scheduler.process.messages import Job

CAN_FORK = sys.platform == "linux"
# -P keeps a project's own `scheduler.py` or `logging.py` from standing in for ours.
_ENTRY = [sys.executable, "-P", "-m", "scheduler.child"]
_PASSWORD_AFTER_USER = re.compile(r"^([^:]+://[^:/]*):[^@]*@([^?]*@)?")
_PASSWORD_OPTION = re.compile(r"(?<=[?&])password=[^&]*&?")
_OTHER_SECRET_OPTION = re.compile(r"(?<=[?&])(sslpassword|oauth_client_secret|scram_\w+_key)=[^&]*&?")


def child_environment(project: Project) -> dict[str, str]:
    """Return our environment without the database's password and our other secrets."""
    env = dict(os.environ)
    env.setdefault("AIRFLOW_HOME", str(project.home))
    env[f"{PREFIX}HOME"] = str(project.home)
    for key in SECRET_SETTINGS:
        env.pop(PREFIX + key.upper(), None)
    url = project.settings.database_url
    without_password = _PASSWORD_OPTION.sub("", _PASSWORD_AFTER_USER.sub(r"\1@", url))
    if without_password == url and url.lower().startswith("postgres"):
        env.pop("PGPASSWORD", None)  # The address has no password, so this one is ours.
    harmless_url = _OTHER_SECRET_OPTION.sub("", without_password)
    return {name: value.replace(url, harmless_url) for name, value in env.items()}


def spawn(project: Project, role: str, *descriptors: int, **options: Any) -> tuple[subprocess.Popen[bytes], Channel]:
    """Start a fresh interpreter at the entry point in `child.py`."""
    ours, theirs = socket.socketpair()
    if project.lookups is not None:
        descriptors += (project.lookups,)
    with theirs:
        command, passed = [*_ENTRY, role, str(theirs.fileno())], [theirs.fileno(), *descriptors]
        env = child_environment(project)
        process = subprocess.Popen(command, pass_fds=passed, cwd=project.home, env=env, **options)
    return process, Channel(ours)


def send_job(channel: Channel, project: Project, job: Job) -> None:
    """The settings hold passwords, so they travel by socket and not by file, argument or environment."""
    surroundings = libpq.surroundings() if project.libpq is None else project.libpq
    channel.send(replace(project, libpq=surroundings), job)


class Launcher:
    def __init__(self, project: Project, *, fork: bool = CAN_FORK) -> None:
        self.forks = fork
        self._project = project
        self._server: _ForkServer | None = None
        self._interpreters: list[subprocess.Popen[bytes]] = []  # They are kept until they have been reaped.

    def start(self, job: Job) -> Channel:
        channel = self._fork() if self.forks else self._spawn()
        send_job(channel, self._project, job)
        return channel

    def _spawn(self) -> Channel:
        self._interpreters = [process for process in self._interpreters if process.poll() is None]
        process, channel = _spawn_in_background(self._project, "job")
        self._interpreters.append(process)
        return channel

    def _fork(self) -> Channel:
        if not self._server or self._server.process.poll() is not None:
            self.close()
            self._server = _ForkServer(*_spawn_in_background(self._project, "server"))
            self._server.channel.socket.setblocking(False)
        ours, theirs = socket.socketpair()
        # If the server has just died, or is far behind, the caller sees the channel end and tries again later.
        with theirs, suppress(ConnectionError, BlockingIOError):
            socket.send_fds(self._server.channel.socket, [b"!"], [theirs.fileno()])
        return Channel(ours)

    def close(self) -> None:
        """End the fork server. The next `start` makes a new one."""
        if self._server:
            self._server.channel.close()
            self._server.process.kill()
            self._server.process.wait()
            self._server = None


class _ForkServer(NamedTuple):
    """Our side of the server, whose own side is `serve` in `child.py`."""

    process: subprocess.Popen[bytes]
    channel: Channel


def _spawn_in_background(project: Project, role: str) -> tuple[subprocess.Popen[bytes], Channel]:
    # A session of its own keeps the terminal's Ctrl-C from it.
    return spawn(project, role, start_new_session=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
