"""The modules of Airflow that DAG files import, and which of minisched's objects each one holds."""

from typing import Any, NamedTuple

from scheduler.common import errors
from scheduler.compat import configuration, legacy, timezone
from scheduler.core.model import states
from scheduler.sdk import api, assets, exceptions
from scheduler.sdk.definitions import deadlines, outputs, params
from scheduler.sdk.execution import instances, macros, plugins, triggers, variables, xcom
from scheduler.sdk.operators import branching

MODULES: dict[str, dict[str, Any]] = {}


def offer(paths: list[str], *objects: Any, **renamed: Any) -> None:
    """Put objects, by their own names or those given, into modules. A path lacks its leading `airflow.`."""
    names = {item.__name__: item for item in objects} | renamed
    for path in paths:
        MODULES.setdefault(f"airflow.{path}".rstrip("."), {}).update(names)


class Later(NamedTuple):
    """Stands for a name that needs one of the package's extras, and is imported when it is asked for."""

    extra: str
    path: str


def standard(path: str, *older: str) -> list[str]:
    """Return the paths of a module that Airflow 3 moved to its standard provider."""
    return [f"providers.standard.{path}", path, *older]


SDK = ["sdk", "providers.common.compat.sdk"]

# DAGs, tasks and their order
offer(["", *SDK, "models", "models.dag", "sdk.definitions.dag"], api.DAG)
DECORATORS = [*SDK, "decorators", "sdk.definitions.decorators"]
offer([*DECORATORS, "models.dag", "sdk.definitions.dag"], api.dag)
offer(DECORATORS, api.task_group, task=api.task, setup=api.setup, teardown=api.teardown)
BASE_OPERATOR = [*SDK, "models.baseoperator", "sdk.bases.operator"]
offer([*BASE_OPERATOR, "models"], api.BaseOperator)
offer([*BASE_OPERATOR, "utils.helpers"], api.chain, api.chain_linear, api.cross_downstream)
offer([*SDK, "utils.edgemodifier", "sdk.definitions.edges"], api.Label, EdgeModifier=api.Label)
offer([*SDK, "utils.task_group", "sdk.definitions.taskgroup"], api.TaskGroup)
offer(["", *SDK, "models.xcom_arg", "sdk.definitions.xcom_arg"], outputs.XComArg)
offer([*SDK, "models", "models.param", "sdk.definitions.param"], api.Param)
offer([*SDK, "models.param", "sdk.definitions.param"], ParamsDict=params.Params)
offer([*SDK, "utils.template"], literal=outputs.Literal)
offer([*SDK, "utils.trigger_rule", "task.trigger_rule"], api.TriggerRule)
offer([*SDK, "utils.weight_rule", "task.weight_rule"], legacy.WeightRule)
offer([*SDK, "utils.dag_parsing_context"], get_parsing_context=legacy.ParsingContext)
TIMETABLES = [*SDK, "timetables.trigger", "timetables.interval"]
offer(TIMETABLES, api.CronDataIntervalTimetable, api.DeltaDataIntervalTimetable)
offer(TIMETABLES, api.CronTriggerTimetable, api.DeltaTriggerTimetable, api.MultipleCronTriggerTimetable)
offer([*SDK, "timetables.events"], api.EventsTimetable)
offer(["timetables.base"], api.Timetable, api.DagRunInfo, api.DataInterval, api.TimeRestriction)
offer([*SDK, "sdk.definitions.deadline"], api.DeadlineAlert, api.DeadlineReference)
offer([*SDK, "sdk.definitions.deadline", "sdk.definitions.callback"], api.AsyncCallback, api.SyncCallback)
offer(["sdk.definitions.deadline"], deadlines.VariableInterval)

# Assets, which Airflow 2 calls datasets
ASSETS = [*SDK, "sdk.definitions.asset", "providers.common.compat.assets"]
offer(ASSETS, api.Asset, api.AssetAlias, api.AssetAll, api.AssetAny, api.AssetWatcher)
offer([""], api.Asset)
offer(["sdk.definitions.asset"], assets.AssetRef, assets.BaseAsset, assets.Model)
offer(["", "datasets", "sdk.definitions.asset"], assets.Dataset)
offer(["datasets"], DatasetAlias=api.AssetAlias, DatasetAll=api.AssetAll, DatasetAny=api.AssetAny)
offer([*SDK, "sdk.definitions.asset.metadata", "datasets.metadata"], api.Metadata)
offer([*SDK, "sdk.definitions.asset.decorators"], asset=api.asset)
offer([*SDK, "timetables.assets", "sdk.definitions.timetables.assets"], api.AssetOrTimeSchedule)
offer(["timetables.datasets"], DatasetOrTimeSchedule=api.AssetOrTimeSchedule)

# Operators
offer(standard("operators.bash", "operators.bash_operator"), api.BashOperator)
PYTHON = standard("operators.python", "operators.python_operator")
offer(PYTHON, api.PythonOperator, api.BranchPythonOperator, api.ShortCircuitOperator, api.get_current_context)
offer(PYTHON, api.PythonVirtualenvOperator, api.BranchPythonVirtualenvOperator)
offer(PYTHON, api.ExternalPythonOperator, api.BranchExternalPythonOperator)
EMPTY = standard("operators.empty", "operators.dummy", "operators.dummy_operator")
offer(EMPTY, api.EmptyOperator, DummyOperator=api.EmptyOperator)
offer([*SDK, *standard("operators.branch", "operators.branch_operator"), "sdk.bases.branch"], api.BaseBranchOperator)
offer(standard("operators.latest_only", "operators.latest_only_operator"), api.LatestOnlyOperator)
offer(standard("operators.trigger_dagrun", "operators.dagrun_operator"), api.TriggerDagRunOperator)
offer(["operators.email", "operators.email_operator", "providers.smtp.operators.smtp"], api.EmailOperator)
offer([*standard("operators.branch"), "sdk.bases.branch"], branching.BranchMixIn)
offer(["models", "models.skipmixin", "sdk.bases.skipmixin", "providers.standard.utils.skipmixin"], branching.SkipMixin)
offer(standard("operators.datetime"), api.BranchDateTimeOperator)
offer(standard("operators.weekday"), api.BranchDayOfWeekOperator)
offer(standard("utils.weekday"), api.WeekDay)

# Sensors and triggers
offer(standard("sensors.weekday"), api.DayOfWeekSensor)
offer(standard("triggers.temporal"), triggers.DateTimeTrigger, triggers.TimeDeltaTrigger)
offer(["triggers.base"], api.BaseTrigger, api.TriggerEvent, triggers.StartTriggerArgs, BaseEventTrigger=api.BaseTrigger)
offer(standard("triggers.file"), triggers.FileTrigger, triggers.FileDeleteTrigger)
offer(["triggers.base"], triggers.TaskFailedEvent, triggers.TaskSkippedEvent, triggers.TaskSuccessEvent)
BASE_SENSOR = [*SDK, "sensors.base", "sensors.base_sensor_operator", "sdk.bases.sensor"]
offer(BASE_SENSOR, api.BaseSensorOperator, api.PokeReturnValue)
offer(standard("sensors.python", "contrib.sensors.python_sensor"), api.PythonSensor)
offer(standard("sensors.bash", "contrib.sensors.bash_sensor"), api.BashSensor)
offer(standard("sensors.filesystem", "contrib.sensors.file_sensor"), api.FileSensor)
offer(standard("sensors.time", "sensors.time_sensor"), api.TimeSensor, legacy.TimeSensorAsync)
offer(standard("sensors.time_delta", "sensors.time_delta_sensor"), api.TimeDeltaSensor, legacy.TimeDeltaSensorAsync)
offer(standard("sensors.date_time", "sensors.date_time_sensor"), api.DateTimeSensor, legacy.DateTimeSensorAsync)
offer(standard("sensors.external_task", "sensors.external_task_sensor"), api.ExternalTaskSensor, api.ExternalTaskMarker)

# What a task has while it runs
offer([*SDK, "utils.context", "sdk.definitions.context"], api.get_current_context, Context=api.Context)
offer([*SDK, "models", "models.variable", "sdk.definitions.variable"], api.Variable)
offer([*SDK, "models", "models.connection", "sdk.definitions.connection"], api.Connection)
offer([*SDK, "hooks.base", "hooks.base_hook", "sdk.bases.hook"], api.BaseHook)
offer(["models", "models.taskinstance"], instances.TaskInstance)
offer(["models.taskinstance", "models.taskinstancekey", "sdk.types"], legacy.TaskInstanceKey)
offer(["sdk.execution_time.task_runner"], RuntimeTaskInstance=instances.TaskInstance)
offer(["models", "models.xcom", "sdk.execution_time.xcom"], legacy.XCom, XCOM_RETURN_KEY=xcom.RETURN_VALUE)
offer([*SDK, "notifications.basenotifier", "sdk.bases.notifier"], api.BaseNotifier)
offer(["models", "models.dagrun"], instances.DagRun)
offer([*SDK, "utils.state"], legacy.TaskInstanceState, State=legacy.State, DagRunState=states.RunState)
offer(["utils.types"], legacy.DagRunType)
MACROS = ["macros", "sdk.macros", "sdk.execution_time.macros"]
offer(MACROS, macros.ds_add, macros.ds_format, macros.datetime_diff_for_humans, macros.datetime, macros.timedelta)
offer([""], AirflowException=exceptions.TaskError)
offer(
    ["exceptions", "sdk.exceptions", "providers.common.compat.sdk"],
    triggers.TaskDeferred,
    AirflowDagCycleException=errors.Invalid,
    TaskDeferralError=exceptions.DeferralError,
    TaskDeferralTimeout=exceptions.DeferralTimeout,
    AirflowBadRequest=exceptions.TaskError,
    AirflowConfigException=exceptions.NotDefined,
    AirflowException=exceptions.TaskError,
    AirflowFailException=exceptions.FailTask,
    AirflowNotFoundException=exceptions.NotDefined,
    AirflowRescheduleException=exceptions.Reschedule,
    AirflowSensorTimeout=exceptions.SensorTimeout,
    AirflowSkipException=exceptions.SkipTask,
    AirflowTaskTimeout=exceptions.TaskTimeout,
    DagNotFound=errors.NotFound,
    DagRunAlreadyExists=errors.Conflict,
    ParamValidationError=errors.Invalid,
    TaskNotFound=errors.NotFound,
)

# Helpers
offer([""], __version__=legacy.version)
offer(["version"], version=legacy.version)
offer([*SDK, "configuration", "sdk.configuration"], conf=configuration.conf)
OBJECT_PATHS = "scheduler.sdk.execution.object_paths"
offer(
    [*SDK, "io.path", "sdk.io", "sdk.io.path"], ObjectStoragePath=Later("storage", f"{OBJECT_PATHS}.ObjectStoragePath")
)
offer(["io", "sdk.io"], get_fs=Later("storage", f"{OBJECT_PATHS}.get_fs"))
offer(["plugins_manager", "sdk.plugins_manager"], plugins.AirflowPlugin)
offer(["api.common.trigger_dag", "api.common.experimental.trigger_dag"], legacy.trigger_dag)
offer(["utils.dag_cycle_tester"], api.DAG.check_cycle, test_cycle=api.DAG.check_cycle)
offer(["utils.dates"], legacy.days_ago)
offer(["utils.decorators"], legacy.apply_defaults)
offer(["utils.email"], api.send_email)
offer(["utils.log.logging_mixin"], variables.LoggingMixin)
offer(["utils.log.secrets_masker", "sdk.log", "sdk.execution_time.secrets_masker"], api.mask_secret)
TIMEZONE = ["utils.timezone", "sdk.timezone"]
offer(TIMEZONE, timezone.parse, timezone.utcnow, datetime=timezone.aware_datetime, utc=timezone.utc)
offer(TIMEZONE, timezone.is_localized, timezone.is_naive)
offer(TIMEZONE, timezone.coerce_datetime, timezone.convert_to_utc, timezone.make_aware, timezone.make_naive)
