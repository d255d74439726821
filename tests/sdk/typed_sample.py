"""Read by mypy, and never run. A line that ends in `# error` must be reported, and no other."""

from datetime import datetime, timedelta

from scheduler import (
    DAG,
    BashOperator,
    EmptyOperator,
    FileSensor,
    PythonOperator,
    PythonSensor,
    ShortCircuitOperator,
    TriggerDagRunOperator,
    dag,
    task,
    task_group,
    teardown,
)


@task
def add(a: int, b: int, ds: str = "") -> int:
    return a + b


@task.sensor(poke_interval=5, retries=3)
def is_big(n: int) -> bool:
    return n > 9


@teardown(on_failure_fail_dagrun=True)
@task.bash(cwd="/tmp")
def clean(folder: str) -> str:
    return f"rmdir {folder}"


@task_group(group_id="g", tooltip="twice")
def twice(n: int) -> None:
    add(n, n)


@dag(schedule="@daily", start_date=datetime(2026, 1, 1), tags=["sales"])
def pipeline(n: int = 1) -> None:
    shell = BashOperator(task_id="shell", bash_command="echo 1", retry_delay=timedelta(minutes=1), doc_md="One.")
    total = add(add(n, 2), shell.output)
    is_big(total) >> [twice(total), EmptyOperator(task_id="end")] >> clean("x")
    add.override(task_id="more", retries=2).partial(a=1).expand(b=total["many"].map(int))
    BashOperator(task_id="given", bash_command=total, cwd=total)
    PythonSensor(task_id="wait", python_callable=bool, mode="reschedule")


pipeline().get_task("shell")

DAG("d", catchupp=True)  # error
DAG("d", catchup="yes")  # error
dag(catchupp=True)  # error
EmptyOperator(task_id="t", retries="three")  # error
EmptyOperator(task_id="t", retires=3)  # error
BashOperator(task_id="t", bash_command="true", retries="three")  # error
BashOperator(bash_command="true")  # error
PythonOperator(task_id="t", python_callable=print, retries="three")  # error
ShortCircuitOperator(task_id="t", python_callable=print, retries="three")  # error
PythonSensor(task_id="t", python_callable=bool, retries="three")  # error
FileSensor(task_id="t", filepath="x", retries="three")  # error
TriggerDagRunOperator(task_id="t", trigger_dag_id="e", retries="three")  # error
task(retries="three")  # error
task.bash(retries="three")  # error
add.override(retries="three")  # error
add(1)  # error
add(1, "two")  # error
is_big()  # error
clean()  # error
