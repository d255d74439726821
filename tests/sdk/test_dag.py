from datetime import datetime, timedelta

import pytest

from scheduler import DAG, BashOperator, EmptyOperator, PythonOperator
from scheduler.common.errors import Invalid
from scheduler.parsing.specs import dag_spec


def upstream(dag):
    return {task_id: " ".join(task.upstream) for task_id, task in dag_spec(dag).tasks.items()}


def test_shifts_order_tasks_and_lists():
    with DAG("d") as dag:
        a, b, c, d, e = (EmptyOperator(task_id=name) for name in "abcde")
        a >> [b, c] >> d
        [e] << d << a
    assert upstream(dag) == {"a": "", "b": "a", "c": "a", "d": "a b c", "e": "d"}


def test_default_args_apply_unless_the_task_says_otherwise():
    defaults = {"retries": 2, "retry_delay": 7, "start_date": datetime(2026, 1, 1), "cwd": "/", "team": "data"}
    dag = DAG("d", schedule="@daily", default_args=defaults)
    a = BashOperator(task_id="a", bash_command="x", dag=dag, execution_timeout=timedelta(minutes=1))
    PythonOperator(task_id="b", python_callable=print, dag=dag, retries=0)
    spec = dag_spec(dag)
    assert [(task.retries, task.retry_delay, task.timeout) for task in spec.tasks.values()] == [
        (2, 7, 60),
        (0, 7, None),
    ]
    assert (a.cwd, spec.start_date.isoformat()) == ("/", "2026-01-01T00:00:00+00:00")


@pytest.mark.parametrize(
    ("dag", "task", "message"),
    [
        ({"shedule": "@daily"}, {}, "no argument 'shedule'. Did you mean 'schedule'"),
        ({"deadline": True}, {}, "deadline is True. It takes a timedelta"),
        ({"max_active_runs": 0}, {}, "max_active_runs is 0"),
        ({"catchup": "False"}, {}, "True or False"),
        ({"schedule": "@daily", "catchup": True}, {}, "no start_date"),
        ({"start_date": "2026-02-01", "end_date": "2026-01-01"}, {}, "end_date before"),
        ({"default_args": {"run_as_user": "etl"}}, {}, "run_as_user='etl', which minisched doesn't support"),
        ({}, {"retrys": 1}, "Did you mean 'retries'"),
        ({}, {"retries": -1}, "retries is -1"),
        ({}, {"retry_delay": "5m"}, "retry_delay is '5m'"),
        ({}, {"trigger_rule": "all_sucess"}, "Did you mean 'all_success'"),
        ({}, {"task_id": "../x"}, "task_id is '../x'"),
    ],
)
def test_an_argument_that_would_be_ignored_or_misread_is_refused(dag, task, message):
    with pytest.raises(Invalid, match=message), DAG("d", **dag) as made:
        BashOperator(**{"task_id": "t", "bash_command": "x"} | task)
        dag_spec(made)


def test_too_many_tasks_are_refused():
    with pytest.raises(Invalid, match="more than 20,000 tasks"), DAG("d", auto_register=False):
        for index in range(20_001):
            EmptyOperator(task_id=f"t{index}")
