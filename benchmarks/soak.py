"""Kills processes, deploys, applies and restarts Postgres during a cascade, beside live schedules that defer and emit.

    python -m benchmarks.soak sqlite|postgres|celery [--kills 1000] [--others 9] [--restarts 10] [--seed 1]

`--others` is how often it tries to kill another process, for each time that it kills the scheduler.
It is judged by what the tasks themselves wrote, prints its figures as JSON, and exits 1 on any fault.
"""

import argparse
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.postgres import Cluster
from tests.support.redis import Broker
from tests.support.site import Site, until

CAP, STEP, MART_DAYS = 4, 2, 6
DAGS = """
import asyncio, fcntl
KEY = "$AIRFLOW_CTX_DAG_ID {{ logical_date.int_timestamp }} a"
def command(version):
    mark = lambda word: f"echo {word} {KEY} $AIRFLOW_CTX_TRY_NUMBER {version} >> $SITE/marks"
    lock = f'exec 9> "$SITE/locks/{KEY}"; flock -n 9 || {mark("overlap")}'
    return f"{lock}; {mark('begin')}; sleep 0.$((RANDOM % 3)); {mark('end')}"
def note(word, ti, version):
    with open(os.environ["SITE"] + "/marks", "a") as file:
        file.write(f"{word} {ti.dag_id} {ti.logical_date.int_timestamp} {ti.task_id} {ti.try_number} {version}\\n")
def work(ti, version):
    with open(f"{os.environ['SITE']}/locks/{ti.dag_id} {ti.logical_date.int_timestamp} b", "w") as lock:
        try: fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError: note("overlap", ti, version)
        note("begin", ti, version), note("end", ti, version)
class Soon(BaseTrigger):
    def __init__(self, at): self.at = at
    def serialize(self): return "Soon", {"at": self.at}
    async def run(self):
        await asyncio.sleep(self.at - time.time())
        yield TriggerEvent(None)
class Job(BaseOperator):
    def execute(self, context):
        note("begin", context["ti"], VERSION)
        self.defer(trigger=Soon(time.time() + 1), method_name="resume")
    def resume(self, context, event): note("end", context["ti"], VERSION)
def chain_of(version, **options):
    BashOperator(task_id="a", bash_command=command(version)) >> task(work, task_id="b", **options)(version=version)
TICK = Asset("ticks")
common = {"default_args": {"retries": 100, "retry_delay": 0}}
past = common | {"start_date": datetime(2010, 1, 1)}
live = common | {"schedule": timedelta(seconds=STEP), "start_date": LIVE, "catchup": True, "is_paused_upon_creation": False}
with DAG("reader", schedule="0 */4 * * *", depends_on=["old"], **past): chain_of(VERSION)
with DAG("old", schedule="@hourly", **past): chain_of(VERSION)
with DAG("mart", schedule="@daily", end_date=datetime(2010, 1, MART_DAYS), **past): chain_of(DEPLOY)
with DAG("live", **live): chain_of(VERSION, outlets=[TICK])
with DAG("deferring", **live): BashOperator(task_id="a", bash_command=command(VERSION)) >> Job(task_id="b")
def consume(ti, triggering_asset_events):
    with open(os.environ["SITE"] + "/consumed", "a") as file:
        file.write("".join(f"{event.source_run_id} {ti.run_id}\\n" for event in triggering_asset_events[TICK]))
with DAG("on_ticks", schedule=[TICK], is_paused_upon_creation=False, **common): task(consume)()
"""


class Mark(NamedTuple):
    word: str
    dag: str
    at: str
    task: str
    try_number: str
    version: str


class Soak:
    def __init__(self, site, cluster, args):
        self.site, self.cluster, self.args, self.dice = site, cluster, args, random.Random(args.seed)
        self.kills, self.takeovers, self.deploys, self.workers = Counter(), [], 0, []
        self.live = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=STEP)

    def deploy(self):
        """With three versions, many a deploy is a rollback. The mart's code never comes back."""
        self.deploys += 1
        values = {"VERSION": self.dice.randrange(3), "DEPLOY": self.deploys, "STEP": STEP, "MART_DAYS": MART_DAYS}
        values["LIVE"] = self.live.isoformat()
        self.site.write("".join(f"{name} = {value!r}\n" for name, value in values.items()) + DAGS)

    def start_worker(self):
        home = Path(tempfile.mkdtemp(dir=self.site.home.parent))
        self.workers.append(self.site.start("worker", env=self.site.env | {"MINISCHED_HOME": str(home)}))

    def kill_another(self):
        """It is a worker, a fork server, or one that those have forked: a supervisor, a triggerer, a keeper or a reader."""
        if self.workers and self.dice.random() < 0.03:
            self.workers.pop(0).kill()
            self.start_worker()
            self.kills["workers"] += 1
            return
        with suppress(psutil.Error, IndexError):
            tops = [psutil.Process(process.pid) for process in (self.active, *self.workers)]
            servers = [server for top in tops for server in top.children()]
            kind = "fork_servers" if self.dice.random() < 0.05 else "supervisors_and_their_like"
            victims = servers if kind == "fork_servers" else [one for server in servers for one in server.children()]
            self.dice.choice(victims).kill()
            self.kills[kind] += 1

    def one_round(self, index):
        standby = self.site.start()
        if index % 2:
            until(lambda: standby.events("standing_by") or standby.events("scheduler_started"), timeout=120)
        for _ in range(self.args.others):
            time.sleep(self.dice.uniform(0, 0.4))
            self.kill_another()
        self.active.kill()
        began = time.monotonic()
        until(lambda: standby.events("scheduler_started"), timeout=120)
        self.takeovers += [time.monotonic() - began] * (index % 2)
        self.active.wait()
        self.active = standby
        self.kills["schedulers"] += 1

    def run(self):
        site, args = self.site, self.args
        self.deploy()
        self.active = site.scheduler()
        for _ in range(2 if args.system == "celery" else 0):
            self.start_worker()
        site.ok(
            f"backfill create --dag-id old --from-date 2010-01-01 --to-date 2015-01-01 --max-active-runs {CAP} --cascade"
        )
        site.ok("apply mart --only missing --yes")
        restarts = sorted(self.dice.sample(range(args.kills), args.restarts)) if self.cluster else []
        index = 0
        while self.kills.total() < args.kills:
            index += 1
            while restarts and restarts[0] <= self.kills.total():
                del restarts[0]
                self.cluster.stop(self.dice.choice(["fast", "immediate"]))
                self.cluster.start()
            if index % 8 == 0:
                self.deploy()
            if index % 8 == 4:
                site.ok("apply mart --yes")
            self.one_round(index)
        self.wind_up()

    def wind_up(self):
        site = self.site
        site.ok("backfill cancel 1"), site.ok("dags pause live"), site.ok("dags pause deferring")
        busy = "SELECT 1 FROM run WHERE state = 'running' OR dag_id = 'on_ticks' AND state = 'queued'"

        def is_done():
            site.ok("apply mart --yes")
            last = {line.split()[2]: line.split()[5] for line in site.lines("marks") if line.startswith("end mart")}
            return set(last.values()) == {str(self.deploys)} and not site.sql(busy)

        until(is_done, timeout=300)
        for process in (self.active, *self.workers):
            process.terminate()
            process.wait()


def judge(site):
    marks = [Mark(*line.split()) for line in site.lines("marks")]
    query = (
        "SELECT dag_id, logical_date, task_id, try_number, attempt.state FROM attempt JOIN run ON run.id = attempt.run"
    )
    ended = {(dag, _stamp(at), task, str(number)): state for dag, at, task, number, state in site.sql(query)}
    done = [mark for mark in marks if mark.word == "end" and ended[mark[1:5]] == "success"]
    points = defaultdict(set)
    for mark in marks:
        points[mark.dag].add(int(mark.at))
    steps = {"old": 3600, "live": STEP, "deferring": STEP, "mart": 86400}
    states = Counter(state for dag, state in site.sql("SELECT dag_id, state FROM run") if dag in points)
    first, last = {}, {}
    for index, mark in enumerate(marks):
        first.setdefault(mark[:4], index)
        last[mark[:4]] = index
    in_flight = sorted(
        change
        for at in map(str, points["old"])
        for change in ((first["begin", "old", at, "a"], 1), (last.get(("end", "old", at, "b"), len(marks)), -1))
    )
    versions = {(mark.dag, mark.at, mark.version) for mark in marks if mark.dag != "mart"}
    of_mart = {(mark.at, mark.task, mark.version) for mark in done if mark.dag == "mart"}
    sent = Counter(name for (name,) in site.sql("SELECT run_id FROM run WHERE dag_id = 'live'"))
    consumed = Counter(line.split()[0] for line in set(site.lines("consumed")))
    figures = {f"{dag}_runs": len(found) for dag, found in points.items()}
    figures |= {"tasks": len(done), "tries_lost_to_a_kill": sum(state == "failed" for state in ended.values())}
    faults = {
        "tries_run_twice": len(marks) - len({mark[:5] for mark in marks}),
        "successes_repeated": len(done) - len({(*mark[1:4], mark.dag == "mart" and mark.version) for mark in done}),
        "overlaps": sum(mark.word == "overlap" for mark in marks),
        "runs_of_mixed_code": len(versions)
        - len({version[:2] for version in versions})
        + sum((at, "a", version) not in of_mart for at, _, version in of_mart),
        "inputs_read_too_early": sum(
            last.get(("end", "old", str(at + 3600 * hour), "b"), len(marks)) > first["begin", "reader", str(at), "a"]
            for at in points["reader"]
            for hour in range(4)
        ),
        "events_lost": (sent - consumed).total(),
        "events_repeated": (consumed - sent).total(),
        "dags_that_never_ran": len({*steps, "reader"} - {mark.dag for mark in done}),
        "tasks_missing": 2 * sum(map(len, points.values())) - len({mark[1:4] for mark in done}),
        "points_missing": sum(b - a != step for dag, step in steps.items() for a, b in pairwise(sorted(points[dag]))),
        "runs_not_successful": abs(states.total() - sum(map(len, points.values())))
        + states.total()
        - states["success"],
        "over_the_cap": max(0, max(accumulate(change for _, change in in_flight)) - CAP),
    }
    return figures, faults


def _stamp(at):
    return str(int((datetime.fromisoformat(at).replace(tzinfo=UTC) if isinstance(at, str) else at).timestamp()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("system", choices=["sqlite", "postgres", "celery"])
    for name, default in (("kills", 1000), ("others", 9), ("restarts", 10), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"Its files are in {folder}, and stay there after a fault.", file=sys.stderr)
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster(durable=True))) if args.system != "sqlite" else None
        site = Site(folder / "project", cluster and cluster.url())
        if args.system == "celery":
            site.set(executor="celery", broker_url=stack.enter_context(closing(Broker())).url, worker_timeout=8)
        stack.enter_context(closing(site))  # fails if a process survives
        (site.home / "locks").mkdir()
        (soak := Soak(site, cluster, args)).run()
        figures, faults = judge(site)
    figures |= {"kills": soak.kills, "deploys": soak.deploys, "postgres_restarts": args.restarts if cluster else 0}
    figures["takeover_median_and_worst_s"] = [round(pick(soak.takeovers), 2) for pick in (statistics.median, max)]
    print(json.dumps(figures | faults))
    if not any(faults.values()):
        shutil.rmtree(folder)
    return any(faults.values())


if __name__ == "__main__":
    sys.exit(main())
