"""Airflow's module paths."""

import pytest

from scheduler.compat import airflow


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("from airflow.sdk import Asset", "assets and datasets"),
        ("from airflow.datasets import Dataset", "assets and datasets"),
        ("from airflow.providers.postgres.hooks.postgres import PostgresHook", "provider packages"),
        ("from airflow.operators.python import PythonVirtualenvOperator", "virtualenv operators"),
        ("task.virtualenv(print)", "@task.virtualenv"),
        ("from airflow.timetables.base import Timetable", "custom timetables"),
        ("from airflow.models import DagModel", "database models"),
        ("with DAG('x'): EmptyOperator(task_id='t', outlets=['x'])", "outlets="),
    ],
)
def test_what_is_not_supported_is_named(inline, source, words):
    with pytest.raises(Exception) as raised:
        inline.load(source)
    message = airflow.explain(raised.value) or str(raised.value)
    assert words in message
    assert "docs/airflow.md" in message
