"""Maps Airflow's module paths onto minisched's objects. Only minisched's child processes install this."""

import re
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from scheduler.compat import legacy
from scheduler.model import errors, states
from scheduler.sdk import api, exceptions
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.definitions import outputs, params
from scheduler.sdk.execution import instances, macros, variables

_ERRORS = (
    "AirflowException=TaskError AirflowSkipException=SkipTask AirflowFailException=FailTask "
    "AirflowSensorTimeout=SensorTimeout AirflowTaskTimeout=TaskTimeout AirflowNotFoundException=NotDefined "
    "AirflowBadRequest=TaskError ParamValidationError=Invalid TaskNotFound=NotFound DagNotFound=NotFound "
    "DagRunAlreadyExists=Conflict "
    "AirflowConfigException=NotDefined AirflowRescheduleException=Reschedule"
)
_DECORATORS = "dag task task_group setup teardown"
_CHAINS = "chain chain_linear cross_downstream"
_STATES = "State TaskInstanceState DagRunState=RunState"
_PYTHON = "PythonOperator BranchPythonOperator ShortCircuitOperator get_current_context"
_TIMETABLES = "CronTriggerTimetable DeltaTriggerTimetable CronDataIntervalTimetable DeltaDataIntervalTimetable"
_SDK = (
    "DAG BaseOperator BaseSensorOperator PokeReturnValue BaseHook BaseBranchOperator Variable Connection Param "
    "Context TaskGroup Label XComArg TriggerRule WeightRule get_current_context conf "
    "literal=Literal get_parsing_context=ParsingContext EdgeModifier=Label ParamsDict=Params "
    f"{_DECORATORS} {_CHAINS} {_STATES} {_TIMETABLES}"
)
_TIMEZONE = "utc utcnow datetime=aware_datetime parse make_aware make_naive is_localized is_naive convert_to_utc"
_TIMEZONE += " coerce_datetime"

# The modules, after `airflow.`, and the names in them. `Theirs=Ours` stands for a name that differs, and a path that
# begins with `+` is also under `providers.standard`.
PATHS = {
    "": "DAG XComArg AirflowException=TaskError __version__=version",
    "sdk": _SDK,
    "providers.common.compat.sdk": f"{_SDK} {_ERRORS}",
    "models": "DAG BaseOperator Variable Connection Param TaskInstance DagRun",
    "decorators sdk.definitions.decorators": _DECORATORS,
    "exceptions sdk.exceptions": _ERRORS,
    "models.dag sdk.definitions.dag": "DAG dag",
    "models.baseoperator sdk.bases.operator": f"BaseOperator {_CHAINS}",
    "models.variable sdk.definitions.variable": "Variable",
    "models.connection sdk.definitions.connection": "Connection",
    "models.param sdk.definitions.param": "Param ParamsDict=Params",
    "utils.template": "literal=Literal",
    "utils.dag_parsing_context": "get_parsing_context=ParsingContext",
    "models.xcom_arg sdk.definitions.xcom_arg": "XComArg",
    "models.taskinstance": "TaskInstance",
    "models.dagrun": "DagRun",
    "hooks.base hooks.base_hook sdk.bases.hook": "BaseHook",
    "+operators.bash operators.bash_operator": "BashOperator",
    "+operators.python operators.python_operator": _PYTHON,
    "+operators.empty operators.dummy operators.dummy_operator": "EmptyOperator DummyOperator=EmptyOperator",
    "+operators.branch operators.branch_operator sdk.bases.branch": "BaseBranchOperator",
    "+operators.latest_only operators.latest_only_operator": "LatestOnlyOperator",
    "+operators.trigger_dagrun operators.dagrun_operator": "TriggerDagRunOperator",
    "operators.email operators.email_operator providers.smtp.operators.smtp": "EmailOperator",
    "sensors.base sensors.base_sensor_operator sdk.bases.sensor": "BaseSensorOperator PokeReturnValue",
    "+sensors.python contrib.sensors.python_sensor": "PythonSensor",
    "+sensors.bash contrib.sensors.bash_sensor": "BashSensor",
    "+sensors.filesystem contrib.sensors.file_sensor": "FileSensor",
    "+sensors.time sensors.time_sensor": "TimeSensor TimeSensorAsync",
    "+sensors.time_delta sensors.time_delta_sensor": "TimeDeltaSensor TimeDeltaSensorAsync",
    "+sensors.date_time sensors.date_time_sensor": "DateTimeSensor DateTimeSensorAsync",
    "+sensors.external_task sensors.external_task_sensor": "ExternalTaskSensor",
    "timetables.trigger timetables.interval": _TIMETABLES,
    "utils.context sdk.definitions.context": "Context get_current_context",
    "utils.dates": "days_ago",
    "utils.decorators": "apply_defaults",
    "utils.edgemodifier sdk.definitions.edges": "Label EdgeModifier=Label",
    "utils.email": "send_email",
    "utils.helpers": _CHAINS,
    "utils.log.logging_mixin": "LoggingMixin",
    "utils.log.secrets_masker sdk.log": "mask_secret",
    "utils.state": _STATES,
    "utils.task_group sdk.definitions.taskgroup": "TaskGroup",
    "utils.timezone sdk.timezone": _TIMEZONE,
    "utils.trigger_rule task.trigger_rule": "TriggerRule",
    "utils.types": "DagRunType",
    "utils.weight_rule task.weight_rule": "WeightRule",
    "plugins_manager": "AirflowPlugin",
    "configuration": "conf",
    "macros sdk.macros sdk.execution_time.macros": "ds_add ds_format datetime_diff_for_humans datetime timedelta",
    "version": "version",
}
_NAMES = {
    f"airflow.{prefix}{path.lstrip('+')}".rstrip("."): names
    for paths, names in PATHS.items()
    for path in paths.split(" ")
    for prefix in (("", "providers.standard.") if path.startswith("+") else ("",))
}
_HOMES = api, legacy, exceptions, instances, outputs, variables, params, errors, states, macros
_FEATURES = {
    r"asset|dataset|Metadata": "assets and datasets",
    r"virtualenv|ExternalPython": "virtualenv operators",
    r"timetable": "custom timetables",
    r"triggers": "custom triggers",
    r"\.providers\.(?!standard|common\.compat)": "provider packages",
    r"\.models\.|session|\.settings|\.jobs": "Airflow's database models",
}
_MODULES = {path.rsplit(".", depth)[0] for path in _NAMES for depth in range(path.count(".") + 1)}


def _unsupported(name: str) -> str:
    feature = next((f" ({words})" for sign, words in _FEATURES.items() if re.search(sign, name, re.I)), "")
    return f"minisched doesn't support {name}{feature}. {SEE_DOCS}"


def explain(error: BaseException) -> str | None:
    """Say what an import from Airflow lacked. The error itself is Python's own, as feature detection expects."""
    if not (isinstance(error, ImportError) and error.name and error.name.partition(".")[0] == "airflow"):
        return None
    absent = re.match(r"cannot import name '(\w+)'", str(error))
    return f"ImportError: {_unsupported(f'{error.name}.{absent[1]}' if absent else error.name)}"


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        # As `airflow.utils.dates` works after a bare `import airflow`.
        path = f"{self.__name__}.{name}"
        if name == "timezone" and self.__name__.endswith(".sdk"):
            path = "airflow.utils.timezone"
        if path not in _MODULES:
            raise AttributeError(_unsupported(path))
        __import__(path)
        return sys.modules[path]


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MODULES else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        for entry in _NAMES.get(module.__name__, "").split():
            theirs, _, ours = entry.partition("=")
            ours = ours or theirs
            setattr(module, theirs, next(getattr(home, ours) for home in _HOMES if hasattr(home, ours)))


def install() -> None:
    sys.meta_path.insert(0, _Finder())
