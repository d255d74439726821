"""A pipeline as it is written for Airflow. Nothing in it knows of minisched."""

from datetime import UTC, datetime

from airflow.providers.amazon.aws.hooks.s3 import S3Hook
from airflow.providers.common.sql.operators.sql import SQLColumnCheckOperator, SQLExecuteQueryOperator
from airflow.providers.http.operators.http import HttpOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.slack.notifications.slack_webhook import SlackWebhookNotifier
from airflow.sdk import DAG, Variable, task

BUCKET = Variable.get("bucket", default="exports")


def next_page(response):
    page = response.json()["next"]
    return {"data": {"page": page}} if page else None


@task
def export(ds=None):
    rows = PostgresHook("warehouse").get_records("SELECT id, cents FROM orders WHERE day = %s ORDER BY id", [ds])
    text = "".join(f"{order_id},{cents}\n" for order_id, cents in rows)
    S3Hook("lake").load_string(text, f"orders/{ds}.csv", BUCKET, replace=True)
    return len(rows)


with DAG(
    "orders",
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    default_args={
        "conn_id": "warehouse",
        "on_failure_callback": SlackWebhookNotifier(slack_webhook_conn_id="slack", text="{{ ti.task_id }}: {{ ds }}"),
    },
):
    extract = HttpOperator(
        task_id="extract",
        http_conn_id="shop",
        method="GET",
        endpoint="orders",
        data={"day": "{{ ds }}"},
        pagination_function=next_page,
        response_filter=lambda pages: [order for page in pages for order in page.json()["orders"]],
    )
    load = SQLExecuteQueryOperator(task_id="load", sql="sql/load.sql", split_statements=True)
    check = SQLColumnCheckOperator(
        task_id="check",
        table="orders",
        partition_clause="day = '{{ ds }}'",
        column_mapping={"cents": {"min": {"greater_than": 0}}},
    )
    extract >> load >> check >> export()
