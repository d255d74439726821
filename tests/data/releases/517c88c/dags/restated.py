"""DAGs that read each other, with range runs, marks, assets and a deadline. See `in_flight.py` for the file `go`."""

from datetime import datetime, timedelta

from airflow.sdk import Asset
from airflow.sensors.external_task import ExternalTaskSensor

from scheduler import DAG, BashOperator, task

WAIT = 'touch "$MINISCHED_HOME/waiting/$$"; until [ -e "$MINISCHED_HOME/go" ]; do sleep 0.05; done'
NEVER = timedelta(days=10000)
ORDERS, RATES = Asset("s3://lake/orders"), Asset("rates")


def days(last):
    return {
        "schedule": "@daily",
        "start_date": datetime(2026, 1, 1),
        "end_date": datetime(2026, 1, last),
        "catchup": True,
    }


def shell(task_id, command="true", **options):
    return BashOperator(task_id=task_id, bash_command=command, **options)


def held_from(day):
    """With the conf `hold`, a task waits from that day on."""
    return (
        f"{{% if dag_run.conf.hold | default(false) and ds >= '2026-01-0{day}' %}}{WAIT}{{% else %}}true{{% endif %}}"
    )


with DAG("source", **days(5)):
    shell("t", held_from(3) + '; [ ! -e "$MINISCHED_HOME/bad-{{ ds }}" ]')

with DAG("mart", depends_on=["source"], **days(5)):
    shell("build") >> shell("check")

with DAG("report", **days(5)):
    options = {"mode": "reschedule", "poke_interval": 1, "timeout": NEVER}
    ExternalTaskSensor(task_id="wait", external_dag_id="mart", execution_date_fn=lambda at: at, **options) >> shell("t")

with DAG("ranged", max_windows_per_run=3, **days(9)):
    shell("load", "echo {{ data_interval_start }} {{ data_interval_end }}") >> shell("check")

with DAG("ranges_in_flight", max_windows_per_run=2, **days(7)):
    shell("t", held_from(3))

with DAG("loaded", **days(5)):
    shell("t")

with DAG("left_stale", depends_on=["loaded"], **days(5)):
    shell("t")

with DAG("partly", **days(2)):
    shell("first") >> shell("second")

with DAG("awaiting", depends_on=["half_done"], **days(6)):
    shell("t")

with DAG("sensing"):
    awaited = {"external_dag_id": "half_done", "timeout": NEVER, "poke_interval": 1}
    ExternalTaskSensor(task_id="between_pokes", mode="reschedule", execution_delta=timedelta(days=-5), **awaited)
    ExternalTaskSensor(task_id="poking", execution_delta=timedelta(days=-4), retries=1, retry_delay=0, **awaited)

with DAG("producer"):

    @task(outlets=[ORDERS])
    def export(outlet_events):
        outlet_events[ORDERS].extra = {"rows": 7}

    export()

with DAG("rates"):
    shell("t", outlets=[RATES])

for name, condition in [("on_orders", ORDERS), ("on_both", ORDERS & RATES)]:
    with DAG(name, schedule=condition):

        @task
        def show(triggering_asset_events):
            print("extras", [event.extra for event in triggering_asset_events[ORDERS]])

        show()

with DAG("late", deadline=timedelta(hours=1), **days(1)):
    shell("t", "false")
