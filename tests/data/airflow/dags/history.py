import os
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

LAST_DAY = int(os.environ.get("LAST_DAY", "4"))
DAILY = {"schedule": "@daily", "start_date": datetime(2026, 1, 1), "end_date": datetime(2026, 1, LAST_DAY)}
LIVE = {"catchup": True, "is_paused_upon_creation": os.environ.get("SITE") is not None}
NOTE = 'echo {{ dag.dag_id }} {{ ds }} >> "${SITE:-.}/ran"'

with DAG(os.environ.get("ORDERS", "orders"), **DAILY, **LIVE):

    @task
    def parts():
        return [1, 2]

    @task
    def load(part):
        print(part)

    BashOperator(task_id="extract", bash_command=NOTE, depends_on_past=True) >> load.expand(part=parts())

with DAG("flaky", **DAILY, **LIVE):
    first = BashOperator(task_id="first", bash_command="test {{ ds }} != 2026-01-02")
    first >> BashOperator(task_id="second", bash_command=NOTE)

with DAG("slow", **DAILY, **LIVE):
    BashOperator(task_id="t", bash_command="test {{ ds }} != 2026-01-03 || sleep 600; " + NOTE)

with DAG("by_hand", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="t", bash_command="true")

with DAG("idle", **DAILY, is_paused_upon_creation=True):
    BashOperator(task_id="t", bash_command="true")
