"""Real processes that skip their imports, which would otherwise be most of the tests' time.

A server that has imported minisched forks each command, and another forks each scheduler's fork server. A process
that needs something of its own from the start, such as a terminal or a locale, is a fresh interpreter. So are all
with `--cold`, and in a test that is marked `cold`. Likewise the statements that set an empty database up are worked out
once, and played back for the later ones.
"""

import atexit
import fcntl
import gc
import importlib
import json
import os
import pickle
import re
import secrets
import select
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

_MODULES = {
    "command": "alembic.command alembic.config psycopg scheduler.actions.services scheduler.cli.app scheduler.cli.log"
    " scheduler.cli.dags scheduler.cli.serve scheduler.cli.tasks typer._adapters"
    " scheduler.cli.progress scheduler.cli.rows scheduler.daemon.service scheduler.daemon.foreground"
    " sqlalchemy.dialects.postgresql.psycopg sqlalchemy.dialects.sqlite scheduler.cli.plan scheduler.cli.db"
    " scheduler.executors.celery.executor scheduler.executors.celery.worker celery.worker.consumer"
    " kombu.transport.redis scheduler.web.app uvicorn",
    "server": "scheduler.child",
}
_READ_AT_START = "PYTHON", "TZ", "LC_", "LANG"

folder = None  # holds the servers' sockets, while they are to be used


def plain_environment():
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("MINISCHED", "AIRFLOW", "PYTHONDONT"))
    }


def _fixed_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


_SERVERS_HAVE = _fixed_at_start(plain_environment())


def can_start(env):
    return folder is not None and _fixed_at_start(env) == _SERVERS_HAVE


class Forked:
    """What the tests and the launcher use of `subprocess.Popen`."""

    def __init__(self, kind, arguments, env, cwd, descriptors):
        """The first three descriptors are the standard streams. A fifth keeps its number."""
        self.returncode = None
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.connect(f"{folder}/{kind}")
        socket.send_fds(self._socket, [json.dumps([arguments, env, str(cwd), descriptors[4:]]).encode()], descriptors)
        self.pid = int(self._socket.recv(32))

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._socket], [], [], timeout)[0]:
            with self._socket:
                self.returncode = int(self._socket.recv(32))
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _warm_launcher():
    from scheduler.process import launcher
    from scheduler.process.channel import Channel

    def spawn(project, role, cold=launcher._spawn_in_background):
        env = launcher.child_environment(project)
        if role != "server" or not can_start(env):
            return cold(project, role)
        ours, theirs = socket.socketpair()
        with theirs, open(os.devnull, "r+") as null:
            descriptors = [null.fileno(), null.fileno(), 2, theirs.fileno(), *filter(None, [project.lookups])]
            return Forked("server", ["server", "3"], env, project.home, descriptors), Channel(ours)

    return mock.patch.object(launcher, "_spawn_in_background", spawn)


def _warm_migrations():
    import sqlalchemy as sa
    from alembic import command

    def upgrade(config, revision, cold=command.upgrade):
        tx = config.attributes["connection"]
        if folder is None or revision != "head" or sa.inspect(tx).get_table_names():
            return cold(config, revision)
        record = Path(folder, f"{tx.dialect.name}.statements")
        if record.exists():
            for statement, values in pickle.loads(record.read_bytes()):
                tx.exec_driver_sql(re.sub("(?<=project_id = ')\\w+", secrets.token_hex(6), statement), values)
            return None
        made = []
        sa.event.listen(tx, "before_cursor_execute", note := lambda *call: made.append(call[2:4]))
        cold(config, revision)
        sa.event.remove(tx, "before_cursor_execute", note)
        changes = [one for one in made if not one[0].lstrip().startswith(("SELECT", "PRAGMA"))]
        (draft := record.with_suffix(f".{os.getpid()}")).write_bytes(pickle.dumps(changes))
        return draft.rename(record)

    return mock.patch.object(command, "upgrade", upgrade)


@contextmanager
def servers(where):
    started = []
    for kind in _MODULES:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(f"{where}/{kind}")
            listener.listen()
            command = [sys.executable, "-P", __file__, kind, where, str(listener.fileno())]
            options = {"pass_fds": [listener.fileno()], "stdin": subprocess.PIPE, "env": plain_environment()}
            started.append(subprocess.Popen(command, **options))
    with _warm_launcher(), _warm_migrations():
        yield
    for server in started:
        server.communicate()


def _serve(kind, listener):
    """Fork a process for each request, until the standard input ends."""
    for name in _MODULES[kind].split():
        importlib.import_module(name)
    if kind == "command":
        _warm_launcher().start()
        _warm_migrations().start()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while listener in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                listener.close()
                _start_and_await(kind, client)


def _start_and_await(kind, client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request, descriptors, _, _ = socket.recv_fds(client, 1 << 17, 5)
    if (pid := os.fork()) == 0:
        client.close()
        os._exit(_become(kind, *json.loads(request), descriptors))
    for descriptor in descriptors:
        os.close(descriptor)
    with suppress(OSError):  # whoever asked may have been killed
        client.send(b"%d" % pid)
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _become(kind, arguments, env, cwd, kept_numbers, descriptors):
    os.setsid()
    spares = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, 512) for descriptor in descriptors]
    os.closerange(3, 64)
    for target, spare in zip([0, 1, 2, 3, *kept_numbers], spares, strict=False):
        os.dup2(spare, target)
        os.close(spare)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = [str(Path(sys.executable).with_name("minisched")), *arguments]
    status = 0
    try:
        sys.modules["scheduler.cli" if kind == "command" else "scheduler.child"].main()
    except SystemExit as ended:
        if isinstance(status := ended.code or 0, str):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    return int(status)


if __name__ == "__main__":
    folder = sys.argv[2]
    _serve(sys.argv[1], socket.socket(fileno=int(sys.argv[3])))
