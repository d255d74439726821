"""A shared storage, and object paths, on S3."""

import json
from contextlib import closing

import pytest

from tests.support import servers
from tests.support.site import Site, until

FRAMES = """
import pyarrow
with DAG("d"):
    @task
    def make(): return pyarrow.table({"n": [1, 2]})
    @task
    def t(table):
        print("first", table.to_pydict())
        print(("x" * 1023 + "\\n") * 5000, end="last\\n")
    t(make())
"""


def keys(s3, prefix):
    return [one["Key"] for one in s3.list_objects_v2(Bucket="exports", Prefix=prefix).get("Contents", ())]


def test_a_frame_on_celery_needs_a_shared_storage_which_also_gets_whole_logs(tmp_path, postgres_url, broker, s3):
    with closing(Site(tmp_path / "project", postgres_url)) as site:
        site.set(executor="celery", broker_url=broker.url)
        site.write(FRAMES)
        site.ok("dags trigger d -l 2026-01-01")
        (tmp_path / "worker").mkdir()
        worker = site.start("worker", env=site.env | {"MINISCHED_HOME": str(tmp_path / "worker")})
        site.scheduler()
        until(lambda: site.states() == ["failed"])
        assert "Set storage_url on all hosts" in site.tasks()["make"]["reason"]
        worker.terminate()
        worker.wait()

        site.env |= servers.NO_AWS_CREDENTIALS | {"AWS_ENDPOINT_URL": s3.meta.endpoint_url}
        site.set(storage_url="s3://exports/kept")
        site.start("worker", env=site.env | {"MINISCHED_HOME": str(tmp_path / "worker")})
        site.ok("tasks clear d")
        until(lambda: site.states() == ["success"] and not any((tmp_path / "worker").rglob(".outbox/*")))
        lines = [line for line in site.log().splitlines() if " INFO - " not in line]
        assert (lines[0], len(lines), lines[-1]) == ("first {'n': [1, 2]}", 5002, "last")
        assert sorted(key.split("/")[2] for key in keys(s3, "kept")) == ["logs", "logs", "xcoms"]
        (cleaned,) = site.rows("db clean --clean-before-timestamp 2100-01-01")
        assert (cleaned["stored_values"], keys(s3, "kept")) == (1, [])


def test_an_outage_loses_no_value_and_no_log_and_another_host_reads_them(local, tmp_path):
    """The storage is a folder, and a link that leads to itself is its outage."""
    (shared := tmp_path / "shared").symlink_to(shared)
    local.set(storage_url=shared)
    local.write(FRAMES)
    local.ok("dags trigger d -l 2026-01-01")
    scheduler = local.scheduler()
    until(lambda: "waits for the storage" in local.ok("dags why d").out and scheduler.events("logs_not_stored"))
    scheduler.kill()
    shared.unlink()
    local.scheduler()
    until(lambda: local.states() == ["success"] and not any(local.home.rglob(".outbox/*")))
    assert [row["try_number"] for row in local.tasks().values()] == [1, 1]
    for log in list(local.home.rglob("*.log")):
        log.unlink()
    assert "Waiting for it" in local.log("make") and local.log().endswith("last\n")


def test_a_copy_of_the_database_reads_the_originals_files_and_removes_none(site, tmp_path, cluster):
    site.set(storage_url=(shared := tmp_path / "shared"))
    site.write(FRAMES)
    site.ok("dags trigger d -l 2026-01-01")
    site.until_idle()
    originals = {path for path in shared.rglob("*") if path.is_file()}
    assert {path.suffix for path in originals} == {".log", ".parquet"}
    on_postgres = "MINISCHED_DATABASE_URL" in site.env and "postgresql" in site.env["MINISCHED_DATABASE_URL"]
    site.ok("db copy", url := cluster.new_database("staging") if on_postgres else f"sqlite:///{tmp_path}/staging.db")
    with closing(Site(tmp_path / "staging", url)) as staging:
        staging.set(storage_url=shared)
        staging.write(FRAMES)
        assert staging.log().endswith("last\n")
        for task in ("t", "make"):
            staging.ok("tasks clear d --yes --task-regex", f"^{task}$")
            staging.until_idle()
            assert staging.states() == ["success"]
        assert staging.rows("db clean --clean-before-timestamp 2100-01-01")[0]["stored_values"] == 1
    assert all(path.exists() for path in originals)


@pytest.fixture
def lake(inline, s3, connect, monkeypatch):
    monkeypatch.setenv("HERE", str(inline.home / "here.txt"))
    for name in ("lake", "other"):
        connect(name, conn_type="aws", extra=json.dumps({"endpoint_url": s3.meta.endpoint_url}))
    return inline


def test_an_object_path_connects_when_it_is_used_and_passes_between_tasks(lake, s3):
    states = lake.run("""
        from airflow.sdk import ObjectStoragePath
        ObjectStoragePath("s3://nonesuch@bucket/") / "never used"
        base = ObjectStoragePath("s3://lake@exports/paths/")
        @task
        def write(ds):
            (path := base / f"{ds}.txt").write_text("rows")
            return path
        @task
        def t(path):
            note([str(path), path.conn_id, path.bucket, path.key, path.size(), path == base / path.name])
            path.copy(ObjectStoragePath("s3://exports/paths/in/copy.txt", conn_id="other"))
            path.copy(here := ObjectStoragePath("file://" + os.environ["HERE"]))
            here.move(base / "in/moved.txt")
            (base / "in").copy("s3://other@exports/again", recursive=True)
            note([sorted(one.name for one in base.iterdir()), here.exists(), (base / "in/moved.txt").read_text()])
        with DAG("d"): t(write())
    """)
    assert states == {"write": "success", "t": "success"}, lake.reason()
    assert lake.notes == [
        ["s3://lake@exports/paths/2026-01-01.txt", "lake", "exports", "paths/2026-01-01.txt", 4, True],
        [["2026-01-01.txt", "in"], False, "rows"],
    ]
    assert keys(s3, "again") == ["again/copy.txt", "again/moved.txt"]
