"""What a host says of its attempts while it has no scheduler, for a scheduler on another host to read.

Each such attempt has a row of `handover`, with the host in a worker's place. Its body changes at each report, as a
sign of life, and its outcome is set once the attempt has ended.
"""

import secrets
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.common.codec import encode
from scheduler.common.records import WORKER_PREFIX
from scheduler.common.workloads import Outcome
from scheduler.core.model.records import Attempt
from scheduler.core.model.spec import GRACE_SECONDS, Json
from scheduler.core.model.states import TaskState
from scheduler.store import dags
from scheduler.store import tables as t
from scheduler.store.listing import RUNNING_ATTEMPTS

_h = t.handover.c


class Report(NamedTuple):
    sign_of_life: Json
    outcome: Json | None


def report(tx: sa.Connection, outcomes: Mapping[str, Outcome | None]) -> dict[str, Attempt]:
    """Report these attempts, by token. Return those of them that still count as running."""
    from sqlalchemy.dialects.postgresql import insert

    running = t.records(Attempt, tx.execute(RUNNING_ATTEMPTS.where(t.attempt.c.token.in_(outcomes))))
    for attempt in running:
        news: Json = {"body": {"beat": secrets.token_hex(4)}}
        if outcome := outcomes[attempt.token]:
            news["outcome"] = encode(outcome)
        row = insert(t.handover).values(token=attempt.token, worker=attempt.host, claimed=True, stop=False, **news)
        tx.execute(row.on_conflict_do_update(index_elements=[_h.token], set_=news))
    return {attempt.token: attempt for attempt in running}


def reports(tx: sa.Connection, tokens: Collection[str]) -> dict[str, Report]:
    rows = tx.execute(sa.select(_h.token, _h.body, _h.outcome).where(_h.token.in_(tokens)))
    return {token: Report(body, outcome) for token, body, outcome in rows}


def forget_ended(tx: sa.Connection) -> None:
    running = RUNNING_ATTEMPTS.with_only_columns(t.attempt.c.token)
    tx.execute(t.handover.delete().where(~_h.worker.startswith(WORKER_PREFIX), _h.token.not_in(running)))


def grace(tx: sa.Connection, token: str) -> float:
    """Return the seconds that a running attempt has to end, once it is told to."""
    its_task = (t.task.c[name] == t.attempt.c[name] for name in ("run", "task_id", "map_index"))
    is_trigger = sa.exists().where(
        *its_task, t.task.c.state == TaskState.DEFERRED
    )  # which may be started again at once
    query = RUNNING_ATTEMPTS.with_only_columns(t.run.c.spec_id, t.attempt.c.task_id)
    found = tx.execute(query.where(t.attempt.c.token == token, ~is_trigger)).first()
    return dags.spec(tx, found.spec_id).tasks[found.task_id].grace if found else GRACE_SECONDS
