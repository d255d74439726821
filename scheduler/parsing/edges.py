"""Finds a DAG's edges to other DAGs: in its `depends_on`, its sensors and its markers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.core.model.spec import Edge
from scheduler.parsing.lint.texts import arguments_of, is_fixed
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.upstream import upstreams
from scheduler.sdk.operators.other_dags import SAME_DATE, ExternalTaskMarker, ExternalTaskSensor


def edges(dag: DAG) -> Iterator[Edge]:
    lookbacks: dict[tuple[str, float], float] = {}
    for upstream in upstreams(dag.depends_on):
        if upstream.dag_id == dag.dag_id:
            raise Invalid(f"DAG {dag.dag_id!r} has itself in depends_on. For its earlier runs, use depends_on_past.")
        key = upstream.dag_id, upstream.offset.total_seconds()
        lookbacks[key] = max(upstream.lookback.total_seconds(), lookbacks.get(key, 0))
    for (dag_id, offset), lookback in sorted(lookbacks.items()):
        yield Edge(dag_id, dag.dag_id, lookback=lookback, offset=offset)
    for task in dag.tasks:
        if not issubclass(task.operator_class, ExternalTaskSensor | ExternalTaskMarker):
            continue
        given = arguments_of(task)
        if not is_fixed(other := given.get("external_dag_id")):
            continue
        if issubclass(task.operator_class, ExternalTaskSensor):
            yield _sensor_edge(dag, task, other, given)
        else:
            delta = 0 if given.get("logical_date", SAME_DATE) == SAME_DATE else None
            yield Edge(dag.dag_id, other, "marker", task_id=task.task_id, delta=delta)


def _sensor_edge(dag: DAG, task: BaseOperator, upstream: str, given: Mapping[str, Any]) -> Edge:
    delta = given.get("execution_delta") or timedelta()
    is_plain = task.operator_class.poke is ExternalTaskSensor.poke and not isinstance(task, MappedOperator)  # type: ignore[attr-defined]
    has_fixed_date = is_plain and isinstance(delta, timedelta) and not given.get("execution_date_fn")
    task_ids = given.get("external_task_ids")
    names_tasks = isinstance(task_ids, list) and all(map(is_fixed, task_ids))
    has_other_endings = given.get("soft_fail") or given.get("never_fail") or given.get("skipped_states")
    seconds = delta.total_seconds() if has_fixed_date else None
    tasks = tuple(task_ids or ()) if names_tasks else ()
    edge = Edge(upstream, dag.dag_id, "sensor", task_id=task.task_id, delta=seconds, tasks=tasks)
    return replace(edge, needs_success=is_plain and given["allowed_states"] == ["success"] and not has_other_endings)
