"""Runs the rules that find what in a DAG would go wrong unnoticed, above all in a backfill."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from scheduler.parsing.lint import broken_templates, hidden_failures, unquoted, wall_clock, windows
from scheduler.parsing.lint.texts import arguments_of, is_fixed, is_silenced, string_literals, template_files
from scheduler.parsing.lint.used_code import UsedCode, UsedNode
from scheduler.parsing.lint.warnings import warnings_for
from scheduler.process.messages import DagReference, Finding
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.sdk.operators.other_dags import ExternalTaskMarker, ExternalTaskSensor, TriggerDagRunOperator


def findings_in(dags: Collection[DAG], sources: Mapping[str, bytes], *, all_checks: bool) -> list[Finding]:
    """Return each finding once, with all the DAGs that it concerns. Without `all_checks`, only `wall-clock` runs."""
    # Parsing is slow, so it is left out where a quick search shows that it would find nothing.
    is_worth_parsing = dags and (all_checks or any(map(wall_clock.may_be_read_in, sources.values())))
    used_code = UsedCode(sources if is_worth_parsing else {})
    dag_ids: dict[Finding, list[str]] = {}
    for dag in dags:
        code = used_code.reached_from([(dag.fileloc, dag.line), *(task.declared_at for task in dag.tasks)])
        for finding in set(_findings(dag, code, all_checks)):
            if not is_silenced(finding.file, finding.line, finding.rule):
                dag_ids.setdefault(finding, []).append(dag.dag_id)
    return sorted(replace(finding, dag_ids=tuple(ids)) for finding, ids in dag_ids.items())


def _findings(dag: DAG, code: list[UsedNode], all_checks: bool) -> Iterator[Finding]:
    texts = [*string_literals(code), *template_files(dag)]
    yield from wall_clock.check(code, texts)
    if not all_checks:
        return
    yield from wall_clock.check_start_date(dag, code)
    yield from windows.coarse_date(dag, code, texts)
    yield from windows.range_runs(dag, code, texts)
    yield from unquoted.check(dag, code, texts)
    yield from windows.long_catchup(dag)
    yield from broken_templates.check(dag, texts)
    yield from hidden_failures.check(dag)
    for warning in warnings_for(dag, schedule_of(dag)):
        file, line = warning.task.declared_at if warning.task else (dag.fileloc, dag.line)
        yield Finding(file, line, warning.rule, warning.message)


def dag_references(dags: Iterable[DAG]) -> Iterator[DagReference]:
    """Yield the other DAGs that a file names. `dags check` looks for them, under the rule `unknown-dag`."""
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
