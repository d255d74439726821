import json

import pytest

from tests.support import servers

collect_ignore = ["pipeline"]  # a user's project, whose own tests are run by `test_pipeline.py`


@pytest.fixture
def api():
    with servers.http_api() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in servers.NO_AWS_CREDENTIALS.items():
            patch.setenv(name, value)
        with servers.s3() as client:
            yield client


@pytest.fixture
def connect(monkeypatch):
    """Define a connection by its URI or its fields."""

    def define(conn_id, uri=None, **fields):
        monkeypatch.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", uri or json.dumps(fields))

    return define
