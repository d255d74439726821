"""What a DAG declares that minisched accepts, but that may not do what its author expects."""

import linecache
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from scheduler.compat import airflow
from scheduler.core.model.spec import ScheduleSpec
from scheduler.parsing import source_files
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import values
from scheduler.sdk.definitions.schedules import timing
from scheduler.sdk.definitions.timetables import Timetable
from scheduler.sdk.operators.mail import EmailOperator, has_server, mails_on

# Modules that Airflow 3 no longer has.
_OLD_OPERATORS = "bash_operator", "dummy", "dummy_operator", "email_operator", "python_operator"
_AIRFLOW2_MODULES = ["airflow.contrib", "airflow.hooks.base_hook", "airflow.utils.dates", "airflow.utils.decorators"]
_AIRFLOW2_MODULES += [f"airflow.operators.{name}" for name in _OLD_OPERATORS]


class DagWarning(NamedTuple):
    rule: str  # its name in `dags check`
    message: str
    task: BaseOperator | None = None


def warnings_for(dag: DAG, schedule: ScheduleSpec) -> list[DagWarning]:
    found = [*_about_settings(dag, schedule), *_airflow2_defaults(dag, schedule), *_ignored(dag)]
    return [*found, *_misspelt_default_args(dag), *_ambiguous(dag, schedule), *_unmatched(dag)]


def _imports(dag: DAG, module: str) -> bool:
    """Providers import Airflow's modules too, so beside one it counts only if the DAG's own file names it."""
    if module not in sys.modules:
        return False
    return not airflow.has_loaded_a_provider() or any(module in line for line in linecache.getlines(dag.fileloc))


def _about_settings(dag: DAG, schedule: ScheduleSpec) -> Iterator[DagWarning]:
    is_plain = schedule.repeats and not isinstance(timing(dag), Timetable)
    if is_plain and host.settings().create_cron_data_intervals is None and _imports(dag, "airflow.sdk"):
        yield DagWarning(
            "data-interval",
            "it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched "
            "waits for its end. That shifts `ds` by one window. "
            "Set create_cron_data_intervals to true or false to choose.",
        )
    conn_ids = {getattr(task, "conn_id", None) for task in dag.tasks if isinstance(task, EmailOperator)}
    if any(mails_on(task, event) for task in dag.tasks for event in ("failure", "retry")):
        conn_ids.add(None)  # Alerts go through the default server.
    fixed_conn_ids = [conn_id for conn_id in conn_ids if "{" not in str(conn_id)]
    if not all(map(has_server, fixed_conn_ids)):
        message = "it sends email, but no smtp_host is set and there is no SMTP connection, so that fails."
        yield DagWarning("no-mail-server", message)


def _airflow2_defaults(dag: DAG, schedule: ScheduleSpec) -> Iterator[DagWarning]:
    is_old = dag.has_old_arguments or any(_imports(dag, name) for name in _AIRFLOW2_MODULES)
    if not is_old or host.settings().airflow2_defaults is not None:
        return
    if dag.unstated["schedule"]:
        differs = "has no schedule. There it ran daily; here it runs only when triggered. Give it a schedule"
    elif dag.unstated["catchup"] and schedule.repeats and not dag.catchup and host.settings().defaults.catchup is None:
        differs = "has no catchup. There it ran missed windows; here they are skipped. State catchup"
    else:
        return
    message = f"it is written for Airflow 2 and {differs}, or set airflow2_defaults to true or false."
    yield DagWarning("airflow2-default", message)


def _ignored(dag: DAG) -> Iterator[DagWarning]:
    if with_sla := [task for task in dag.tasks if task.sla]:
        message = "`sla` is ignored, as in Airflow 3. To be told of a late run, give the DAG a `deadline`."
        yield DagWarning("ignored", message, with_sla[0])
    if getattr(timing(dag), "run_immediately", False):
        yield DagWarning("ignored", "`run_immediately` is ignored: without catchup, the latest firing always runs.")
    first_task_with: dict[str, BaseOperator] = {}
    for task in dag.tasks:
        for message in task.lint():
            first_task_with.setdefault(message, task)
    for message, task in sorted(first_task_with.items()):
        yield DagWarning("ignored", f"task {task.task_id!r}: {message}", task)


def _misspelt_default_args(dag: DAG) -> Iterator[DagWarning]:
    given = set(dag.default_args)
    for group in dag.task_group_dict.values():
        given.update(group.default_args)
    if not given:
        return
    kinds = {task.operator_class for task in dag.tasks}
    known = {name for kind in kinds for name in kind.argument_names()}
    for task in dag.tasks:
        if isinstance(op_kwargs := getattr(task, "op_kwargs", None), dict):
            known.update(op_kwargs)  # A `@task` function takes its own parameters from them too.
    for name in sorted(map(str, given - known)):
        if meant := get_close_matches(name, known, n=1, cutoff=0.85):
            yield DagWarning("ignored", f"no task takes {name!r} from its default_args. Did you mean {meant[0]!r}?")


def _ambiguous(dag: DAG, schedule: ScheduleSpec) -> Iterator[DagWarning]:
    own = values(dag.params)
    for name, value in values(dag.default_params).items():
        if repr(own.get(name)) != repr(value):
            message = f"the param {name!r} is in both params and default_args."
            yield DagWarning("ambiguous", f"{message} Here params wins, and in Airflow the other. Keep one.")
    takes_zone = schedule.cron and not isinstance(timing(dag), Timetable)
    if takes_zone and not dag.start_date and arguments.zone_name(dag.first_date) != "UTC":
        message = f"its schedule is read in {schedule.zone}, from a task's start_date. Airflow would read it in UTC."
        yield DagWarning("ambiguous", f"{message} Give the DAG itself a start_date.")


def _unmatched(dag: DAG) -> Iterator[DagWarning]:
    users = {pattern: task for task in dag.tasks for pattern in source_files.patterns_of(task)}
    for pattern, task in users.items():
        if not source_files.matching(pattern, host.files.dag_file if host.files else dag.fileloc):
            where = "It counts from the DAG file's folder, the DAG folder or the project's."
            yield DagWarning("source-files", f"{pattern!r} in source_files matches no file. {where}", task)
