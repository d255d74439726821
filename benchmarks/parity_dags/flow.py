"""TaskFlow, XComs, templates, groups and trigger rules."""

from datetime import UTC, date, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from airflow.sdk import DAG, BaseOperator, Label, Param, TaskGroup, chain, dag, get_current_context, task, task_group
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

DAILY = {"schedule": "@daily", "start_date": datetime(2026, 1, 1), "end_date": datetime(2026, 1, 2)}


@task
def echo(value=None):
    return value


@task
def fail():
    raise ValueError("on purpose")


@task
def skip():
    raise AirflowSkipException("on purpose")


@dag(**DAILY, params={"size": Param(3, type="integer", minimum=1)})
def taskflow(word="hello"):
    @task
    def split(ds=None) -> dict[str, object]:
        return {"day": ds, "rows": [1, 2], "note": "{{ ds }}"}

    @task
    def join(day, rows, nested, params=None):
        return [day, sum(rows), nested, params["size"], get_current_context()["ti"].task_id]

    @task
    def dated():
        return {"at": datetime(2026, 1, 2, 3, tzinfo=UTC), "on": date(2026, 1, 2), "pair": (1, 2)}

    @task
    def kinds(value):
        return [value["at"].isoformat(), value["on"].isoformat(), type(value["pair"]).__name__]

    @task.bash
    def shout(text):
        return f"echo first; echo {text} {{{{ ds_nodash }}}}"

    parts = split()
    join(parts["day"], parts["rows"], {"in": [parts["note"]]})
    kinds(dated())
    echo(shout(word))
    echo("{{ macros.ds_add(ds, 1) }}")
    echo.override(task_id="nothing")(echo(None))


taskflow()


class Greeter(BaseOperator):
    template_fields = ("text", "query")
    template_ext = (".sql",)

    def __init__(self, text, query, greeting="hi", **kwargs):
        super().__init__(**kwargs)
        self.text, self.query, self.greeting = text, query, greeting

    def execute(self, context):
        context["ti"].xcom_push("query", self.query.strip())
        return f"{self.greeting} {self.text}"


with DAG(
    "classic",
    **DAILY,
    default_args={"greeting": "hey", "team": "data", "retry_delay": timedelta(seconds=1)},
    user_defined_macros={"double": lambda n: 2 * n},
    user_defined_filters={"wrap": lambda text: f"<{text}>"},
    params={"table": "orders"},
):

    def second_time(ti):
        ti.xcom_push(f"try_{ti.try_number}", True)
        assert ti.try_number == 2

    def for_good():
        raise AirflowFailException("no retry")

    greet = Greeter(task_id="greet", text="{{ double(2) | wrap }}", query="query.sql")
    env = BashOperator(task_id="env", bash_command='echo "$WORD"', env={"WORD": greet.output}, append_env=True)
    pulls = "{{ ti.xcom_pull(task_ids='greet', key='query') }}|{{ ti.xcom_pull(task_ids='absent') }}"
    env >> PythonOperator(task_id="pull", python_callable=lambda text: text, op_args=[pulls])
    BashOperator(task_id="script", bash_command="script.sh", cwd="/")
    BashOperator(task_id="silent", bash_command="true")
    BashOperator(task_id="exit99", bash_command="exit 99") >> EmptyOperator(task_id="after99")
    BashOperator(task_id="unpushed", bash_command="echo x", do_xcom_push=False)
    PythonOperator(task_id="retried", python_callable=second_time, retries=1)
    PythonOperator(task_id="for_good", python_callable=for_good, retries=3)
    BashOperator(task_id="slow", bash_command="sleep 30", execution_timeout=timedelta(seconds=1))

with DAG("native", **DAILY, render_template_as_native_obj=True, params={"ids": [1, 2]}):
    echo(["{{ params.ids }}", "{{ 1 + 1 }}", "{{ ds }}"])

with DAG("branches", **DAILY):
    left, right, after = (EmptyOperator(task_id=name) for name in ("left", "right", "after_right"))
    join = EmptyOperator(task_id="join", trigger_rule="none_failed_min_one_success")
    choose = BranchPythonOperator(task_id="choose", python_callable=lambda: "left")
    choose >> Label("usual") >> left >> join
    choose >> [right, join]
    right >> after >> join

    @task.branch
    def to_group():
        return ["group"]

    with TaskGroup("group") as group:
        echo(1) >> echo(2)
    to_group() >> [group, echo.override(task_id="not_taken", trigger_rule="all_done")(3)]
    task.branch(task_id="neither")(lambda: None)() >> EmptyOperator(task_id="after_neither")

    for name, everything in (("hard", True), ("soft", False)):
        chain(
            ShortCircuitOperator(
                task_id=name, python_callable=lambda: False, ignore_downstream_trigger_rules=everything
            ),
            EmptyOperator(task_id=f"{name}_next"),
            echo.override(task_id=f"{name}_done", trigger_rule="all_done")(1),
        )
    task.short_circuit(task_id="open")(lambda: "yes")() >> EmptyOperator(task_id="after_open")
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="after_latest")

with DAG("rules", **DAILY):
    good, bad, skipped = echo(1), fail(), skip()
    blocked = bad >> EmptyOperator(task_id="blocked")
    for rule in ("all_failed", "one_done", "one_failed", "one_success", "none_skipped", "all_skipped", "none_failed"):
        [good, blocked] >> EmptyOperator(task_id=f"{rule}_a", trigger_rule=rule)
        [skipped, blocked] >> EmptyOperator(task_id=f"{rule}_b", trigger_rule=rule)

with DAG("groups", **DAILY):

    @task_group(default_args={"do_xcom_push": False})
    def stage(value):
        with TaskGroup("inner", prefix_group_id=False):
            return echo.override(do_xcom_push=True)(value) >> echo(value)

    chain(echo(0), [stage(1), stage(2)], [echo(3), echo(4)], EmptyOperator(task_id="end"))
