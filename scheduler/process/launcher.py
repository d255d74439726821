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
from typing import Any

from scheduler.common.project import PREFIX, SECRET_SETTINGS, Project
from scheduler.process.channel import Channel
from scheduler.process.messages import Job, UseProject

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
        process = subprocess.Popen(
            [*_ENTRY, role, str(theirs.fileno())],
            pass_fds=[theirs.fileno(), *descriptors],
            cwd=project.home,
            env=child_environment(project),
            **options,
        )
    return process, Channel(ours)


def send_job(channel: Channel, project: Project, job: Job) -> None:
    channel.send(UseProject.of(project), job)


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
        if not self._server or self._server.has_died():
            self.close()
            self._server = _ForkServer(self._project)
        return self._server.fork()

    def close(self) -> None:
        """End the fork server. The next `start` makes a new one."""
        if self._server:
            self._server.close()
            self._server = None


class _ForkServer:
    """Our side of the server, whose own side is `serve` in `child.py`."""

    def __init__(self, project: Project) -> None:
        self._process, self._channel = _spawn_in_background(project, "server")
        self._channel.socket.setblocking(False)

    def has_died(self) -> bool:
        return self._process.poll() is not None

    def fork(self) -> Channel:
        ours, theirs = socket.socketpair()
        # If the server has just died, or is far behind, the caller sees the channel end and tries again later.
        with theirs, suppress(ConnectionError, BlockingIOError):
            socket.send_fds(self._channel.socket, [b"!"], [theirs.fileno()])
        return Channel(ours)

    def close(self) -> None:
        self._channel.close()
        self._process.kill()
        self._process.wait()


def _spawn_in_background(project: Project, role: str) -> tuple[subprocess.Popen[bytes], Channel]:
    # A session of its own keeps the terminal's Ctrl-C from it.
    return spawn(project, role, start_new_session=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
