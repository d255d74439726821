"""Everything that `scheduler` exports."""

from scheduler.core.model.states import TriggerRule
from scheduler.sdk.assets import Asset, AssetAlias, AssetAll, AssetAny, Metadata
from scheduler.sdk.decorators.assets import asset
from scheduler.sdk.decorators.dags import dag
from scheduler.sdk.decorators.groups import task_group
from scheduler.sdk.decorators.tasks import setup, task, teardown
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.deadlines import AsyncCallback, DeadlineAlert, DeadlineReference, SyncCallback
from scheduler.sdk.definitions.edges import Label, chain, chain_linear, cross_downstream
from scheduler.sdk.definitions.groups import TaskGroup
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import Param
from scheduler.sdk.definitions.timetables import (
    AssetOrTimeSchedule,
    CronDataIntervalTimetable,
    CronTriggerTimetable,
    DagRunInfo,
    DataInterval,
    DeltaDataIntervalTimetable,
    DeltaTriggerTimetable,
    EventsTimetable,
    MultipleCronTriggerTimetable,
    TimeRestriction,
    Timetable,
)
from scheduler.sdk.definitions.upstream import Upstream
from scheduler.sdk.exceptions import FailTask, SkipTask, TaskError
from scheduler.sdk.execution.context import Context, get_current_context
from scheduler.sdk.execution.masking import mask_secret
from scheduler.sdk.execution.notifiers import BaseNotifier
from scheduler.sdk.execution.triggers import BaseTrigger, TriggerEvent
from scheduler.sdk.execution.variables import BaseHook, Connection, Variable
from scheduler.sdk.operators.bash import BashOperator
from scheduler.sdk.operators.branching import (
    BaseBranchOperator,
    BranchPythonOperator,
    LatestOnlyOperator,
    ShortCircuitOperator,
)
from scheduler.sdk.operators.calendar import BranchDateTimeOperator, BranchDayOfWeekOperator, DayOfWeekSensor, WeekDay
from scheduler.sdk.operators.empty import EmptyOperator
from scheduler.sdk.operators.mail import EmailOperator, send_email
from scheduler.sdk.operators.other_dags import ExternalTaskMarker, ExternalTaskSensor, TriggerDagRunOperator
from scheduler.sdk.operators.other_python import (
    BranchExternalPythonOperator,
    BranchPythonVirtualenvOperator,
    ExternalPythonOperator,
    PythonVirtualenvOperator,
)
from scheduler.sdk.operators.python import PythonOperator
from scheduler.sdk.operators.sensors import (
    BaseSensorOperator,
    BashSensor,
    DateTimeSensor,
    FileSensor,
    PokeReturnValue,
    PythonSensor,
    TimeDeltaSensor,
    TimeSensor,
)

__all__ = [
    "DAG",
    "Asset",
    "AssetAlias",
    "AssetAll",
    "AssetAny",
    "AssetOrTimeSchedule",
    "AsyncCallback",
    "BaseBranchOperator",
    "BaseHook",
    "BaseNotifier",
    "BaseOperator",
    "BaseSensorOperator",
    "BaseTrigger",
    "BashOperator",
    "BashSensor",
    "BranchDateTimeOperator",
    "BranchDayOfWeekOperator",
    "BranchExternalPythonOperator",
    "BranchPythonOperator",
    "BranchPythonVirtualenvOperator",
    "Connection",
    "Context",
    "CronDataIntervalTimetable",
    "CronTriggerTimetable",
    "DagRunInfo",
    "DataInterval",
    "DateTimeSensor",
    "DayOfWeekSensor",
    "DeadlineAlert",
    "DeadlineReference",
    "DeltaDataIntervalTimetable",
    "DeltaTriggerTimetable",
    "EmailOperator",
    "EmptyOperator",
    "EventsTimetable",
    "ExternalPythonOperator",
    "ExternalTaskMarker",
    "ExternalTaskSensor",
    "FailTask",
    "FileSensor",
    "Label",
    "LatestOnlyOperator",
    "Metadata",
    "MultipleCronTriggerTimetable",
    "Param",
    "PokeReturnValue",
    "PythonOperator",
    "PythonSensor",
    "PythonVirtualenvOperator",
    "ShortCircuitOperator",
    "SkipTask",
    "SyncCallback",
    "TaskError",
    "TaskGroup",
    "TimeDeltaSensor",
    "TimeRestriction",
    "TimeSensor",
    "Timetable",
    "TriggerDagRunOperator",
    "TriggerEvent",
    "TriggerRule",
    "Upstream",
    "Variable",
    "WeekDay",
    "asset",
    "chain",
    "chain_linear",
    "cross_downstream",
    "dag",
    "get_current_context",
    "mask_secret",
    "send_email",
    "setup",
    "task",
    "task_group",
    "teardown",
]
