"""A real Redis, a real Postgres, and workers that share no folder with the scheduler."""

import shutil
import signal
import time
from collections import Counter
from contextlib import closing
from itertools import accumulate

import pytest

from scheduler.executors.celery import broker as celery_side
from tests.end_to_end.test_stored_reads import READ, READS, store_secrets
from tests.support.redis import PASSWORD
from tests.support.site import Site, alive, until

# Each attempt notes its beginning and its end, and holds on for as long as the file `hold` exists.
MARKED = """
MARK = "echo {0} {{{{ dag.dag_id }}}} {{{{ logical_date.int_timestamp }}}} {{{{ ti.try_number }}}} $$ $(basename $MINISCHED_HOME) >> $SITE/marks"
def marked(wait="", **options):
    command = f"{MARK.format('begin')}; echo working; {wait} {MARK.format('end')}"
    return BashOperator(task_id="t", bash_command=command, **{"retries": 1, "retry_delay": 0} | options)
HOLD = "while [ -e $SITE/hold ]; do sleep 0.05; done;"
"""


@pytest.fixture
def site(tmp_path, postgres_url, broker):
    with closing(Site(tmp_path / "project", postgres_url)) as site:
        site.set(executor="celery", broker_url=broker.url, worker_timeout=9, dags_are_paused_at_creation=False)
        yield site


def start_workers(site, *flags, dags=True):
    """Start a worker for each string of flags, each in a project folder of its own."""
    started = []
    for more in flags:
        home = site.home.parent / f"worker{len(site.processes)}"
        shutil.copytree(site.home / "dags", home / "dags") if dags else (home / "dags").mkdir(parents=True)
        started.append(site.start(f"worker --log-format json {more}", env=site.env | {"MINISCHED_HOME": str(home)}))
        started[-1].home = home
    for worker in started:
        worker.name = until(lambda worker=worker: worker.events("worker_ready"))[0]["worker"]
    return started


def marks(site, word, dag_id=None):
    """Return the DAG, point, try, process id and worker's folder of each mark."""
    found = (line.split() for line in site.lines("marks"))
    return [mark[1:] for mark in found if mark[0] == word and dag_id in (None, mark[1])]


def test_a_backfill_and_a_live_schedule_survive_each_failure(site, broker):
    site.write(
        MARKED
        + f"""
with DAG("old", schedule="@daily", start_date=START, is_paused_upon_creation=True): marked(HOLD)
with DAG("live", schedule=timedelta(seconds=1), start_date=datetime.fromtimestamp({int(time.time())}).astimezone(), catchup=True): marked()
"""
    )
    site.touch("hold")
    site.ok("db migrate")
    scheduler, (doomed, other) = site.start(), start_workers(site, "-c 2", "-c 2")
    site.ok("backfill create --dag-id old --from-date 2026-01-01 --to-date 2026-01-30")

    # Of four slots the backfill gets three, nothing waits in the broker, and the live schedule goes on.
    until(lambda: len(marks(site, "begin", "old")) == 3)
    ticks = len(marks(site, "end", "live"))
    until(lambda: len(marks(site, "end", "live")) > ticks + 1)
    assert len(marks(site, "begin", "old")) == 3
    assert site.sql("SELECT count(*) FROM handover WHERE body::text LIKE '%%backfill__%%'") == [(3,)]
    assert "have no slot for it" in site.ok("dags why old").out
    assert until(lambda: site.log(dag_id="old")) == "working\n"
    assert {row["name"] for row in site.rows("status")[0]["workers"]} == {doomed.name, other.name}

    # Each running attempt's message comes again, to both workers.
    with celery_side.make_app(broker.url) as app:
        for (token,) in site.sql("SELECT token FROM handover"):
            for worker in (doomed, other):
                app.send_task(celery_side.TASK, [token], queue=worker.name)
    until(lambda: not any(broker.client.llen(worker.name) for worker in (doomed, other)))

    scheduler.kill()
    scheduler = site.scheduler()

    lost = [mark for mark in marks(site, "begin", "old") if mark[4] == doomed.home.name]
    doomed.kill()
    until(lambda: not any(alive(mark[3]) for mark in lost))
    assert not scheduler.events("worker_lost")  # its tasks were stopped before anyone could retry them

    broker.close()
    until(lambda: other.events("worker_no_broker"))
    broker.start()
    (site.home / "hold").unlink()
    until(lambda: site.rows("backfill list")[0]["state"] == "success")
    site.ok("dags pause live")
    until(lambda: set(site.states("live")) == {"success"})

    assert max(Counter(tuple(mark[:3]) for mark in marks(site, "begin")).values()) == 1
    ended = marks(site, "end", "old")
    assert (len(ended), len({mark[1] for mark in ended})) == (30, 30)
    assert lost and {mark[1] for mark in ended if mark[2] == "2"} == {mark[1] for mark in lost}
    live = sorted({int(mark[1]) for mark in marks(site, "end", "live")})
    assert live == list(range(live[0], live[0] + len(site.states("live"))))
    assert [event["worker"] for event in scheduler.events("worker_lost")] == [doomed.name]
    until(lambda: site.sql("SELECT count(*) FROM handover") == [(0,)])
    assert PASSWORD not in scheduler.text + other.text


def test_a_cut_off_worker_stops_its_task_before_the_retry_and_its_late_result_is_refused(site):
    site.write(MARKED + 'with DAG("d"): marked(HOLD)')
    site.touch("hold")
    site.ok("dags trigger d -l 2026-01-01")
    site.start()
    workers = start_workers(site, "", "")
    (first,) = until(lambda: marks(site, "begin"))
    frozen = next(worker for worker in workers if worker.home.name == first[4])
    frozen.send_signal(signal.SIGSTOP)
    until(lambda: not alive(first[3]))
    assert len(marks(site, "begin")) == 1
    second = until(lambda: marks(site, "begin")[1:])[0]
    assert (second[2], second[4] != first[4]) == ("2", True)

    frozen.send_signal(signal.SIGCONT)
    until(lambda: frozen.events("result_refused"))
    assert site.tasks()["t"]["state"] == "running"
    assert "its worker died, or lost touch" in site.log("t", "2026-01-01", "--try", 1)
    until(lambda: [row["state"] for row in site.rows("status")[0]["workers"]] == ["ready", "ready"])

    # SIGTERM drains: the task goes on to its end, and nothing new starts there.
    busy = next(worker for worker in workers if worker is not frozen)
    busy.terminate()
    until(lambda: busy.events("worker_draining"))
    site.ok("dags trigger d -l 2026-01-02")
    assert until(lambda: marks(site, "begin")[2:])[0][4] == first[4]
    (site.home / "hold").unlink()
    assert busy.wait(30) == 0
    until(lambda: site.states() == ["success", "success"])
    assert [row["name"] for row in site.rows("status")[0]["workers"]] == [frozen.name]
    assert site.call("status --worker").status == 0


def test_queues_pools_timeouts_kills_logs_and_a_missing_file(site, broker):
    site.set(worker_timeout=25)
    site.write("{}", "config.json", header="")
    site.write(
        MARKED
        + """
open(os.path.dirname(__file__) + "/config.json").close()
with DAG("d"):
    @task(queue="gpu")
    def make():
        return ["nul \\0 and half \\ud800", os.path.basename(os.environ["MINISCHED_HOME"]), "MINISCHED_BROKER_URL" in os.environ]
    @task
    def show(value):
        print(ascii(value))
    show(make())
    BashOperator(task_id="slow", bash_command="sleep 60", execution_timeout=0.2, on_failure_callback=lambda _: print("called back"))
    BashOperator(task_id="loud", bash_command="head -c 9000000 /dev/zero; echo last")
    PythonSensor(task_id="twice", mode="reschedule", poke_interval=0,
        python_callable=lambda ti: print("poke") or ti.xcom_pull("twice", key="seen") or ti.xcom_push("seen", True))
with DAG("pooled", schedule="@daily", start_date=START, is_paused_upon_creation=True): marked("sleep 0.1;", pool="one")
with DAG("held", schedule="@daily", start_date=START, is_paused_upon_creation=True): marked("sleep 60;")
"""
    )
    site.ok("pools set one 1")
    site.ok("dags trigger d -l 2026-01-01")
    site.start()
    (plain,), (gpu,) = start_workers(site, ""), start_workers(site, "-q gpu,big", dags=False)
    until(lambda: "config.json" in site.ok("dags why d").out)
    assert all("config.json" in site.ok(command).out for command in ("status", "dags list -o json"))
    assert site.rows("status")[0]["worker_slots"] == 32
    shutil.copy(site.home / "dags/config.json", gpu.home / "dags")
    until(lambda: site.states() == ["failed"])
    tasks = site.tasks()
    assert (tasks["make"]["state"], tasks["make"]["try_number"]) == ("success", 1)
    assert site.log("show") == f"['nul \\x00 and half \\ud800', '{gpu.home.name}', False]\n"
    assert "timed out" in tasks["slow"]["reason"]
    until(lambda: site.log("slow").endswith("0.2 seconds\ncalled back\n"))
    assert [line.partition(" INFO - ")[2] or line for line in site.log("twice").splitlines()] == [
        "poke",
        "The sensor waits for <lambda> to return something true",
        "poke",
    ]
    assert site.log("make") == ""
    loud = site.ok("tasks logs d loud 2026-01-01")
    assert loud.out.endswith("\0last\n")
    assert 4 * 2**20 <= len(loud.out) <= 8 * 2**20
    assert "last 4 MiB" in loud.err

    site.ok("dags backfill pooled -s 2026-01-01 -e 2026-01-04")
    assert max(accumulate(1 if line.startswith("begin") else -1 for line in site.lines("marks"))) == 1

    # A message that the broker loses is sent again.
    plain.send_signal(signal.SIGSTOP)
    broker.client.client_kill_filter(_type="normal", skipme=True)
    site.ok("backfill create --dag-id held --from-date 2026-01-01 --to-date 2026-01-01")
    until(lambda: broker.client.llen(plain.name))
    broker.client.flushall()
    plain.send_signal(signal.SIGCONT)
    (mark,) = until(lambda: marks(site, "begin", "held"))
    site.ok("backfill cancel 2 --kill")
    until(lambda: site.states("held") == ["failed"])
    assert not alive(mark[3])

    assert site.rows("db clean --clean-before-timestamp 2999-01-01")[0]["logs"] == 11
    assert "It was pruned" in site.call("tasks logs d show 2026-01-01").err
    assert not any(plain.home.rglob("*.log"))


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"executor": "celery", "broker_url": "redis://127.0.0.1:1"}, "can't share a SQLite file"),
        ({}, 'set executor = "celery"'),
        ({"executor": "celery", "database_url": "postgresql://127.0.0.1:1/x"}, "broker_url must name a Redis"),
        ({"executor": "kubernetes"}, "must be local or celery"),
    ],
)
def test_settings_with_which_no_worker_could_work_are_refused(local, settings, says):
    local.set(**settings)
    done = local.call("worker")
    assert done.status == 1
    assert says in done.err


def test_a_worker_names_a_broker_that_turns_it_away(site, broker):
    site.set(broker_url=broker.url.replace(PASSWORD, "wrong-pw"))
    done = site.call("worker")
    assert done.status == 1
    assert "Can't use the broker redis://" in done.err
    assert "wrong-pw" not in done.err


def test_asset_events_travel_between_workers(site):
    site.write("""
        @asset(schedule="@once")
        def orders(self):
            yield Metadata(self, {"rows": 3})
        with DAG("report", schedule=orders):
            BashOperator(task_id="t", bash_command="echo {{ triggering_asset_events['orders'][0].extra.rows }} >> $SITE/read")
    """)
    site.ok("db migrate")
    site.start()
    start_workers(site, "-c 1")
    assert until(lambda: site.lines("read")) == ["3"]


def test_a_cascade_follows_depends_on_and_a_sensor(site):
    site.write(
        MARKED
        + """
DATES = {"schedule": "@daily", "start_date": START, "is_paused_upon_creation": True}
with DAG("a", **DATES): marked()
with DAG("b", depends_on=["a"], **DATES): marked()
with DAG("c", **DATES): ExternalTaskSensor(task_id="wait", external_dag_id="b") >> marked()
"""
    )
    site.ok("db migrate")
    site.start(), start_workers(site, "-c 4")
    site.ok("backfill create --dag-id c --from-date 2026-01-01 --to-date 2026-01-02 --fill-upstream")
    until(lambda: site.rows("backfill list")[0]["state"] == "success")
    site.ok(
        "backfill create --dag-id a --from-date 2026-01-02 --to-date 2026-01-02 --reprocess-behavior completed --cascade"
    )
    until(lambda: site.rows("backfill list")[0]["state"] == "success")
    assert [(mark[0], mark[2]) for mark in marks(site, "end")[6:]] == [("a", "2"), ("b", "2"), ("c", "2")]
    assert site.rows("dags gaps c --to-date 2026-01-02") == []


def test_a_task_reads_through_its_worker(site):
    site.write(READS)
    store_secrets(site)
    site.start(), start_workers(site, "-c 4")
    until(lambda: len(site.lines("notes")) == 3)
    assert sorted(site.lines("notes")) == READ


def test_a_range_run_has_its_whole_window_on_a_worker(site):
    site.bash_dag(
        "echo {{ ds }} {{ data_interval_end | ds }} >> loads",
        dag="max_windows_per_run=31, holidays='US', is_paused_upon_creation=True",
    )
    site.ok("db migrate")
    site.start(), start_workers(site, "-c 1")
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-18")
    until(lambda: site.states() == ["success"])
    assert site.lines("loads") == ["2026-01-02 2026-01-20"]
