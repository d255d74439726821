"""The keyword arguments that DAGs, groups and all tasks take. Type checkers read these, and so do the constructors."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Required, TypedDict

from scheduler.sdk.execution.context import Context

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG
    from scheduler.sdk.definitions.groups import TaskGroup

Callbacks = Callable[[Context], object] | Sequence[Callable[[Context], object]] | None
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
Duration = timedelta | float  # a number is seconds


def keys(options: type) -> Collection[str]:
    return options.__annotations__.keys()


class DagDescription(TypedDict, total=False):
    """These change nothing in what runs or when."""

    access_control: Mapping[str, Any] | None
    dag_display_name: str | None
    default_view: str
    disable_bundle_versioning: bool
    doc_md: str | None
    orientation: str
    owner_links: Mapping[str, str] | None
    rerun_with_latest_version: bool | None
    sla_miss_callback: object
    tags: Collection[str] | None


class GroupDescription(TypedDict, total=False):
    doc_md: str | None
    group_display_name: str
    tooltip: str
    ui_color: str
    ui_fgcolor: str


class TaskDescription(TypedDict, total=False):
    """These change nothing in what runs or when."""

    allow_nested_operators: bool
    doc: str | None
    doc_json: str | None
    doc_md: str | None
    doc_rst: str | None
    doc_yaml: str | None
    ignore_first_depends_on_past: bool
    logger_name: str | None
    map_index_template: str | None
    provide_context: bool
    show_return_value_in_logs: bool
    sla: timedelta | None
    task_display_name: str | None
    wait_for_past_depends_before_skipping: bool


class UnsupportedTaskOptions(TypedDict, total=False):
    """These are accepted only when they are switched off."""

    executor: str | None  # or names the one that is in use
    executor_config: Mapping[str, Any] | None
    resources: None
    retry_policy: None
    run_as_user: None


class TaskOptions(TaskDescription, UnsupportedTaskOptions, total=False):
    dag: "DAG | None"
    task_group: "TaskGroup | None"
    default_args: Mapping[str, Any] | None
    owner: str
    params: Mapping[str, Any] | None
    trigger_rule: str
    depends_on_past: bool
    wait_for_downstream: bool
    start_date: date | str | None
    end_date: date | str | None
    retries: int | None
    retry_delay: Duration
    retry_exponential_backoff: float
    max_retry_delay: Duration | None
    execution_timeout: Duration | None
    pool: str | None
    pool_slots: int
    priority_weight: int
    weight_rule: str
    queue: str | None
    max_active_tis_per_dag: int | None
    task_concurrency: int | None
    max_active_tis_per_dagrun: int | None
    inlets: object
    outlets: object
    do_xcom_push: bool
    multiple_outputs: bool | None
    email: str | Sequence[str] | None
    email_on_failure: bool
    email_on_retry: bool
    on_execute_callback: Callbacks
    on_success_callback: Callbacks
    on_failure_callback: Callbacks
    on_retry_callback: Callbacks
    on_skipped_callback: Callbacks
    pre_execute: Callable[[Context], object] | None
    post_execute: Callable[[Context, Any], object] | None
    render_template_as_native_obj: bool | None
    source_files: Paths


class OperatorArguments(TaskOptions):
    """What an operator's constructor passes on to `BaseOperator`."""

    task_id: Required[str]


class SensorOptions(TypedDict, total=False):
    poke_interval: Duration
    timeout: Duration | None
    mode: str
    deferrable: bool
    soft_fail: bool
    silent_fail: bool
    never_fail: bool
    exponential_backoff: bool
    max_wait: Duration | None
    start_from_trigger: bool
    end_from_trigger: bool
    trigger_kwargs: dict[str, Any] | None


class SensorArguments(OperatorArguments, SensorOptions):
    """What a sensor's constructor passes on to `BaseSensorOperator`."""


class PythonOptions(TypedDict, total=False):
    templates_dict: dict[str, Any] | None
    templates_exts: Sequence[str] | None


class PythonArguments(OperatorArguments, PythonOptions, total=False):
    """What a constructor passes on to `PythonOperator`."""

    python_callable: Required[Callable[..., Any]]
    op_args: Sequence[Any] | None
    op_kwargs: Mapping[str, Any] | None


class OtherPythonOptions(TypedDict, total=False):
    serializer: str | None
    use_dill: bool
    string_args: Iterable[str] | None
    skip_on_exit_code: int | Container[int] | None
    env_vars: dict[str, str] | None
    inherit_env: bool
    expect_airflow: bool


class OtherPythonArguments(PythonArguments, OtherPythonOptions):
    """What all operators take that call their function in another interpreter."""
