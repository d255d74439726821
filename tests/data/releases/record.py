"""Records a release: a project as it stores one, what it prints of that project, and what it offers.

    .venv/bin/python -m tests.data.releases.record VENV/bin/minisched NAME

The release needs its extras `postgres`, `web`, `celery` and `alerts`, and this machine needs Postgres and Redis.
"""

import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx
import psutil

from tests.support import releases
from tests.support.postgres import Cluster, free_port
from tests.support.redis import Broker
from tests.support.releases import DAY, RELEASES, Snapshot
from tests.support.site import Site, until

SETTINGS = "parallelism = 24\nworker_timeout = 8\n"


class SiteOfRelease(Site):
    def call(self, command, *more):
        return self.run(command, *map(str, more))


def backfill(site, dag_id, last_day, flags):
    site.ok(f"backfill create --dag-id {dag_id} --from-date {DAY} --to-date 2026-01-0{last_day} {flags}")


def count_waiting(site):
    return len(list((site.home / "waiting").iterdir()))


def claim_files(site):
    return list((site.home / ".minisched/attempts").glob("*.run"))


def make_history(site):
    site.ok("variables set city Zürich --description", "Where the warehouse is")
    site.ok("connections add warehouse --conn-uri postgres://etl:not-a-real-one@db.test:5432/sales?sslmode=require")
    site.ok("pools set warehouse 2", "Two at a time")
    site.ok("dags unpause history")
    backfill(site, "brittle", 3, "--max-active-runs 1 --max-failures 1")
    site.until_idle()


def start_work(site):
    """Return a scheduler whose attempts all wait for the file `go`."""
    scheduler = site.scheduler()
    backfill(site, "half_done", 6, '--max-active-runs 2 --dag-run-conf {"table":"orders"}')
    backfill(site, "killed", 3, "--max-active-runs 1")
    site.ok(f"dags trigger steered -l {DAY}")
    site.ok(f"dags trigger called_back -l {DAY}")
    until(lambda: count_waiting(site) == 7)
    return scheduler


def sign_in(site):
    """Make named tokens and a session, and keep their secrets for those who open the project."""
    secrets = {"deploy": site.ok("tokens add deploy").out.strip()}
    secrets["viewer"] = site.ok("tokens add viewer --read-only").out.strip()
    with releases.web_address(site) as address:
        assert httpx.get(f"{address}/login", params={"token": secrets["viewer"]}, trust_env=False).status_code == 303
    (site.home / "tokens.json").write_text(json.dumps(secrets))


def wait_for_backfill(site, number):
    until(lambda: not site.sql(f"SELECT id FROM backfill WHERE id = {number} AND ended_at IS NULL"))


def make_windows(site):
    """Leave range runs, one of them split, and windows that are marked, stale and partial."""
    backfill(site, "ranged", 8, "")
    backfill(site, "loaded", 5, "--mark-success --note from-the-dump")
    backfill(site, "partly", 2, "--task-regex first")
    for dag_id in ("source", "mart", "report", "left_stale", "on_orders", "on_both", "late", "awaiting"):
        site.ok(f"dags unpause {dag_id}")
    site.ok(f"dags trigger producer -l {DAY}")
    until(lambda: site.states("report") == site.states("left_stale") == ["success"] * 5)
    wait_for_backfill(site, 4)
    site.ok("tasks clear ranged -t check -s 2026-01-05 -e 2026-01-05 -y")
    site.ok("tasks clear loaded -s 2026-01-02 -e 2026-01-03 -y")
    until(lambda: all(set(site.states(name)) == {"success"} for name in ("ranged", "loaded", "on_orders")))


def start_restating(site):
    """Leave a cascade with points of every outcome, a half-done backfill of ranges, and two sensors that wait."""
    site.touch(f"bad-{DAY}")
    hold = '--max-active-runs 1 --dag-run-conf {"hold":true}'
    backfill(site, "source", 5, f"--reprocess-behavior completed --cascade {hold}")
    backfill(site, "ranges_in_flight", 7, hold)
    site.ok(f"dags trigger sensing -l {DAY}")
    until(lambda: count_waiting(site) == 9)
    until(lambda: site.sql("SELECT 1 FROM run WHERE dag_id = 'report' AND clear_number > 0 AND state = 'success'"))
    until(lambda: site.sql("SELECT count(*) FROM task WHERE waits_for IS NOT NULL") == [(2,)])


def freeze_between_pokes(site, scheduler):
    def is_frozen():
        scheduler.send_signal(signal.SIGCONT)
        until(lambda: site.sql("SELECT 1 FROM task WHERE state = 'up_for_reschedule'"))
        scheduler.send_signal(signal.SIGSTOP)
        return site.sql("SELECT 1 FROM task WHERE state = 'up_for_reschedule'")

    until(is_frozen)


def ask_for_stops(site, scheduler):
    """The scheduler is frozen first, so that the requests are stored and never carried out."""
    freeze_between_pokes(site, scheduler)
    site.ok("tasks clear steered -t ^cleared -y")
    site.ok(f"tasks mark steered marked_success {DAY} success")
    site.ok(f"tasks mark steered marked_failed {DAY} failed")
    cancel = site.start("backfill cancel 3 --kill")
    until(lambda: site.rows("backfill list --dag-id killed")[0]["state"] == "cancelled")
    for process in (cancel, scheduler):
        process.kill()
        process.wait()


def let_attempts_end(site):
    """Leave claims of each kind: most with an outcome, one with none, and one that was never taken."""
    for claim in claim_files(site):
        content = claim.read_text()
        is_lost = '"half_done"' in content and "backfill__2026-01-04" in content
        is_callback = '"called_back"' in content
        if is_lost or is_callback:
            attempt = psutil.Process(int(content[:15]))
            attempt.parent().suspend()  # The supervisor must not see it end, and write an outcome for it.
            os.killpg(attempt.pid, signal.SIGKILL)
        if is_callback:
            claim.write_text(" " * 16 + content[16:])
            claim.rename(claim.with_suffix(".new"))
    site.touch("go")
    until(lambda: sum('"result"' in claim.read_text() for claim in claim_files(site)) == 7)


def make_project(site, broker):
    shutil.copytree(RELEASES / "dags", site.home / "dags", dirs_exist_ok=True)
    (site.home / "minisched.toml").write_text(SETTINGS)
    (site.home / "waiting").mkdir()
    make_history(site)
    sign_in(site)
    site.set(alert_urls=f"json://127.0.0.1:{free_port()}/")  # Nothing listens there, so the alerts stay unsent.
    scheduler = start_work(site)
    make_windows(site)
    start_restating(site)
    if broker:  # Only Celery fills the tables of workers, hand-overs and remote logs.
        scheduler.kill()
        scheduler.wait()
        site.set(executor="celery", broker_url=broker.url)
        scheduler = site.scheduler()
        site.start("worker")
        site.ok(f"dags trigger remote -l {DAY}")
        until(lambda: count_waiting(site) == 10)
    ask_for_stops(site, scheduler)
    let_attempts_end(site)
    if broker:
        until(lambda: site.sql("SELECT count(*) FROM handover WHERE outcome IS NOT NULL") == [(1,)])
    for process in site.survivors():
        process.kill()


def workers(site):
    status = json.loads(site.call("status -o json").out)
    return status[0]["workers"]


def record(executable, snapshot, make_database, broker=None):
    def new_site(folder):
        site = SiteOfRelease(Path(folder).resolve() / "project", make_database())
        site.executable = executable
        return closing(site)

    with tempfile.TemporaryDirectory() as folder, new_site(folder) as site:
        make_project(site, broker)
        snapshot.save(site)
    # The release itself says what is right: it opens the saved project just as the tests will.
    with tempfile.TemporaryDirectory() as folder, new_site(folder) as site:
        snapshot.restore(site)
        until(lambda: all(worker["state"] == "silent" for worker in workers(site)))  # as they are ever after
        snapshot.write("commands.json", releases.read_with_commands(site))
        snapshot.write("api.json", releases.read_with_api(site))
        snapshot.write("finished.json", releases.finish(site, broker))
        snapshot.write("steered.json", releases.steer(site))


def main(executable, name):
    folder = RELEASES / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(RELEASES / "dags", folder / "dags")
    interface = releases.interface(Path(executable).with_name("python"))
    (folder / "interface.json").write_text(releases.one_entry_a_line(interface))
    record(executable, Snapshot(name, "sqlite"), lambda: None)
    with closing(Cluster()) as cluster, closing(Broker()) as broker:
        record(executable, Snapshot(name, "postgres"), cluster.empty_database, broker)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), sys.argv[2])
