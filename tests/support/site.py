"""A project folder with real DAG files, used through the command line."""

import io
import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import psutil
import typer.main

from scheduler.cli import app, main
from scheduler.common.project import Project, Settings
from scheduler.store.database import Database
from tests.support import warm

EXE = str(Path(sys.executable).with_name("minisched"))
HEADER = """\
import os, sys, time
from datetime import datetime, timedelta
from scheduler import *
START = datetime(2026, 1, 1)
"""
HEADER_LINES = HEADER.count("\n")

# Building the parser costs more than most commands do.
app.make_app = cache(app.make_app)
typer.main.get_command = cache(typer.main.get_command)


def until(condition, timeout=40):
    """Wait for a condition, and return its value."""
    deadline, spent = time.monotonic() + timeout, time.process_time()
    while not (value := condition()):
        assert time.monotonic() < deadline, (
            f"still not so after {timeout} s, at line {condition.__code__.co_firstlineno}"
        )
        time.sleep(min(0.03 + 3 * (time.process_time() - spent), 0.3))  # leave most of the CPU to what is awaited
        spent = time.process_time()
    return value


def without_command(log):
    """Return a log less the line with which a shell task's begins."""
    return log.partition("\n")[2] if log.startswith("[minisched] running: ") else log


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    return False


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Started:
    """A command that runs in the background, with its output in a file."""

    path: Path

    @property
    def text(self):
        return self.path.read_text()

    def events(self, name=None):
        entries = [json.loads(line) for line in self.text.split("\n")[:-1] if line.startswith("{")]
        return [entry for entry in entries if name in (None, entry["event"])]


class ColdProcess(Started, subprocess.Popen):
    pass


class WarmProcess(Started, warm.Forked):
    pass


class Site:
    executable = EXE

    def __init__(self, home, database_url=None):
        self.home, self.processes = home, []
        (home / "dags").mkdir(parents=True)
        self.env = warm.plain_environment() | {"MINISCHED_HOME": str(home), "SITE": str(home)}
        if database_url:
            self.set(database_url=database_url)

    def set(self, **settings):
        self.env |= {f"MINISCHED_{key.upper()}": str(value) for key, value in settings.items()}

    def write(self, source, name="d.py", header=HEADER):
        path = self.home / "dags" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := self.home / "draft").write_text(header + textwrap.dedent(source).lstrip("\n"))
        draft.rename(path)
        return path

    def bash_dag(self, command, dag_id="d", schedule="'@daily'", task="", dag=""):
        source = f"with DAG({dag_id!r}, schedule={schedule}, start_date=START, {dag}):\n"
        self.write(
            source + f"    BashOperator(task_id='t', bash_command={command!r}, cwd=os.environ['SITE'], {task})",
            f"{dag_id}.py",
        )

    def lines(self, name):
        path = self.home / name
        return path.read_text().splitlines() if path.exists() else []

    def touch(self, name):
        (self.home / name).touch()

    def call(self, command, *more):
        """Run a command's entry point in this process, which is far quicker than starting Python."""
        out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
        argv = mock.patch.object(sys, "argv", ["minisched", *command.split(), *map(str, more)])
        with argv, mock.patch.dict(os.environ, self.env, clear=True), redirect_stdout(out), redirect_stderr(err):
            try:
                main()
            except SystemExit as ended:
                if isinstance(status := ended.code, str):
                    print(status, file=err)
                    status = 1
        return Done(int(status or 0), *(stream.buffer.getvalue().decode(errors="replace") for stream in (out, err)))

    def ok(self, command, *more):
        done = self.call(command, *more)
        assert done.status == 0, done
        return done

    def rows(self, command, *more):
        return json.loads(self.ok(command, *more, "-o", "json").out)

    def run(self, command, *more, **options):
        """Run a command as a process of its own."""
        options = {"env": self.env, "cwd": self.home, "stdin": subprocess.DEVNULL} | options
        done = subprocess.run(
            [self.executable, *command.split(), *more], capture_output=True, text=True, timeout=90, **options
        )
        return Done(done.returncode, done.stdout, done.stderr)

    def start(self, command="scheduler --log-format json", *more, **options):
        path = self.home / f"output-{len(self.processes)}"
        arguments, env = [*command.split(), *more], options.pop("env", self.env)
        with path.open("w") as output, open(os.devnull) as null:
            if self.executable == EXE and not options and warm.can_start(env):
                streams = [stream.fileno() for stream in (null, output, output)]
                process = WarmProcess("command", arguments, env, self.home, streams)
            else:
                usual = {"stdin": null, "stdout": output, "stderr": output, "env": env, "cwd": self.home}
                process = ColdProcess([self.executable, *arguments], **usual | options)
        process.path = path
        self.processes.append(process)
        return process

    def scheduler(self):
        process = self.start()
        until(lambda: process.events("scheduler_started"))
        return process

    def until_idle(self):
        """Run the scheduler in this process until it is idle, and return its log."""
        log = self.ok("scheduler --until-idle --log-format json").out
        assert "dag_step_failed" not in log and "scheduler_waiting" not in log, log
        return log

    def states(self, dag_id="d"):
        return [run["state"] for run in self.rows("dags list-runs", dag_id)][::-1]

    def tasks(self, run="2026-01-01", dag_id="d"):
        rows = self.rows("tasks states-for-dag-run", dag_id, run)
        return {row["task_id"] + (f"[{row['map_index']}]" if row["map_index"] >= 0 else ""): row for row in rows}

    def task_states(self, run="2026-01-01", dag_id="d"):
        return {name: row["state"] for name, row in self.tasks(run, dag_id).items()}

    def log(self, task="t", run="2026-01-01", *more, dag_id="d"):
        return without_command(self.ok("tasks logs", dag_id, task, run, *more).out)

    @property
    def project(self):
        return Project(self.home, Settings(database_url=self.env.get("MINISCHED_DATABASE_URL", Settings.database_url)))

    def sql(self, statement):
        with Database(self.project).engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def survivors(self):
        """Return every process that this project's commands started and that still lives."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                # A forked process shows the environment of the server that it came from.
                is_forked_here = warm.__file__ in process.cmdline() and self.home.parent in Path(process.cwd()).parents
                if is_forked_here or (process.environ().get("SITE") == str(self.home) and process.pid != os.getpid()):
                    found.append(process)
        return found

    def close(self):
        """Stop the commands still running, and fail if any process outlives them."""
        for process in self.processes:
            process.kill()
            process.wait()
        try:
            until(lambda: not self.survivors(), timeout=10)
        finally:
            for process in self.survivors():
                print("survived:", process.cmdline())
                process.kill()
