"""The real providers' triggers, with real processes."""

import json
from contextlib import suppress

import boto3
import psutil

from tests.end_to_end.test_versions import anywhere  # noqa: F401
from tests.support import servers
from tests.support.site import until


def connected(site, s3):
    site.env |= servers.NO_AWS_CREDENTIALS
    aws = {"conn_type": "aws", "extra": {"endpoint_url": s3.meta.endpoint_url}}
    site.env["AIRFLOW_CONN_AWS_DEFAULT"] = json.dumps(aws)


def kill_everything(site):
    for process in site.survivors():
        with suppress(psutil.Error):
            process.kill()


def test_http_and_s3_tasks_run_through_a_kill_of_every_process(anywhere, s3, api, request):  # noqa: F811
    site, key = anywhere, request.node.callspec.id
    kill_everything(site)
    connected(site, s3)
    site.env["AIRFLOW_CONN_HTTP_DEFAULT"] = f"http://127.0.0.1:{api.server_port}"
    site.set(worker_timeout=8)
    site.write(f"""
        from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
        from airflow.providers.http.sensors.http import HttpSensor
        with DAG("d", default_args={{"deferrable": True, "poke_interval": 0.2}}):
            S3KeySensor(task_id="s3", bucket_name="exports", bucket_key={key!r})
            HttpSensor(task_id="http", endpoint="posted")
    """)
    site.ok("dags trigger d -l 2026-01-01")
    for is_last in (False, True):
        if "celery" in key:
            site.start("worker", env=site.env | {"MINISCHED_HOME": str(site.home.parent / "worker")})
        site.scheduler()
        if not is_last:
            until(lambda: site.task_states() == {"s3": "deferred", "http": "deferred"})
            kill_everything(site)
    s3.put_object(Bucket="exports", Key=key, Body=b"")
    api.posted.append("something")
    until(lambda: site.states() != ["running"])
    assert [(row["state"], row["try_number"]) for row in site.tasks().values()] == [("success", 1)] * 2
    assert "keeps its process" not in site.log("s3") + site.log("http")


def test_a_message_on_a_queue_starts_a_dag(local, s3):
    connected(local, s3)
    sqs = boto3.client("sqs", endpoint_url=s3.meta.endpoint_url)
    url = sqs.create_queue(QueueName="orders")["QueueUrl"]
    local.write(f"""
        from airflow.providers.common.messaging.triggers.msg_queue import MessageQueueTrigger
        trigger = MessageQueueTrigger(scheme="sqs", sqs_queue={url!r}, waiter_delay=0.1, wait_time_seconds=0)
        orders = Asset("orders", watchers=[AssetWatcher(name="queue", trigger=trigger)])
        with DAG("d", schedule=[orders], is_paused_upon_creation=False):
            @task
            def t(triggering_asset_events):
                for event in triggering_asset_events[orders]:
                    print(event.extra["payload"]["message_batch"][0]["Body"], file=open(os.environ["SITE"] + "/got", "a"))
            t()
    """)
    local.scheduler()
    for count, body in enumerate(["first", "second"], 1):
        sqs.send_message(QueueUrl=url, MessageBody=body)
        until(lambda count=count: local.states() == ["success"] * count)
    assert local.lines("got") == ["first", "second"]
