"""Runs that have ended, with every kind of XCom, a mapped task, a branch, a retry, a failure and secrets."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pendulum
from airflow.hooks.base import BaseHook
from airflow.models import Variable

from scheduler import DAG, BashOperator, EmptyOperator, task

VALUES = {
    "json": {"list": [1, 2.5, None, True], "text": "Zürich"},
    "datetime": datetime(2026, 1, 1, 6, 30, tzinfo=UTC),
    "pendulum": pendulum.datetime(2026, 1, 1, tz="Asia/Tokyo"),
    "date": date(2026, 1, 1),
    "timedelta": timedelta(hours=36),
    "decimal": Decimal("1.10"),
    "uuid": UUID(int=7),
    "tuple": (1, ("two",)),
    "set": {3},
    "frozenset": frozenset({4}),
    "dict": {"__minisched__": "a key that looks like a tag"},
}

with DAG("history", schedule="@daily", start_date=datetime(2026, 1, 1), end_date=datetime(2026, 1, 2), catchup=True):

    @task
    def push(ti):
        for key, value in VALUES.items():
            ti.xcom_push(key, value)
        return [1, 2]

    @task(pool="warehouse")
    def double(number):
        return 2 * number

    @task
    def show(doubled, ti):
        for key in VALUES:
            print(key, repr(ti.xcom_pull("push", key=key)))
        print("mapped", list(doubled))
        print("secrets", Variable.get("city"), BaseHook.get_connection("warehouse").password[::-1])

    @task.branch
    def choose():
        return "chosen"

    show(double.expand(number=push()))
    choose() >> [EmptyOperator(task_id="chosen"), EmptyOperator(task_id="passed_over")]
    BashOperator(
        task_id="flaky",
        bash_command="echo try {{ ti.try_number }}; [ {{ ds }} = 2026-01-01 -a {{ ti.try_number }} = 2 ]",
        retries=1,
        retry_delay=0,
    )
