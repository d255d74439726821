"""Everything that `scheduler` exports."""

from scheduler.authoring.bash import BashOperator
from scheduler.authoring.dag import DAG
from scheduler.authoring.operator import BaseOperator, EmptyOperator
from scheduler.authoring.python import PythonOperator
from scheduler.model.states import TriggerRule

__all__ = ["DAG", "BaseOperator", "BashOperator", "EmptyOperator", "PythonOperator", "TriggerRule"]
