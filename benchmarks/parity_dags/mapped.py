"""Dynamic mapping, setup and teardown, and sensors."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.bash import BashSensor
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, BaseHook, PokeReturnValue, TaskGroup, Variable, setup, task, task_group, teardown
from airflow.sdk.exceptions import AirflowSkipException

DAILY = {"schedule": "@daily", "start_date": datetime(2026, 1, 1), "end_date": datetime(2026, 1, 2)}


@task
def echo(value=None):
    return value


@task
def add(x, y=0):
    return x + y


@task
def gather(values):
    return list(values)


@task
def picky(value):
    if value == "skip":
        raise AirflowSkipException("on purpose")
    assert value != "fail"
    return value


def named(factory, task_id, **options):
    return factory.override(task_id=task_id, **options)


with DAG("mapping", **DAILY):
    numbers = named(echo, "numbers")([1, 2, 3])
    gather(add.partial(y=10).expand(x=add.expand(x=numbers)))
    named(add, "product").expand(x=[1, 2], y=numbers)
    named(add, "sets").expand_kwargs([{"x": 1, "y": 2}, {"x": 5}])
    named(gather, "pairs").expand(values=named(echo, "a_dict")({"a": 1, "b": 2}))
    named(echo, "zipped").expand(value=numbers.zip(named(echo, "letters")(["a", "b"])).map(lambda pair: [*pair]))
    named(echo, "literal_template").expand(value=["{{ ds }}"])
    BashOperator.partial(task_id="bash", cwd="/").expand(bash_command=["echo {{ ds }}", "echo b"])
    named(gather, "after_empty")(named(echo, "empty").expand(value=named(echo, "none")([])))
    named(gather, "some", trigger_rule="none_failed")(picky.expand(value=["a", "skip", "c"]))
    named(gather, "blocked")(named(picky, "one_fails").expand(value=["a", "fail"]))
    named(echo, "after_failure").expand(value=named(picky, "no_list")("fail"))

with DAG("mapped_groups", **DAILY):

    @task_group
    def each(value, suffix):
        return add(picky(value), suffix)

    named(gather, "all", trigger_rule="all_done")(
        each.partial(suffix="!").expand(value=echo(["a", "fail", "skip", "d"]))
    )

    @task_group
    def fork(side):
        task.branch(task_id="choose")(lambda side: f"fork.{side}")(side) >> [named(echo, "l")(1), named(echo, "r")(2)]

    fork.expand(side=["l", "r"])

with DAG("teardowns", **DAILY):
    for name, made, worked in (("fine", "ok", "ok"), ("unmade", "fail", "ok"), ("unneeded", "skip", "ok")):
        with TaskGroup(name):
            make, work, drop = named(picky, "make")(made), named(picky, "work")(worked), named(echo, "drop")(1)
            make >> work >> named(echo, "later", trigger_rule="all_done")(1) >> drop.as_teardown(setups=make)

with DAG("failed_work", **DAILY):
    with TaskGroup("cluster") as cluster:
        opened, closed = setup(lambda: 1), teardown(lambda: 2)
        with named(closed, "close")().as_teardown(setups=named(opened, "open")()):
            picky("fail")
    cluster >> EmptyOperator(task_id="next")

with DAG("failed_teardown", **DAILY):
    echo(1) >> picky("fail").as_teardown()

with DAG("sensors", **DAILY, default_args={"poke_interval": 1}):

    @task.sensor(mode="reschedule")
    def patient(dag_run=None):
        return PokeReturnValue(datetime.now(UTC) > dag_run.start_date + timedelta(seconds=3), "seen")

    echo(patient())
    PythonSensor(task_id="never", python_callable=lambda: False, timeout=2, retries=2, retry_delay=1, mode="reschedule")
    PythonSensor(task_id="soft", python_callable=lambda: False, timeout=1, soft_fail=True) >> EmptyOperator(
        task_id="after_soft"
    )
    BashSensor(task_id="bash", bash_command="test {{ ds }}")
    TimeDeltaSensor(task_id="delta", delta=timedelta(hours=1))
    ExternalTaskSensor(task_id="other", external_dag_id="mapping", external_task_id="numbers", mode="reschedule")
    ExternalTaskSensor(
        task_id="other_failed", external_dag_id="failed_work", failed_states=["failed"], mode="reschedule"
    )

with DAG("secrets", **DAILY):

    @task
    def connection():
        found = BaseHook.get_connection("shop")
        return [found.conn_type, found.host, found.port, found.schema, found.login, found.extra_dejson]

    connection()
    task(task_id="variable")(lambda: [Variable.get("limits", deserialize_json=True), Variable.get("no", "default")])()
    echo("{{ var.json.limits.rows }} {{ var.value.get('no', 'x') }} {{ conn.shop.login }}")
