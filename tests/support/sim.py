"""The real steps and the real store, driven by a virtual clock and a virtual executor."""

import itertools
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import timedelta
from unittest import mock

import sqlalchemy as sa

from scheduler import DAG, BashOperator
from scheduler.actions import clearing, dags, runs, tasks, why
from scheduler.actions.backfill import request as backfill_requests
from scheduler.actions.backfill import status as backfill_status
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.draft import draft
from scheduler.actions.backfill.dry_run import preview
from scheduler.actions.backfill.points import points
from scheduler.actions.workspace import Workspace
from scheduler.catalog.publish import Publisher
from scheduler.catalog.readers import Declared, Reading
from scheduler.cli import rows
from scheduler.cli.words import say, worded
from scheduler.common.alerts import Trouble
from scheduler.common.code import Code, Manifest, digest
from scheduler.common.codec import decode, encode
from scheduler.common.instants import parse_date
from scheduler.common.masking import Masker
from scheduler.common.project import Project, Settings
from scheduler.common.workloads import Outcome, Result
from scheduler.core.engine.engine import Engine
from scheduler.core.model.spec import DagSpec
from scheduler.parsing.specs import dag_spec
from scheduler.store import dags as stored_dags
from scheduler.store import tables
from scheduler.store.locks import Session


def at(text):
    return parse_date(text).at


def typed(text):
    return text and parse_date(text)


def make_dag(dag_id="d", schedule="@daily", chain="t", start_date="2026-01-01", task=None, **options):
    """`chain` names the tasks in their order. `task` holds arguments for all of them."""
    with DAG(dag_id, schedule=schedule, start_date=start_date, auto_register=False, **options) as dag:
        made = [BashOperator(task_id=name, bash_command="true", **(task or {})) for name in chain.split()]
        for earlier, later in itertools.pairwise(made):
            earlier >> later
    return dag


def fingerprints(dag):
    """These DAGs are in no file, so a task's command stands for its code."""
    return {
        task.task_id: digest(repr((getattr(task, "bash_command", ""), sorted(task.upstream_task_ids))).encode())
        for task in dag.tasks
    }


def emptied(db):
    """Make a migrated database as good as new, in a fraction of the time."""
    with db.engine.begin() as tx:
        for table in reversed(tables.metadata.sorted_tables):
            tx.execute(table.delete())
        tx.execute(tables.control.insert(), {"revision": 0})
        if not db.file:
            tx.exec_driver_sql("SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S'")
    return db


class VirtualExecutor:
    host, workers = "virtual", None

    def __init__(self):
        self.running, self.outcomes, self.started, self.stopped = {}, {}, [], []
        self._tokens = itertools.count()

    def new_token(self):
        return f"token-{next(self._tokens)}"

    def start(self, workload):
        self.running[workload.token] = workload
        self.started.append(workload)

    def adopt(self, token, host, timeout):
        if token not in self.running:
            self.outcomes.setdefault(token, Outcome(Result.NOT_STARTED))

    def adopt_trigger(self, token, workload):
        if token not in self.running and token not in self.outcomes:
            self.start(workload())

    def stop(self, token, reason):
        if workload := self.running.get(token):
            self.stopped.append(workload)
            self.fire(token) if workload.wait and workload.wait.trigger else self.end(token, Result.FAILED)

    def fire(self, token):
        self.end(token, Result.RESCHEDULED, wait=replace(self.running[token].wait, trigger=None, event="{}"))

    def end(self, token, result, **details):
        del self.running[token]
        self.outcomes[token] = Outcome(result, **{"reason": "boom" if result == Result.FAILED else None} | details)

    def forget(self, token):
        del self.outcomes[token]


class Crash(BaseException):
    pass


class Log:
    def __init__(self):
        self.events = []

    def info(self, event, **details):
        self.events.append({"event": event, **worded(details)})

    warning = error = info

    def named(self, event):
        return [entry for entry in self.events if entry["event"] == event]


class Sim:
    def __init__(self, home, db, executor=None, **settings):
        self.now = at("2026-01-11 12:00")
        self.notes, self.log, self.executor = [], Log(), executor or VirtualExecutor()
        self.project = Project(home, Settings(database_url=db.url.render_as_string(hide_password=False), **settings))
        self.project.make_state()
        self.ws = Workspace(
            self.project,
            emptied(db),
            lambda message: self.notes.append(say(message)),
            lambda: self.now,
            reads_files=False,
        )
        self.session = Session(self.ws.db)
        self.faults_allowed = False
        self.restart()

    def close(self):
        self.session.__exit__()

    def crash(self, where, after):
        """Kill the scheduler at one of its coming SQL statements, or as it starts or forgets an attempt."""
        left = itertools.count(after if where == "sql" else after % 2, -1)

        def burn(*_):
            if next(left) == 0:
                raise Crash

        with ExitStack() as stack:
            if where == "sql":
                sa.event.listen(self.session.connection, "before_cursor_execute", burn)
                stack.callback(sa.event.remove, self.session.connection, "before_cursor_execute", burn)
            else:
                real = getattr(self.executor, where)
                stack.enter_context(mock.patch.object(self.executor, where, lambda item: (burn(), real(item))))
            with suppress(Crash):
                self.step()
        if self.session.lost:
            self.session.__exit__()
            self.session = Session(self.ws.db)
        self.restart()

    def restart(self, **settings):
        self.settings = Settings(**vars(self.project.settings) | settings)
        self.engine = Engine(self.session, self.settings, self.executor, self.log)

    # What the catalog would do

    def catalog(self, act):
        with self.ws.db.write() as tx:
            publisher = Publisher(tx, self.project, stored_dags.files(tx), self.now, self.log.info)
            act(publisher)
            publisher.tidy()

    def deploy(self, *declared, path=None, source=None, live=False):
        path = path or f"{declared[0].dag_id}.py"
        found = [Declared(decode(DagSpec, encode(dag_spec(dag))), path, 1, fingerprints(dag)) for dag in declared]
        code = repr(found).encode()
        version = Code(Manifest(path, {path: digest(code)}), {path: code})
        reading = Reading(path, {path: "1"}, found, source or digest(code), code=version)
        self.catalog(lambda publisher: publisher.publish(reading, ()))
        for dag in declared if live else ():
            dags.unpause(self.ws, dag.dag_id)

    def break_file(self, path="d.py"):
        self.catalog(lambda publisher: publisher.publish(Reading(path, {path: "2"}, error=f"{path}:1: boom"), ()))

    def delete_file(self, path="d.py"):
        self.catalog(lambda publisher: publisher.vanish(path))

    # Time and tasks

    def step(self):
        """Run the passes that the loop would, until it would sleep."""
        for _ in range(1000):
            if not (self.engine.is_due(self.now) or self.engine.others_wrote()):
                faults = self.log.named("dag_step_failed")
                if faults and not self.faults_allowed:
                    raise faults[0]["exc_info"]
                return
            self.engine.run_pass(self.now)
        raise AssertionError("the loop never comes to rest")

    def wait(self, **delta):
        self.now += timedelta(**delta)
        self.catalog(lambda publisher: None)
        self.step()

    @staticmethod
    def label(workload):
        """Name an attempt as "task day", as in "extract 01-03"."""
        index = f"[{workload.map_index}]" if workload.map_index >= 0 else ""
        return f"{workload.task_id}{index} {workload.logical_date:%m-%d}"

    @property
    def running(self):
        self.step()
        return sorted(map(self.label, self.executor.running.values()))

    @property
    def started(self):
        return list(map(self.label, self.executor.started))

    def finish(self, label, result=Result.SUCCESS, **details):
        self.step()
        token = next(token for token, workload in self.executor.running.items() if self.label(workload) == label)
        self.executor.end(token, result, **details)
        self.step()

    def fail(self, label):
        self.finish(label, Result.FAILED)

    def drain(self, *failing):
        """Let every task end as soon as it starts."""
        while self.running:
            for token, workload in list(self.executor.running.items()):
                self.executor.end(token, Result.FAILED if self.label(workload) in failing else Result.SUCCESS)

    # What a person would do

    def draft(self, first, last, dag_id="d", **options):
        request = backfill_requests.Request(dag_id=dag_id, first=typed(first), last=typed(last), **options)
        return draft(self.ws, request)

    def backfill(self, first, last, dag_id="d", **options):
        return steer.create(self.ws, self.draft(first, last, dag_id, **options)).id

    def preview(self, first, last, dag_id="d", **options):
        return [decision for _, decision in preview(self.ws, self.draft(first, last, dag_id, **options))]

    def row(self, backfill_id):
        self.step()
        return rows.backfill_row(backfill_status.describe(self.ws, backfill_id))

    def backfills(self, dag_id=None, **options):
        return list(map(rows.backfill_row, backfill_status.list_backfills(self.ws, dag_id, **options)))

    def points(self, backfill_id):
        return list(map(rows.point_row, points(self.ws, backfill_id)))

    def why(self, run=None, dag_id="d"):
        return [rows.wait_row(wait, Masker()) for wait in why.why(self.ws, dag_id, run)]

    def answers(self, run=None):
        """Return what `dags why` says once the loop has come to rest, by kind."""
        self.step()
        return {answer["kind"]: answer["message"] for answer in self.why(run)}

    def alerts(self):
        with self.ws.db.read() as tx:
            return decode(list[Trouble], tx.scalars(sa.select(tables.alert.c.body).order_by(tables.alert.c.id)).all())

    def warnings(self):
        return rows.dag_row(dags.list_dags(self.ws)[0], self.project)["warnings"]

    def outcomes(self, backfill_id):
        self.step()
        return [point["outcome"] for point in self.points(backfill_id)]

    def trigger(self, date=None, dag_id="d", **options):
        return rows.run_row(runs.trigger(self.ws, dag_id, typed(date), **options))

    def clear(self, first=None, last=None, dag_id="d", **options):
        request = clearing.Clearing(dag_id=dag_id, first=typed(first), last=typed(last), **options)
        clearing.clear(self.ws, request, clearing.plan_clear(self.ws, request))

    def runs(self, dag_id="d"):
        """Return the runs, oldest first."""
        self.step()
        return list(map(rows.run_row, reversed(runs.list_runs(self.ws, dag_id))))

    def states(self, dag_id="d"):
        return {f"{run['logical_date']:%m-%d}": run["state"] for run in self.runs(dag_id)}

    def windows(self, dag_id="d"):
        return [(run["data_interval_start"], run["data_interval_end"]) for run in self.runs(dag_id)]

    def task_rows(self, date, dag_id="d"):
        self.step()
        return rows.task_rows(*tasks.task_states(self.ws, dag_id, date))

    def tasks(self, date, dag_id="d", key="state"):
        return {row["task_id"]: row[key] for row in self.task_rows(date, dag_id)}
