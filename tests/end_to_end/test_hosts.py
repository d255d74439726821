"""Two attempts of a task never overlap, on any hosts. Here a host is a project folder of its own."""

import os
import signal
from contextlib import closing, suppress

import psutil
import pytest

from tests.end_to_end.test_celery import start_workers
from tests.support.proxy import Proxy
from tests.support.site import Site, alive, until

# The lock is free only when all processes of the try before have ended.
WORK = """
import subprocess
def work(name):
    return f'''exec 9>>$SITE/{name}.lock; flock -n 9 || echo {name} >> $SITE/overlaps; echo {name} $$ >> $SITE/began
        until [ -e $SITE/go ]; do sleep 0.05; done; echo result'''
ARGUMENTS = {"retries": 1, "retry_delay": 0}
"""


@pytest.fixture
def site(tmp_path, postgres_url):
    with closing(Site(tmp_path / "project", postgres_url)) as site:
        site.set(lost_host_wait=0, dags_are_paused_at_creation=False)  # so a lease is as short as can be
        yield site


def begin(site, count):
    site.ok("dags trigger d -l 2026-01-01")
    until(lambda: len(site.lines("began")) == count)
    return dict(line.split() for line in site.lines("began"))


def start_standby(site):
    (home := site.home.parent / "standby").mkdir()
    return site.start(env=site.env | {"MINISCHED_HOME": str(home), "MINISCHED_DAGS_FOLDER": str(site.home / "dags")})


def ends(site):
    return {name: (row["state"], row["try_number"]) for name, row in site.tasks().items()}


def test_a_standby_elsewhere_waits_for_a_killed_schedulers_tasks_and_can_stop_them(site):
    site.write(
        WORK
        + """
with DAG("d", default_args=ARGUMENTS):
    long, _ = (BashOperator(task_id=name, bash_command=work(name)) for name in ("long", "marked"))
    long >> BashOperator(task_id="t", bash_command="echo {{ ti.xcom_pull('long') }}")
"""
    )
    first = site.scheduler()
    shells = begin(site, 2)
    start_standby(site)
    first.kill()
    site.ok("tasks mark d marked 2026-01-01 success")
    until(lambda: ends(site)["marked"] == ("success", 1))
    assert not alive(shells["marked"])
    beats = set()
    until(lambda: beats.update(site.sql("SELECT body::text FROM handover WHERE outcome IS NULL")) or len(beats) > 1)
    assert alive(shells["long"])  # past the end of the last lease that its scheduler gave it
    site.touch("go")
    until(lambda: site.states() == ["success"])
    assert (ends(site)["long"], len(site.lines("began"))) == (("success", 1), 2)
    assert site.sql("SELECT count(*) FROM xcom WHERE task_id = 'long'") == [(1,)]


def test_a_host_that_is_cut_off_ends_its_tasks_before_a_standby_retries_them(site, cluster):
    site.write(
        WORK
        + 'with DAG("d", default_args=ARGUMENTS): BashOperator(task_id="t", bash_command="trap : TERM;" + work("t"))'
    )
    with closing(Proxy(cluster)) as proxy:
        first = site.start(env=site.env | {"MINISCHED_DATABASE_URL": proxy.url})
        until(lambda: first.events("scheduler_started"))
        begin(site, 1)
        standby = start_standby(site)
        proxy.cut()
        until(lambda: len(site.lines("began")) == 2)
        site.touch("go")
        until(lambda: site.states() == ["success"])
        first.kill()
    assert not site.lines("overlaps")
    assert "which has not come back" in standby.events("task_ended")[0]["reason"]
    assert "out of touch with the database" in next(site.home.rglob("t.1.log")).read_text()


@pytest.mark.parametrize("killed", ["supervisor", "all of ours"])
def test_no_task_outlives_a_worker_that_is_killed_along_with_its_children(site, broker, killed):
    site.set(executor="celery", broker_url=broker.url)
    site.write(
        WORK
        + f"""
with DAG("d"):
    BashOperator(task_id="shell", bash_command=work("shell"))
    task(task_id="python")(lambda: subprocess.run(["bash", "-c", work("python")], start_new_session={killed == "supervisor"}))()
"""
    )
    site.scheduler()
    (worker,) = start_workers(site, "")
    shells = begin(site, 2)
    attempts = [psutil.Process(int(pid)).parent() for pid in shells.values()]
    doomed = {worker.pid, attempts[0].ppid()}
    if killed == "all of ours":
        doomed |= {process.pid for process in (*attempts, *attempts[0].parent().parent().children())}
    for number in (signal.SIGSTOP, signal.SIGKILL):  # so that none of them sees another die
        for pid in doomed:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    until(lambda: not any(map(alive, shells.values())), timeout=10)
