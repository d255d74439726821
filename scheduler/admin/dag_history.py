"""All that is stored of one DAG, handed to another id or removed."""

from dataclasses import replace

import sqlalchemy as sa

from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Dag
from scheduler.core.model.states import CauseKind, RunState
from scheduler.store import dags
from scheduler.store import tables as t

# The audit log says what was asked for at the time, so it is never rewritten.
_OF_A_DAG = [table for table in t.metadata.sorted_tables if "dag_id" in table.c and table not in (t.dag, t.audit)]
_OF_A_RUN = t.task, t.attempt, t.xcom, t.run_read


def sizes(tx: sa.Connection, dag_id: str) -> tuple[int, int]:
    """Count its runs and its backfills."""
    runs, backfills = (sa.select(sa.func.count()).where(table.c.dag_id == dag_id) for table in (t.run, t.backfill_plan))
    return tx.execute(runs).scalar_one(), tx.execute(backfills).scalar_one()


def is_working(tx: sa.Connection, dag_id: str) -> bool:
    """Say whether a task or a callback of it is running."""
    its_runs = sa.select(t.run.c.id).where(t.run.c.state == RunState.RUNNING, t.run.c.dag_id == dag_id)
    attempt = sa.exists().where(t.attempt.c.run.in_(its_runs), t.attempt.c.end_date.is_(None))
    callback = sa.exists().where(t.callback.c.dag_id == dag_id, t.callback.c.token.is_not(None))
    return bool(tx.scalar(sa.select(attempt | callback)))


def open_cascade(tx: sa.Connection, dag_id: str) -> int | None:
    plan = t.backfill_plan.c
    cascades = sa.select(plan.backfill_id).where(plan.dag_id == dag_id, plan.in_cascade)
    return tx.scalars(backfills.OPEN_IDS.where(plan.backfill_id.in_(cascades)).limit(1)).first()


def hand_over(tx: sa.Connection, old: Dag, new_id: str) -> None:
    its_specs = sa.select(t.run.c.spec_id).where(t.run.c.dag_id == old.dag_id, t.run.c.spec_id.is_not(None))
    for key, spec in dags.specs(tx, tx.scalars(its_specs.distinct()).all()).items():
        renamed = dags.save_spec(tx, replace(spec, dag_id=new_id))
        tx.execute(t.run.update().where(t.run.c.dag_id == old.dag_id, t.run.c.spec_id == key).values(spec_id=renamed))
    delivery = t.asset_delivery.c
    has_already = delivery.event_id.in_(sa.select(delivery.event_id).where(delivery.dag_id == old.dag_id))
    tx.execute(t.asset_delivery.delete().where(delivery.dag_id == new_id, has_already))
    tx.execute(t.deadline.delete().where(t.deadline.c.dag_id == new_id))
    version = t.dag_version.c
    has_too = version.version.in_(sa.select(version.version).where(version.dag_id == old.dag_id))
    tx.execute(t.dag_version.delete().where(version.dag_id == new_id, has_too))
    cause, edge = t.stale_cause.c, t.learned_edge.c
    tx.execute(t.learned_edge.delete().where((edge.upstream == new_id) | (edge.downstream == new_id)))
    others = t.run_read.c.upstream_id, t.asset_event.c.source_dag_id, edge.upstream, edge.downstream
    for column in (*(table.c.dag_id for table in _OF_A_DAG), *others):
        tx.execute(sa.update(column.table).where(column == old.dag_id).values({column: new_id}))
    names_it = cause.source == old.dag_id, cause.kind.in_([CauseKind.UPSTREAM, CauseKind.PAST])
    tx.execute(t.stale_cause.update().where(*names_it).values(source=new_id))
    _delete_row(tx, old)


def delete(tx: sa.Connection, dag: Dag) -> None:
    its_runs = sa.select(t.run.c.id).where(t.run.c.dag_id == dag.dag_id)
    # A cascade that was asked of this DAG passes to its next one.
    plan, edge = t.backfill_plan.c, t.learned_edge.c
    heir = sa.select(plan.dag_id).where(plan.backfill_id == t.backfill.c.id, plan.dag_id != dag.dag_id)
    named = t.backfill.update().where(t.backfill.c.dag_id == dag.dag_id, heir.exists())
    tx.execute(named.values(dag_id=heir.order_by(plan.position).limit(1).scalar_subquery()))
    tx.execute(t.learned_edge.delete().where((edge.upstream == dag.dag_id) | (edge.downstream == dag.dag_id)))
    for table in _OF_A_RUN:
        tx.execute(table.delete().where(table.c.run.in_(its_runs)))
    tx.execute(t.run_read.delete().where(t.run_read.c.upstream_id == dag.dag_id))
    for table in reversed(_OF_A_DAG):
        tx.execute(table.delete().where(table.c.dag_id == dag.dag_id))
    _delete_row(tx, dag)


def _delete_row(tx: sa.Connection, dag: Dag) -> None:
    tx.execute(t.dag.delete().where(t.dag.c.dag_id == dag.dag_id))
    file = dags.files(tx, dag.path).get(dag.path)
    if file and not file.stamps and not dags.of_file(tx, dag.path):
        dags.forget_file(tx, dag.path)  # it has vanished, and that is no longer an error
