"""Refuses the settings and policies of Airflow's that would change a result, and that minisched can't honour."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from importlib.machinery import PathFinder
from pathlib import Path

from scheduler.common.airflow_config import (
    AS_DEFAULTS,
    AS_SETTINGS,
    INDIRECT_FORMS,
    SECRETS_BACKENDS,
    Given,
    airflow_home,
    read_config,
)
from scheduler.common.errors import UserError
from scheduler.common.project import Project

_ON, _OFF, _EMPTY = "true|t|1", "false|f|0", ""
_SECRET_NAMES = "AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES"
_OWN_USER = "Tasks run as the user that runs minisched."
_POOL = "Run `minisched pools set default_pool SLOTS DESCRIPTION` instead."
_ALERT_MAIL = "Send a mail of your own from an on_failure_callback."
_PLAIN_XCOMS = "Large XComs and data frames go to storage_url."
_OWN_ASSETS = "Asset events are kept in minisched's database alone."
_PYTHON_TASKS = "Tasks run in Python."
# For each setting, a pattern of the values with which Airflow does what minisched does, and advice.
_REFUSED = {
    "core.default_impersonation": (_EMPTY, _OWN_USER),
    "core.security": (_EMPTY, "Get a Kerberos ticket outside minisched."),
    "core.task_runner": (r"(.*\.)?StandardTaskRunner", _OWN_USER),
    "core.executor": (r"([\w.:]*(Local|Sequential|Celery|Debug)Executor[, ]*)+", "Tasks run here, or on Celery."),
    "core.default_timezone": ("(etc/)?utc", "Give each start_date, and any other date with no zone, that zone."),
    "core.default_task_weight_rule": ("downstream|upstream|absolute", "Use downstream, upstream or absolute."),
    "core.max_task_retry_delay": ("86400", "Give tasks a max_retry_delay."),
    "core.killed_task_cleanup_time": ("60", "The time that a stopped task gets is fixed."),
    "core.dag_run_conf_overrides_params": (_ON, "A run's conf always wins over params."),
    "core.default_pool_task_slot_count": ("128|-1", _POOL),
    "core.non_pooled_task_slot_count": ("128|-1", _POOL),
    "core.dag_discovery_safe_mode": (_ON, 'See that each DAG file imports airflow, or has the word "dag" in it.'),
    "core.might_contain_dag_callable": (r".*\.might_contain_dag_via_default_heuristic", "Use .airflowignore."),
    "core.xcom_backend": (r"airflow\..*\.BaseXCom", _PLAIN_XCOMS),
    "core.enable_xcom_pickling": (_OFF, _PLAIN_XCOMS),
    "core.asset_manager_class": (_EMPTY, _OWN_ASSETS),
    "core.dataset_manager_class": (_EMPTY, _OWN_ASSETS),
    "core.multi_team": (_OFF, "Give each team a project of its own."),
    "core.unit_test_mode": (_OFF, "In tests, import scheduler.testing."),
    "admin.sensitive_variable_fields": (_EMPTY, f"Set {_SECRET_NAMES}."),
    "logging.secret_mask_adapter": (_EMPTY, "Call mask_secret for each form of a secret."),
    "scheduler.use_job_schedule": (_ON, "Pause the DAGs instead."),
    "scheduler.allow_trigger_in_future": (_OFF, "A run with a future date waits for it."),
    "scheduler.ignore_first_depends_on_past_by_default": (_ON, "A task's first run never waits for an earlier one."),
    "dag_processor.dag_bundle_config_list": (
        r'(?!.*"classpath".*"classpath")(?!.*"path").*\.LocalDagBundle".*',
        "Put all DAG files under dags_folder.",
    ),
    "email.email_backend": (r"airflow\.utils\.email\.send_email_smtp", "Mail goes by SMTP."),
    "email.email_conn_id": ("smtp_default", "Name the connection smtp_default."),
    "email.subject_template": (_EMPTY, _ALERT_MAIL),
    "email.html_content_template": (_EMPTY, _ALERT_MAIL),
    "callbacks.callback_execution_timeout": ("0", "The time that a callback gets is fixed."),
    "cosmos.watcher_dbt_execution_queue": (_EMPTY, "Give those tasks a queue in operator_args."),
    "sdk.coordinators": (r"\[\]|\{\}", _PYTHON_TASKS),
    "sdk.queue_to_coordinator": (r"\{\}", _PYTHON_TASKS),
}
_POLICIES = {"dag_policy", "task_policy", "task_instance_mutation_hook", "pod_mutation_hook"}
_POLICIES.add("get_airflow_context_vars")
# All of `airflow_local_settings` becomes part of Airflow's settings, also what it imports with a star.
_IN_LOCAL_SETTINGS = {*_POLICIES, "policy", "TIMEZONE", "*"}
_MAY_REGISTER_POLICIES = re.compile(rb"hookimpl|AirflowPlugin|airflow.*settings")
_COSMOS_POLICY = "cosmos.plugin.cluster_policy"  # It does nothing but for a setting that is refused above.
_NO_POLICIES = "Policies are not applied: put what they do in the DAG files, say through shared default_args."


def refuse_unsupported(project: Project) -> None:
    """Call this before any task runs. Commands that only look or steer work beside an Airflow's environment."""
    config = read_config(project.home)
    if found := [*_settings(project, config), *_policies(project, config)]:
        opening = "minisched doesn't support these parts of Airflow's set-up, and ignoring them would change results."
        raise UserError("\n".join([f"{opening} Remove each:", *found]))


def _settings(project: Project, config: Mapping[str, Given]) -> Iterator[str]:
    for name, (harmless, advice) in _REFUSED.items():
        value, where = config.get(name, ("", ""))
        if (value := " ".join(value.split())) and not re.fullmatch(harmless, value, re.IGNORECASE):
            # A bundle's address may hold a token.
            yield f"{where} is {'set' if '{' in value else repr(value)}. {advice}"
    backends = [name + part for name in SECRETS_BACKENDS for part in ("", "_kwargs")]
    for name in [*_REFUSED | AS_DEFAULTS | AS_SETTINGS, *backends, "core.sensitive_var_conn_names"]:
        for form in INDIRECT_FORMS:
            if (given := config.get(name + form)) and given.value.strip():
                yield f"{given.where} is set. No command is run and no secret is fetched for a setting: give its value."
    value, where = config.get("core.sensitive_var_conn_names", ("", ""))
    if value and where != _SECRET_NAMES:
        yield f"{where} is {value!r}. That counts only in the environment, as {_SECRET_NAMES}."
    value, where = config.get("scheduler.create_delta_data_intervals", ("", ""))
    as_for_cron = _OFF if project.settings.create_cron_data_intervals is False else _ON
    if value.strip() and not re.fullmatch(as_for_cron, value.strip(), re.IGNORECASE):
        yield f"{where} is {value!r}. create_cron_data_intervals decides for a timedelta too. Or name a timetable."


def _policies(project: Project, config: Mapping[str, Given]) -> Iterator[str]:
    from importlib.metadata import entry_points

    homes = project.home, airflow_home(project.home)
    plugins = {home / "plugins" for home in homes}
    if (given := config.get("core.plugins_folder")) and given.value:
        plugins.add(project.home / given.value)
    folders = [*homes, *(home / "config" for home in homes), *plugins, project.dags_folder, *sys.path]
    modules = (PathFinder.find_spec("airflow_local_settings", [str(folder)]) for folder in folders)
    files = {Path(module.origin): _IN_LOCAL_SETTINGS for module in modules if module and module.origin}
    for file in (file for folder in plugins for file in folder.rglob("*.py") if file.is_file()):
        if _MAY_REGISTER_POLICIES.search(file.read_bytes()):
            files.setdefault(file, _POLICIES)
    for file, refused in sorted(files.items()):
        if names := sorted(refused.intersection(_names_bound(file))):
            yield f"{file} has {', '.join(names).replace('*', '`import *`')}. {_NO_POLICIES}"
    for point in entry_points(group="airflow.policy"):
        if point.module == _COSMOS_POLICY:
            continue
        yield f"The installed entry point airflow.policy names {point.value}. {_NO_POLICIES}"


def _names_bound(file: Path) -> Iterator[str]:
    """The file is never run. If it can't be parsed either, each of its words counts."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        yield from re.findall(r"\w+", file.read_text(errors="replace").replace("\0", ""))
        return
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield name
            case ast.alias():
                yield node.asname or node.name
