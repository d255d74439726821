"""Throwaway installations of Airflow and minisched, driven from outside through their command lines."""

import argparse
import json
import os
import secrets
import shutil
import statistics
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tests.support.postgres import Cluster, free_port
from tests.support.redis import Broker

Result = dict[str, Any]

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
FIRST_POINT = datetime(2010, 1, 1)
# DAG windows in which the scheduler starts no run of its own accord, and one in which it does.
PAST = "start_date=datetime(2010, 1, 1), end_date=datetime(2025, 1, 1)"
FUTURE = "start_date=datetime(2100, 1, 1)"
OPEN = "start_date=datetime(2010, 1, 1)"

DAG_FILE = """\
import time
from datetime import datetime

from airflow.providers.standard.operators.{module} import {operator}
from airflow.sdk import DAG


def stamp(label):
    with open({stamps!r}, "a") as file:
        file.write(f"{{time.time()}} {{label}}\\n")


with DAG({dag_id!r}, schedule={schedule!r}, {window}, catchup=False):
    previous = None
    for index in range({length}):
        label = f"t{{index}} " + {key!r}
        task = {operator}(task_id=f"t{{index}}", {arguments})
        if previous is not None:
            previous >> task
        previous = task
"""


class Stamp(NamedTuple):
    at: float
    task: str
    key: str


class System(ABC):
    """One throwaway installation of a scheduler: its home, daemons and CLI."""

    def __init__(self, args: argparse.Namespace, root: Path, database_url: str | None, broker_url: str | None) -> None:
        self.args, self.root, self.database_url, self.broker_url = args, root, database_url, broker_url
        self.home, self.dags = root / "home", root / "dags"
        self.home.mkdir()
        self.dags.mkdir()
        self.daemons: list[psutil.Popen] = []
        self.has_triggers = False
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "MINISCHED"))}
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        overrides = dict(pair.split("=", 1) for pair in args.env)
        self.env = inherited | {"DO_NOT_TRACK": "1", "LC_ALL": "C.UTF-8"} | self.settings() | overrides

    @property
    @abstractmethod
    def exe(self) -> Path: ...

    @abstractmethod
    def settings(self) -> dict[str, str]: ...

    @abstractmethod
    def start(self) -> None: ...

    def spawn(self, *argv: str, **env: str) -> None:
        with (self.root / f"{argv[0]}.log").open("ab") as log:
            self.daemons.append(
                psutil.Popen([self.exe, *argv], env=self.env | env, cwd=self.root, stdin=subprocess.DEVNULL,
                             stdout=log, stderr=log, start_new_session=True)
            )  # fmt: skip

    def processes(self) -> list[psutil.Process]:
        found: list[psutil.Process] = []
        for daemon in self.daemons:
            with suppress(psutil.NoSuchProcess):
                found += [daemon, *daemon.children(recursive=True)]
        return found

    def stop(self) -> None:
        """Freeze the daemons' process trees, so that nothing forks behind our back, and kill them."""
        frozen: set[psutil.Process] = set()
        while fresh := set(self.processes()) - frozen:
            frozen |= fresh
            for process in fresh:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        while self.daemons:
            self.daemons.pop().wait()

    def cli(self, *argv: str) -> str:
        done = subprocess.run([self.exe, *argv], env=self.env, cwd=self.root, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=self.args.cap, check=False)  # fmt: skip
        if done.returncode:
            raise RuntimeError(f"{' '.join(argv)} failed: {(done.stdout + done.stderr)[-2000:]}")
        return done.stdout

    def rows(self, *argv: str) -> list[Result]:
        """Run a listing command. Airflow may print log lines to stdout ahead of the JSON."""
        lines = self.cli(*argv, "-o", "json").splitlines()
        for index in range(len(lines)):
            with suppress(json.JSONDecodeError):
                return list(json.loads("\n".join(lines[index:])))
        return []

    def backfill(self, dag_id: str, points: int, step: timedelta, *flags: str, cap: int = 16) -> None:
        last = FIRST_POINT + (points - 1) * step
        self.cli("backfill", "create", "--dag-id", dag_id, "--from-date", FIRST_POINT.isoformat(),
                 "--to-date", last.isoformat(), "--max-active-runs", str(cap), *flags)  # fmt: skip

    def write_dag(self, dag_id: str, schedule: str | None, window: str, length: int = 1,
                  *, python: bool = False, key: str = "{{ run_id }}", sleep: int = 0) -> None:  # fmt: skip
        """Write a chain of `length` tasks, each of which appends one `time task key` line."""
        stamps = str(self.root / f"{dag_id}.stamps")
        then = f"; sleep {sleep}" if sleep else ""
        bash_arguments = f"""bash_command=f'echo "$EPOCHREALTIME {{label}}" >> "{stamps}"{then}'"""
        source = DAG_FILE.format(
            dag_id=dag_id, schedule=schedule, window=window, length=length, key=key, stamps=stamps,
            module="python" if python else "bash",
            operator="PythonOperator" if python else "BashOperator",
            arguments="python_callable=stamp, op_args=[label]" if python else bash_arguments,
        )  # fmt: skip
        (self.dags / f"{dag_id}.py").write_text(source)

    def stamps(self, dag_id: str) -> list[Stamp]:
        path = self.root / f"{dag_id}.stamps"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return sorted(Stamp(float(at), task, key) for at, task, key in (line.split(" ", 2) for line in lines))

    def wait(self, what: str, done: Callable[[], object], extra: float = 0) -> None:
        """Poll until `done()`, using at most a quarter of a core."""
        deadline = time.monotonic() + self.args.cap + extra
        while True:
            spent = sum(os.times()[:4])
            if done():
                return
            if any(daemon.poll() is not None for daemon in self.daemons):
                raise RuntimeError(f"a daemon exited while waiting for {what}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up waiting for {what}")
            time.sleep(max(0.2, 3 * (sum(os.times()[:4]) - spent)))

    def wait_stamps(self, dag_id: str, count: int) -> list[Stamp]:
        self.wait(f"{count} stamps of {dag_id}", lambda: len(self.stamps(dag_id)) >= count)
        return self.stamps(dag_id)

    def wait_succeeded(self, dag_id: str, runs: int) -> None:
        def succeeded() -> bool:
            return [run["state"] for run in self.rows("dags", "list-runs", dag_id)] == ["success"] * runs

        self.wait(f"exactly {runs} successful runs", succeeded)

    def footprint(self) -> Result:
        """Let things settle, then take PSS and CPU (100 is one core, reaped children included) over half a minute."""

        def total(measure: Callable[[psutil.Process], float]) -> float:
            value = 0.0
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    value += measure(process)
            return value

        time.sleep(5)
        began, cpu = time.monotonic(), total(lambda p: sum(p.cpu_times()[:4]))
        pss = []
        for _ in range(6):
            time.sleep(5)
            pss.append(total(lambda p: p.memory_full_info().pss))
        cpu = total(lambda p: sum(p.cpu_times()[:4])) - cpu
        return {
            "cpu_percent": 100 * cpu / (time.monotonic() - began),
            "pss_mib": statistics.median(pss) / 2**20,
            "processes": len(self.processes()),
        }

    def wait_listed(self, helpers: Set[str] = frozenset()) -> None:
        wanted = {path.stem for path in self.dags.glob("*.py")} - helpers
        self.wait(f"{len(wanted)} DAGs", lambda: wanted <= {row["dag_id"] for row in self.rows("dags", "list")})

    def boot(self, helpers: Set[str] = frozenset()) -> float:
        """Start from an empty home, run one task and see every DAG listed; return seconds to that task."""
        self.write_dag("probe", "@once", OPEN)
        began = time.time()
        self.start()
        first = self.wait_stamps("probe", 1)[0]
        self.wait_listed(helpers)
        return first.at - began


class Airflow(System):
    """Scheduler, DAG processor and the execution API alone: no UI or log server, and a triggerer only if needed."""

    @property
    def exe(self) -> Path:
        return Path(self.args.venv).absolute() / "bin" / "airflow"

    def settings(self) -> dict[str, str]:
        port = free_port()
        options = {
            "API__HOST": "127.0.0.1",
            "API__PORT": port,
            "API_AUTH__JWT_SECRET": secrets.token_hex(32),
            "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
            "CORE__DAGS_FOLDER": self.dags,
            "CORE__EXECUTOR": "LocalExecutor",
            "CORE__LOAD_EXAMPLES": False,
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
            "CORE__PARALLELISM": self.args.parallelism,
            "SCHEDULER__CREATE_CRON_DATA_INTERVALS": True,
            "DATABASE__SQL_ALCHEMY_CONN": self.database_url.replace("postgresql:", "postgresql+psycopg2:"),
        }
        if not self.args.stock:
            options |= {
                "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.1,
                "SCHEDULER__MAX_TIS_PER_QUERY": 32,
                "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 3600,
                "LOGGING__UVICORN_LOGGING_LEVEL": "WARNING",
            }
        return {"AIRFLOW_HOME": str(self.home)} | {f"AIRFLOW__{k}": str(v) for k, v in options.items()}

    def start(self) -> None:
        self.cli("db", "migrate")
        self.spawn("api-server", "--apps", "execution")
        self.spawn("dag-processor")
        self.spawn("scheduler", "--skip-serve-logs")
        if self.has_triggers:
            self.spawn("triggerer", "--skip-serve-logs", "--capacity=100000", PYTHONPATH=str(self.dags))


class Minisched(System):
    @property
    def exe(self) -> Path:
        return Path(shutil.which(self.args.exe) or self.args.exe).absolute()

    def settings(self) -> dict[str, str]:
        options = {
            "HOME": self.home,
            "DAGS_FOLDER": self.dags,
            "PARALLELISM": self.args.parallelism,
            "DAGS_ARE_PAUSED_AT_CREATION": "false",
            "DATABASE_URL": self.database_url,
            "FERNET_KEY": "k" * 43 + "=",
            "BROKER_URL": self.broker_url,
            "EXECUTOR": self.broker_url and "celery",
        }
        return {f"MINISCHED_{k}": str(v) for k, v in options.items() if v}

    def start(self) -> None:
        self.spawn("scheduler")
        for index in range(2 if self.broker_url else 0):
            (home := self.root / f"worker{index}").mkdir()
            self.spawn("worker", f"--concurrency={self.args.parallelism // 2}", MINISCHED_HOME=str(home))


@contextmanager
def installation(args: argparse.Namespace) -> Iterator[System]:
    """Yield a fresh system. Its folder, with the daemons' logs, is kept if the workload fails."""
    root = Path(tempfile.mkdtemp(prefix="race-"))
    with ExitStack() as cleanup:
        on_postgres = args.system != "sqlite"
        database_url = cleanup.enter_context(closing(Cluster(durable=True))).url() if on_postgres else None
        broker_url = cleanup.enter_context(closing(Broker())).url if args.system == "celery" else None
        system = (Airflow if args.system == "airflow" else Minisched)(args, root, database_url, broker_url)
        cleanup.callback(system.stop)
        yield system
    shutil.rmtree(root)
