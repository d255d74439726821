"""Workers, and the hand-over of attempts to them. Only Postgres ever has any.

1. After its pass has committed, the scheduler stores a hand-over for one worker, and sends it the token.
2. The worker claims it. Of that and a withdrawal by the scheduler, only one can succeed, and only once.
3. The worker stores the outcome, unless the scheduler has stored one first because the worker was lost.
4. The scheduler removes the hand-over once the outcome is committed.

A worker holds no transaction open, so one that freezes or is cut off locks nothing.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.common.codec import encode
from scheduler.common.records import WORKER_PREFIX, Worker, WorkerState
from scheduler.common.workloads import Outcome, Workload
from scheduler.core.model.spec import Json
from scheduler.store import control
from scheduler.store import tables as t

CHANNEL = "minisched"  # on which workers tell the scheduler that there is news
_SILENCE = timedelta(seconds=5)  # a worker beats every second
_w, _h = t.worker.c, t.handover.c
_FIELDS = _w.keys()
_OPEN = t.handover.update().where(_h.outcome.is_(None))
_OF_A_WORKER = _h.worker.startswith(WORKER_PREFIX)
_STANDING = sa.select(_h.token, _h.worker, _h.claimed, _h.outcome.is_not(None)).where(_OF_A_WORKER)
_OUTCOMES = sa.select(_h.token, _h.outcome).where(_OF_A_WORKER, _h.outcome.is_not(None))
_REPORT = _OPEN.where(_h.token == sa.bindparam("at_token"))
_MINE = _h.worker == sa.bindparam("name")
_CLAIM = _OPEN.where(_MINE, ~_h.claimed).values(claimed=True)
_CLAIMED = sa.select(_h.token, _h.stop).where(_MINE, _h.claimed, _h.outcome.is_(None))
_NAMED = _h.token.in_(sa.bindparam("tokens", expanding=True))
_BODIES = sa.select(_h.token, _h.body).where(_NAMED)


class Standing(NamedTuple):
    token: str
    worker: str
    claimed: bool
    has_ended: bool


def listed(tx: sa.Connection) -> list[Worker]:
    found = []
    for *row, now in tx.execute(sa.select(t.worker, sa.func.now()).order_by(_w.name)).all():
        found.append(worker := Worker(**dict(zip(_FIELDS, row, strict=True))))
        if worker.heartbeat and now.astimezone(UTC) - worker.heartbeat > _SILENCE:
            worker.state = WorkerState.SILENT
    return found


def in_use(tx: sa.Connection) -> list[Worker] | None:
    """Return the workers, or none if the scheduler runs tasks itself."""
    return listed(tx) if control.get(tx).executor == "celery" else None


# What the scheduler does


def offer(tx: sa.Connection, workloads: Collection[Workload]) -> None:
    rows = [{"token": workload.token, "worker": workload.worker, "body": encode(workload)} for workload in workloads]
    if rows:
        tx.execute(t.handover.insert().values(claimed=False, stop=False), rows)


def standings(tx: sa.Connection) -> dict[str, Standing]:
    return {row[0]: Standing._make(row) for row in tx.execute(_STANDING).all()}


def outcomes(tx: sa.Connection) -> dict[str, Json]:
    return dict(tx.execute(_OUTCOMES).all())


def ask_to_stop(tx: sa.Connection, tokens: Collection[str]) -> None:
    if tokens:
        tx.execute(_OPEN.where(_NAMED).values(stop=True), {"tokens": list(tokens)})


def close(tx: sa.Connection, seen: Standing, outcome: Outcome) -> None:
    """Give a hand-over an outcome in its worker's stead, unless it has moved on since it was seen."""
    tx.execute(_OPEN.where(_h.token == seen.token, _h.claimed == seen.claimed).values(outcome=encode(outcome)))


def forget(tx: sa.Connection, tokens: Collection[str]) -> None:
    if tokens:
        tx.execute(t.handover.delete().where(_NAMED), {"tokens": list(tokens)})


def remove(tx: sa.Connection, worker: Worker) -> bool:
    """Remove a worker, unless it has beaten since it was seen."""
    return bool(tx.execute(t.worker.delete().where(_w.name == worker.name, _w.heartbeat == worker.heartbeat)).rowcount)


# What a worker does


def beat(tx: sa.Connection, worker: Worker) -> None:
    row = t.values(worker) | {"heartbeat": sa.func.now()}  # the database's clock, so that no two need agree
    if not tx.execute(t.worker.update().where(_w.name == worker.name).values(row)).rowcount:
        tx.execute(t.worker.insert().values(row))


def claim(tx: sa.Connection, worker: Worker, tokens: Iterable[str]) -> None:
    tx.execute(_CLAIM.where(_NAMED), {"name": worker.name, "tokens": list(tokens)})


def stop_reason(tx: sa.Connection, token: str, workload: Workload) -> str | None:
    run = sa.select(t.run.c.id).where(t.run.c.dag_id == workload.dag_id, t.run.c.run_id == workload.run_id)
    query = sa.select(t.attempt.c.reason).where(t.attempt.c.run.in_(run), t.attempt.c.token == token)
    return tx.scalars(query).first()


def claimed(tx: sa.Connection, worker: Worker) -> dict[str, bool]:
    """Return, by token, what the worker is to be running, and whether to stop it."""
    return dict(tx.execute(_CLAIMED, {"name": worker.name}).all())


def bodies(tx: sa.Connection, tokens: Collection[str]) -> list[tuple[str, Json]]:
    return list(tx.execute(_BODIES, {"tokens": list(tokens)})) if tokens else []


def report(tx: sa.Connection, token: str, outcome: Outcome) -> bool:
    """Store an outcome. Return false if it comes too late."""
    return bool(tx.execute(_REPORT, {"at_token": token, "outcome": encode(outcome)}).rowcount)


def leave(tx: sa.Connection, worker: Worker) -> None:
    tx.execute(t.worker.delete().where(_w.name == worker.name))


def notify(tx: sa.Connection) -> None:
    tx.exec_driver_sql(f"NOTIFY {CHANNEL}")
