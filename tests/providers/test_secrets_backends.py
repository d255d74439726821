"""Secrets backends: their order, their outages, and that their values stay out of sight."""

import json
import os
import subprocess

import boto3
import pytest

from scheduler.common.errors import UserError
from scheduler.common.project import read_settings
from scheduler.sdk.execution import secrets_backends
from tests.support import postgres
from tests.support.site import until

FILES = "airflow.secrets.local_filesystem.LocalFilesystemBackend"
AWS = "airflow.providers.amazon.aws.secrets.secrets_manager.SecretsManagerBackend"
READING = """
@task
def t():
    note([Variable.get(name, "default") for name in ("stage", "other", "absent")] + [Connection.get("shop").password])
with DAG("d"): t()
"""


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name, value in {"VAR_STAGE": "dev", "VAR_OTHER": "from-env", "CONN_SHOP": "http://u:env-pw@h"}.items():
        monkeypatch.setenv(f"AIRFLOW_{name}", value)
    yield
    secrets_backends.let_go()


@pytest.mark.parametrize(
    ("suffix", "variables", "connections"),
    [
        ("json", '\ufeff{"stage": "prod"}', '{"shop": {"conn_type": "http", "password": "file-pw"}}'),
        ("yaml", "stage: prod", "shop: http://u:file-pw@h"),
        ("env", "\ufeff# note\r\nstage = prod\r\n\r\n", "shop=http://u:file-pw@h?a=b"),
    ],
)
def test_files_come_before_the_environment(inline, suffix, variables, connections):
    for name, text in {"v": variables, "c": connections}.items():
        (inline.home / f"{name}.{suffix}").write_text(text)
    paths = {"variables_file_path": f"v.{suffix}", "connections_file_path": f"c.{suffix}"}
    inline.set(secrets_backend=FILES, secrets_backend_kwargs=json.dumps(paths))
    inline.run(READING)
    assert inline.notes == [["prod", "from-env", "default", "file-pw"]]


@pytest.mark.parametrize("content", [None, "stage=s3cret\nstage=other", "s3cret"])
def test_a_file_that_is_missing_or_bad_gives_no_default(inline, content):
    if content:
        (inline.home / "v.env").write_text(content)
    inline.set(secrets_backend=FILES, secrets_backend_kwargs='{"variables_file_path": "v.env"}')
    assert (inline.run(READING), inline.notes) == ({"t": "failed"}, [])
    assert "v.env" in inline.reason() and "s3cret" not in inline.reason()


def test_airflows_settings_name_a_backend_and_ours_win(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND", "a.B")
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND_KWARGS", '{"a": 1, "role_id": 1}')
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND_KWARG__ROLE_ID", "r")
    assert json.loads(read_settings(tmp_path).secrets_backend_kwargs) == {"a": 1, "role_id": "r"}
    monkeypatch.setenv("AIRFLOW__WORKERS__SECRETS_BACKEND", "w.B")
    assert (read_settings(tmp_path).secrets_backend, read_settings(tmp_path).secrets_backend_kwargs) == ("w.B", "")
    (tmp_path / "minisched.toml").write_text('secrets_backend = "m.B"\nsecrets_backend_kwargs = {url = "x"}')
    assert read_settings(tmp_path).secrets_backend_kwargs == '{"url": "x"}'
    monkeypatch.setenv("MINISCHED_SECRETS_BACKEND_KWARGS", "{'token': 's3cret'}")
    with pytest.raises(UserError, match="must be a JSON object") as raised:
        read_settings(tmp_path)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("code", ["InternalServiceError", "DecryptionFailure", "AccessDeniedException", None])
def test_an_error_of_aws_gives_no_default(inline, s3, monkeypatch, code):
    from botocore.awsrequest import AWSResponse
    from botocore.client import BaseClient

    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    url = s3.meta.endpoint_url if code else f"http://127.0.0.1:{postgres.free_port()}"
    if code:
        answer = AWSResponse(url, 400, {}, None), {"Error": {"Code": code}}
        monkeypatch.setattr(BaseClient, "_make_request", lambda *_: answer)
    inline.set(secrets_backend=AWS, secrets_backend_kwargs=json.dumps({"endpoint_url": url}))
    assert (inline.run(READING), inline.notes) == ({"t": "failed"}, [])
    assert "failed to look up 'stage'" in inline.reason() and (code or "Could not connect") in inline.reason()


PRINTING = """
STAGE = Variable.get("stage", "dev")
with DAG("d"):
    BashOperator(task_id="t", do_xcom_push=False, cwd=os.environ["SITE"], bash_command=f"echo {STAGE} {{{{ var.value.plain }}}} {{{{ conn.shop.password }}}} | tee got")
"""
SECRETS = {"variables/stage": "prod", "variables/plain": "hush-hush", "connections/shop": "http://u:far-pw@h"}


def check_that_values_arrive_and_are_nowhere_else(site):
    site.write(PRINTING)
    site.ok("dags trigger d -l 2026-01-01")
    site.until_idle()
    assert (site.lines("got"), site.log().splitlines()[-1]) == (["prod hush-hush far-pw"], "prod *** ***")
    kept = b"".join(path.read_bytes() for path in (site.home / ".minisched").rglob("*") if path.is_file())
    assert b"hush-hush" not in kept and b"far-pw" not in kept


def test_secrets_manager(local, s3):
    manager = boto3.client("secretsmanager", endpoint_url=s3.meta.endpoint_url)
    for name, value in SECRETS.items():
        manager.create_secret(Name=f"airflow/{name}", SecretString=value)
    local.env |= {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    local.env["AIRFLOW__SECRETS__BACKEND"] = AWS
    local.env["AIRFLOW__SECRETS__BACKEND_KWARGS"] = json.dumps({"endpoint_url": s3.meta.endpoint_url})
    check_that_values_arrive_and_are_nowhere_else(local)


@pytest.mark.needs("--vault")
def test_vault(local, request):
    import hvac

    address, token = f"127.0.0.1:{postgres.free_port()}", "r00t-t0ken"
    options = ["-dev", "-dev-no-store-token", f"-dev-listen-address={address}", f"-dev-root-token-id={token}"]
    with (local.home / "vault.log").open("w") as log:
        server = subprocess.Popen([request.config.getoption("--vault"), "server", *options], stdout=log, stderr=log)
    request.addfinalizer(server.kill)
    until(lambda: "Root Token" in (local.home / "vault.log").read_text())
    for name, value in SECRETS.items():
        secret = {"conn_uri" if name.startswith("conn") else "value": value}
        hvac.Client(f"http://{address}", token).secrets.kv.v2.create_or_update_secret(name, secret)
    local.set(secrets_backend="airflow.providers.hashicorp.secrets.vault.VaultBackend")
    local.set(secrets_backend_kwargs=json.dumps({"url": f"http://{address}", "token": token}))
    check_that_values_arrive_and_are_nowhere_else(local)
    server.kill()
    assert "VaultBackend failed to look up 'stage'" in local.call("dags check").out
