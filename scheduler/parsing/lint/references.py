"""The first half of the rule `unknown-dag`: which other DAGs a file names. `dags check` then looks for them."""

from collections.abc import Iterable, Iterator

from scheduler.common.findings import DagReference
from scheduler.parsing.lint.silencing import is_silenced
from scheduler.parsing.lint.texts import arguments_of, is_fixed
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.operators.other_dags import ExternalTaskMarker, ExternalTaskSensor, TriggerDagRunOperator


def dag_references(dags: Iterable[DAG]) -> Iterator[DagReference]:
    for task in (task for dag in dags for task in dag.tasks):
        if not issubclass(task.operator_class, ExternalTaskSensor | ExternalTaskMarker | TriggerDagRunOperator):
            continue
        given = arguments_of(task)
        dag_id = given.get("external_dag_id") or given.get("trigger_dag_id")
        file, line = task.declared_at
        if is_fixed(dag_id) and not is_silenced(file, line, "unknown-dag"):
            task_ids = given.get("external_task_ids")
            fixed_task_ids = tuple(filter(is_fixed, task_ids)) if isinstance(task_ids, list) else ()
            yield DagReference(file, line, task.task_id, dag_id, fixed_task_ids)
