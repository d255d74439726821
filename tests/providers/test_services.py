"""The real http, amazon, ssh, sftp, redis and slack providers, against servers on loopback."""

import shutil
from contextlib import closing

import pytest

from tests.support import servers
from tests.support.redis import Broker


@pytest.mark.parametrize(("operator", "deferrable"), [("HttpOperator", True), ("SimpleHttpOperator", False)])
def test_http_follows_pages(inline, connect, api, operator, deferrable):
    connect("http_default", f"http://127.0.0.1:{api.server_port}")
    inline.run(f"""
        from airflow.providers.http.operators.http import {operator}
        def next_page(response):
            if page := response.json()["next"]: return {{"data": {{"page": page}}}}
        with DAG("d"):
            {operator}(task_id="t", method="GET", endpoint="orders", data={{"day": "{{{{ ds }}}}"}}, deferrable={deferrable},
                pagination_function=next_page, response_filter=lambda pages: [page.json()["orders"][0]["id"] for page in pages])
    """)
    assert inline.returned() == [1, 2, 3]


def test_s3_objects_are_written_awaited_listed_and_read(inline, connect, s3):
    connect("aws_default", conn_type="aws", extra={"endpoint_url": s3.meta.endpoint_url})
    inline.run("""
        from airflow.hooks.S3_hook import S3Hook
        from airflow.providers.amazon.aws.operators.s3 import S3CreateObjectOperator, S3ListOperator
        from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
        with DAG("d"):
            made = S3CreateObjectOperator(task_id="make", s3_bucket="exports", s3_key="note/{{ ds }}", data="of {{ ds }}")
            listed = S3ListOperator(task_id="list", bucket="exports", prefix="note/")
            made >> S3KeySensor(task_id="wait", bucket_key="s3://exports/note/{{ ds }}", timeout=0) >> listed
            task(task_id="t")(lambda keys: [S3Hook().read_key(key, "exports") for key in keys])(listed.output)
    """)
    assert inline.returned() == ["of 2026-01-01"]


def test_a_file_goes_up_by_sftp_and_is_read_by_ssh(inline, connect, tmp_path):
    (remote := tmp_path / "remote").mkdir()
    (tmp_path / "local.txt").write_text("sent")
    with servers.ssh(remote) as port:
        connect("box", f"ssh://me:{servers.SSH_PASSWORD}@127.0.0.1:{port}?look_for_keys=false&no_host_key_check=true")
        states = inline.run(f"""
            from airflow.providers.sftp.operators.sftp import SFTPOperator
            from airflow.providers.sftp.sensors.sftp import SFTPSensor
            from airflow.providers.ssh.operators.ssh import SSHOperator
            with DAG("d", default_args={{"ssh_conn_id": "box", "sftp_conn_id": "box"}}):
                chain(
                    SFTPOperator(task_id="put", local_filepath="{tmp_path}/local.txt", remote_filepath="/{{{{ ds }}}}.txt"),
                    SFTPSensor(task_id="wait", path="/{{{{ ds }}}}.txt", timeout=0),
                    SSHOperator(task_id="t", command="cat {{{{ ds }}}}.txt"),
                    SSHOperator(task_id="fails", command="exit 3"),
                )
        """)
    assert states == {"put": "success", "wait": "success", "t": "success", "fails": "failed"}
    assert inline.returned() == "c2VudA=="  # the provider returns base64


def test_redis_is_written_awaited_and_published_to(inline, connect, skip):
    if not shutil.which("redis-server"):
        skip("The redis provider is not tested: redis-server is not installed")
    with closing(Broker()) as redis, redis.client.pubsub() as listener:
        listener.subscribe("done")
        assert listener.get_message(timeout=10)["type"] == "subscribe"
        connect("redis_default", redis.url)
        inline.run("""
            from airflow.providers.redis.hooks.redis import RedisHook
            from airflow.providers.redis.operators.redis_publish import RedisPublishOperator
            from airflow.providers.redis.sensors.redis_key import RedisKeySensor
            with DAG("d", default_args={"redis_conn_id": "redis_default"}):
                written = task(task_id="set")(lambda ds: RedisHook().get_conn().set(ds, 1))()
                written >> RedisKeySensor(task_id="wait", key="{{ ds }}", timeout=0) >> RedisPublishOperator(task_id="t", channel="done", message="{{ ds }}")
        """)
        assert listener.get_message(timeout=10)["data"] == b"2026-01-01"


def test_slack_gets_an_operators_message_and_a_notifiers(inline, connect, api):
    connect("slack", conn_type="slackwebhook", password=f"http://127.0.0.1:{api.server_port}/hook")
    inline.run("""
        from airflow.providers.slack.notifications.slack_webhook import send_slack_webhook_notification as notifier
        from airflow.providers.slack.operators.slack_webhook import SlackWebhookOperator
        with DAG("d", on_failure_callback=notifier(slack_webhook_conn_id="slack", text="{{ dag.dag_id }} failed at {{ ti.task_id }}")):
            SlackWebhookOperator(task_id="say", slack_webhook_conn_id="slack", message="for {{ ds }}") >> BashOperator(task_id="t", bash_command="false")
    """)
    assert [body["text"] for body in api.posted] == ["for 2026-01-01", "d failed at t"]
