"""Reads the database of an Airflow 2.10 or later. The connection can't write."""

import io
import json
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from scheduler.common.errors import UserError
from scheduler.common.instants import Window
from scheduler.core.model.spec import Json
from scheduler.store.columns import Instant

_RUNS_AT_A_TIME = 500


class AirflowRun(NamedTuple):
    run_id: str
    run_type: str
    state: str
    logical_date: datetime | None  # Airflow 3 has runs with none
    window: Window | None
    run_after: datetime | None
    start_date: datetime | None
    end_date: datetime | None
    conf: Json | None  # none if it can't be read


class AirflowTask(NamedTuple):
    task_id: str
    map_index: int
    state: str | None
    try_number: int
    start_date: datetime | None
    end_date: datetime | None


@contextmanager
def opened(url: sa.URL) -> Iterator["AirflowDatabase"]:
    if url.drivername == "sqlite":
        path = Path(url.database or "")
        if not path.is_file():
            raise UserError(
                f"There is no file {path}. An absolute path takes four slashes: sqlite:////home/me/airflow.db"
            )
        engine = sa.create_engine(url.set(database=path.as_uri(), query={"mode": "ro", "uri": "true"}))
    else:
        options = {"postgresql_readonly": True, "isolation_level": "REPEATABLE READ"}
        engine = sa.create_engine(url, execution_options=options, connect_args={"connect_timeout": 10})
    try:
        with engine.connect() as connection:
            yield AirflowDatabase(connection)
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise UserError(f"Can't read Airflow's database: {cause}") from None
    finally:
        engine.dispose()


def _table(name: str, plain: str, instants: str = "") -> sa.TableClause:
    return sa.table(name, *map(sa.column, plain.split()), *(sa.column(one, Instant) for one in instants.split()))


class AirflowDatabase:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        inspector = sa.inspect(connection)
        if not inspector.has_table("dag_run"):
            raise UserError("That database has no table dag_run, so it is not Airflow's.")
        if not inspector.has_table("task_instance_history"):
            raise UserError(
                "That database is from an Airflow older than 2.10. Upgrade a copy with `airflow db migrate`."
            )
        self._has_definitions = inspector.has_table("serialized_dag")
        is_3 = any(column["name"] == "logical_date" for column in inspector.get_columns("dag_run"))
        dates = "logical_date run_after" if is_3 else "execution_date"
        instants = f"{dates} data_interval_start data_interval_end start_date end_date"
        self._run = run = _table("dag_run", "dag_id run_id run_type state conf", instants).c
        self._date = run.logical_date if is_3 else run.execution_date
        self._runs = sa.select(
            *(run.run_id, run.run_type, run.state, self._date, run.data_interval_start, run.data_interval_end),
            *(run.run_after if is_3 else run.data_interval_end, run.start_date, run.end_date, run.conf),
        )

    def pause_flags(self) -> dict[str, bool]:
        dag = _table("dag", "dag_id is_paused")
        return {dag_id: bool(paused) for dag_id, paused in self._connection.execute(dag.select())}

    def count_runs(self) -> dict[str, int]:
        query = sa.select(self._run.dag_id, sa.func.count()).group_by(self._run.dag_id)
        return dict(self._connection.execute(query).all())

    def latest(self, dag_id: str, run_type: str) -> AirflowRun | None:
        wanted = self._run.dag_id == dag_id, self._run.run_type == run_type, self._date.is_not(None)
        row = self._connection.execute(self._runs.where(*wanted).order_by(self._date.desc()).limit(1)).first()
        return _run(row) if row else None

    def cron_zone(self, dag_id: str) -> str | int | None:
        """Return the zone in which Airflow reads the DAG's cron, if it has kept the DAG's definition."""
        if not self._has_definitions:
            return None
        stored = _table("serialized_dag", "dag_id data data_compressed last_updated").c
        query = sa.select(stored.data, stored.data_compressed).where(stored.dag_id == dag_id)
        if not (row := self._connection.execute(query.order_by(stored.last_updated.desc()).limit(1)).first()):
            return None
        data = zlib.decompress(row.data_compressed) if row.data_compressed else row.data
        dag = (data if isinstance(data, dict) else json.loads(data))["dag"]
        # Airflow 2 keeps no timetable for a plain schedule.
        zone: str | int | None = dag.get("timetable", {}).get("__var", dag).get("timezone")
        return zone

    def runs(self, dag_id: str) -> Iterator[list[AirflowRun]]:
        query = self._runs.where(self._run.dag_id == dag_id).order_by(self._run.run_id).limit(_RUNS_AT_A_TIME)
        batch = list(map(_run, self._connection.execute(query)))
        while batch:
            yield batch
            batch = list(map(_run, self._connection.execute(query.where(self._run.run_id > batch[-1].run_id))))

    def tasks(self, dag_id: str, run_ids: Sequence[str]) -> dict[str, list[AirflowTask]]:
        task = _table("task_instance", "dag_id run_id task_id map_index state try_number", "start_date end_date").c
        query = sa.select(task.run_id, *(task[name] for name in AirflowTask._fields))
        found = defaultdict(list)
        for run_id, *fields in self._connection.execute(query.where(task.dag_id == dag_id, task.run_id.in_(run_ids))):
            found[run_id].append(AirflowTask(*fields))
        return found


def _run(row: Sequence[Any]) -> AirflowRun:
    run_id, run_type, state, date, start, end, run_after, began, ended, conf = row
    window = Window(start, end) if start and end else None
    return AirflowRun(run_id, run_type, state, date, window, run_after, began, ended, _conf(conf))


class _PlainData(pickle.Unpickler):
    """Airflow 2 pickles conf. Loading a class from a pickle could run anything."""

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(name)


def _conf(stored: Any) -> Json | None:
    try:
        if isinstance(stored, bytes):
            stored = _PlainData(io.BytesIO(stored)).load()
        return dict(json.loads(stored if isinstance(stored, str) else json.dumps(stored, allow_nan=False)) or {})
    except (pickle.UnpicklingError, EOFError, TypeError, ValueError):
        return None
