"""Everything that `scheduler` exports."""

from scheduler.authoring.bash import BashOperator
from scheduler.authoring.context import get_current_context
from scheduler.authoring.dag import DAG
from scheduler.authoring.decorators import dag, setup, task, task_group, teardown
from scheduler.authoring.exceptions import FailTask, SkipTask, TaskError
from scheduler.authoring.flow import BaseBranchOperator, BranchPythonOperator, LatestOnlyOperator, ShortCircuitOperator
from scheduler.authoring.graph import Label, chain, chain_linear, cross_downstream
from scheduler.authoring.groups import TaskGroup
from scheduler.authoring.mail import EmailOperator, send_email
from scheduler.authoring.masking import mask_secret
from scheduler.authoring.operator import BaseOperator, Context, EmptyOperator
from scheduler.authoring.other_dags import ExternalTaskSensor, TriggerDagRunOperator
from scheduler.authoring.params import Param
from scheduler.authoring.python import PythonOperator
from scheduler.authoring.schedules import (
    CronDataIntervalTimetable,
    CronTriggerTimetable,
    DeltaDataIntervalTimetable,
    DeltaTriggerTimetable,
)
from scheduler.authoring.sensors import (
    BaseSensorOperator,
    BashSensor,
    DateTimeSensor,
    FileSensor,
    PokeReturnValue,
    PythonSensor,
    TimeDeltaSensor,
    TimeSensor,
)
from scheduler.authoring.variables import BaseHook, Connection, Variable
from scheduler.model.states import TriggerRule

__all__ = [
    "DAG",
    "BaseBranchOperator",
    "BaseHook",
    "BaseOperator",
    "BaseSensorOperator",
    "BashOperator",
    "BashSensor",
    "BranchPythonOperator",
    "Connection",
    "Context",
    "CronDataIntervalTimetable",
    "CronTriggerTimetable",
    "DateTimeSensor",
    "DeltaDataIntervalTimetable",
    "DeltaTriggerTimetable",
    "EmailOperator",
    "EmptyOperator",
    "ExternalTaskSensor",
    "FailTask",
    "FileSensor",
    "Label",
    "LatestOnlyOperator",
    "Param",
    "PokeReturnValue",
    "PythonOperator",
    "PythonSensor",
    "ShortCircuitOperator",
    "SkipTask",
    "TaskError",
    "TaskGroup",
    "TimeDeltaSensor",
    "TimeSensor",
    "TriggerDagRunOperator",
    "TriggerRule",
    "Variable",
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
