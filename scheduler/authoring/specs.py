"""Turns a DAG into the plain data that the scheduler works from, and checks it on the way."""

import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from scheduler.authoring import arguments, host
from scheduler.authoring.dag import DAG
from scheduler.authoring.mail import NO_SMTP, EmailOperator
from scheduler.authoring.operator import BaseOperator, EmptyOperator
from scheduler.authoring.params import conf_schema
from scheduler.authoring.schedules import NamedTimetable, schedule_spec
from scheduler.model.errors import Invalid
from scheduler.model.limits import LARGEST_NUMBER
from scheduler.model.spec import DEFAULT_QUEUE, DagSpec, ScheduleSpec, TaskSpec
from scheduler.model.states import Event, TriggerRule

WHICH_WINDOWS = (
    "it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits "
    "for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."
)
_OLD_RULES = {"none_failed_or_skipped": "none_failed_min_one_success", "dummy": "always"}


class TaskInvalid(Invalid):
    def __init__(self, task: BaseOperator, error: Invalid) -> None:
        super().__init__(f"Task {task.task_id!r}: {error}")
        self.declared_at = task.declared_at


def schedule_of(dag: DAG) -> ScheduleSpec:
    """Return the schedule as declared. The catalog may anchor it at an earlier start date."""
    from scheduler.rules.schedule import starting_at

    schedule = schedule_spec(dag.schedule, start := dag.first_date)
    return starting_at(DagSpec(dag.dag_id, schedule, {}), start and arguments.in_utc(start)).schedule


def callbacks(owner: DAG | BaseOperator, event: str) -> list[Callable[..., Any]]:
    given = getattr(owner, name := f"on_{event}_callback", None)
    found = list(given) if isinstance(given, list | tuple) else [given] if given else []
    if not all(map(callable, found)):
        raise Invalid(f"{name} is {given!r}. It takes a function, or a list of them.")
    return found


def mails_on(task: BaseOperator, event: str) -> bool:
    return bool(task.email and getattr(task, f"email_on_{event}", False))


def dag_spec(dag: DAG) -> DagSpec:
    start, owner = dag.first_date, f"DAG {dag.dag_id!r}"
    schedule = schedule_spec(dag.schedule, start)
    if dag.catchup and schedule.repeats and not start:
        raise Invalid(f"{owner} has catchup=True but no start_date to catch up from.")
    if start and dag.end_date and dag.end_date < start:
        raise Invalid(f"{owner} has its end_date before its start_date, so it would never run.")
    for task in dag.tasks:
        task.wait_for_inputs()
    graph = TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks})
    try:
        order = [dag.task_dict[task_id] for task_id in graph.static_order()]
    except CycleError as error:
        raise Invalid(f"{owner} has a cycle: {' >> '.join(error.args[1])}.") from None
    tasks = {}
    for task in order:
        try:
            tasks[task.task_id] = _task_spec(dag, task, start)
        except Invalid as error:
            raise TaskInvalid(task, error) from None
    _add_priorities(order, tasks)
    _add_setups(order, tasks)
    params = {name: value for task in order for name, value in task.params.items()} | dag.params
    timeout = dag.dagrun_timeout and arguments.duration("dagrun_timeout", dag.dagrun_timeout).total_seconds()
    return DagSpec(
        dag_id=dag.dag_id,
        schedule=schedule,
        tasks=tasks,
        start_date=start and arguments.in_utc(start),
        end_date=dag.end_date and arguments.in_utc(dag.end_date),
        catchup=arguments.flag("catchup", dag.catchup),
        catchup_window=dag.catchup_window.total_seconds() if dag.catchup_window else None,
        max_active_runs=arguments.whole("max_active_runs", dag.max_active_runs, 1),
        max_active_tasks=arguments.whole("max_active_tasks", dag.max_active_tasks, 1),
        is_paused_upon_creation=dag.is_paused_upon_creation,
        description=dag.description,
        run_timeout=timeout or None,
        callbacks=tuple(event for event in Event if callbacks(dag, event)),
        params=conf_schema(params, owner, scheduled=schedule.kind != "none"),
        warnings=tuple(_warnings(dag, schedule)),
        tags=tuple(sorted(map(str, dag.tags))),
        owners=tuple(sorted({str(task.owner) for task in order})),
    )


def _warnings(dag: DAG, schedule: ScheduleSpec) -> list[str]:
    settings, found = host.settings(), []
    plain = schedule.repeats and not isinstance(dag.schedule, NamedTimetable)
    if plain and settings.create_cron_data_intervals is None and "airflow.sdk" in sys.modules:
        found.append(WHICH_WINDOWS)
    if any(task.sla for task in dag.tasks):
        found.append("`sla` is ignored, as in Airflow 3, so no alert comes when it is missed.")
    mails = (
        isinstance(task, EmailOperator) or mails_on(task, "failure") or mails_on(task, "retry") for task in dag.tasks
    )
    if not settings.smtp_host and any(mails):
        found.append(NO_SMTP)
    known = set().union(*(kind.argument_names() for kind in {type(task) for task in dag.tasks} if dag.default_args))
    for name in sorted(map(str, dag.default_args.keys() - known)):
        if meant := get_close_matches(name, known, n=1, cutoff=0.85):
            found.append(f"no task takes {name!r} from its default_args. Did you mean {meant[0]!r}?")
    return found


def _task_spec(dag: DAG, task: BaseOperator, dag_start: datetime | None) -> TaskSpec:
    def seconds(name: str) -> float | None:
        return arguments.duration(name, value).total_seconds() if (value := getattr(task, name)) else None

    def most(name: str) -> int | None:
        return None if (value := getattr(task, name)) is None else arguments.whole(name, value, 1)

    for name in task.template_fields:
        if not hasattr(task, name):
            raise Invalid(f"template_fields names {name!r}, but the constructor sets no such attribute.")
    rule = arguments.choice("trigger_rule", _OLD_RULES.get(task.trigger_rule, task.trigger_rule), list(TriggerRule))
    backoff = 2 if task.retry_exponential_backoff is True else task.retry_exponential_backoff or 1
    if not (isinstance(backoff, int | float) and 1 <= backoff <= 1000):
        raise Invalid(f"retry_exponential_backoff is {backoff!r}. It takes True, False or a factor from 1 to 1000.")
    # Only dates that narrow the DAG's own count. One with microseconds is `now()`, and would move for ever.
    start, end = task.start_date, task.end_date
    start = start if start and dag_start and start > dag_start and not start.microsecond else None
    end = end if end and not (dag.end_date and end >= dag.end_date) and not end.microsecond else None
    events = tuple(event for event in Event if callbacks(task, event) or mails_on(task, event))
    does_nothing = type(task).execute is EmptyOperator.execute
    return TaskSpec(
        task_id=task.task_id,
        upstream=tuple(sorted(task.upstream_task_ids)),
        trigger_rule=TriggerRule(rule),
        retries=arguments.whole("retries", task.retries or 0, 0),
        retry_delay=seconds("retry_delay") or 0,
        backoff=backoff,
        max_retry_delay=seconds("max_retry_delay") or TaskSpec.max_retry_delay,
        timeout=seconds("execution_timeout"),
        depends_on_past=arguments.flag("depends_on_past", task.depends_on_past or task.wait_for_downstream),
        wait_for_downstream=arguments.flag("wait_for_downstream", task.wait_for_downstream),
        empty=does_nothing and not (task.expansion or Event.SUCCESS in events or callbacks(task, "execute")),
        operator=task.task_type,
        labels=tuple(sorted(task.edge_labels.items())),
        start_date=start and arguments.in_utc(start),
        end_date=end and arguments.in_utc(end),
        pool=str(task.pool),
        pool_slots=arguments.whole("pool_slots", task.pool_slots, 1),
        queue=arguments.identifier("queue", task.queue or DEFAULT_QUEUE),
        priority=arguments.whole("priority_weight", task.priority_weight, -LARGEST_NUMBER) - 1,
        max_active=most("max_active_tis_per_dag"),
        max_active_in_run=most("max_active_tis_per_dagrun"),
        mapped=task.expansion.name if task.expansion else None,
        is_teardown=task.is_teardown,
        fails_run=not task.is_teardown or task.on_failure_fail_dagrun,
        callbacks=events,
    )


def _add_priorities(order: list[BaseOperator], tasks: dict[str, TaskSpec]) -> None:
    """By its weight rule, a task also carries the extra weight of the tasks after it, or before it."""
    rules = {
        t.task_id: arguments.choice("weight_rule", t.weight_rule, ("downstream", "upstream", "absolute")) for t in order
    }
    totals = {name: spec.priority for name, spec in tasks.items()}
    for task in order:
        if extra := tasks[task.task_id].priority:
            for rule, upstream in (("downstream", True), ("upstream", False)):
                for name in task.get_flat_relative_ids(upstream=upstream):
                    totals[name] += extra if rules[name] == rule else 0
    tasks |= {
        name: replace(tasks[name], priority=total) for name, total in totals.items() if total != tasks[name].priority
    }


def _add_setups(order: list[BaseOperator], tasks: dict[str, TaskSpec]) -> None:
    """A setup serves the tasks between it and its teardowns, or with no teardown all that follow it."""
    for setup in (task for task in order if task.is_setup):
        teardowns = [task for task in setup.downstream_list if task.is_teardown]
        served = {name for name in setup.get_flat_relative_ids() if not tasks[name].is_teardown}
        if teardowns:
            served &= set().union(*(teardown.get_flat_relative_ids(upstream=True) for teardown in teardowns))
        for name in served.union(teardown.task_id for teardown in teardowns):
            tasks[name] = replace(tasks[name], setups=(*tasks[name].setups, setup.task_id))
