"""The scheduler's own ceiling, on Postgres and Redis, with workers whose tasks do nothing.

    python -m benchmarks.scale [--workers 10 100 1000] [--slots 1000 10000] [--seconds 20] [--real]

A real scheduler runs a backfill that wants every slot. Unless they are `--real`, this process simulates the workers, on
the real protocol: each has its own queue and heartbeat, takes its tokens from the broker, claims them, reads their
workloads, and stores their outcomes. They share their statements, to leave the scheduler a core. It prints JSON lines.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import deque
from contextlib import closing

import psutil
import psycopg

from benchmarks.restating import project, timed_scheduler
from scheduler.common.codec import encode
from scheduler.common.records import WORKER_PREFIX, Worker, WorkerState
from scheduler.common.workloads import Outcome, Result
from scheduler.store import workers
from scheduler.store.database import Database
from tests.support.postgres import Cluster
from tests.support.redis import Broker
from tests.support.site import until

WIDTH = 20  # tasks side by side in a run
FILE = f"""
with DAG("wide", schedule="@hourly", start_date=datetime(2010, 1, 1), max_active_runs=10**4, max_active_tasks={WIDTH}):
    for index in range({WIDTH}):
        BashOperator(task_id=f"t{{index}}", bash_command="true")
"""
SUCCESS = json.dumps(encode(Outcome(Result.SUCCESS, called_back=True)))
OPEN = "token = ANY(%s) AND outcome IS NULL"
CLAIM = f"UPDATE handover SET claimed = true WHERE {OPEN} AND NOT claimed RETURNING token, body"
REPORT = f"UPDATE handover SET outcome = %s WHERE {OPEN}"
TAKE_ALL = """
local found = {}
for _, queue in ipairs(KEYS) do
    for _, message in ipairs(redis.call('LRANGE', queue, 0, -1)) do found[#found + 1] = message end
    redis.call('DEL', queue)
end
return found
"""


class Simulated:
    """Each task holds its slot for as long as would let the slots do 2,000 tasks a second."""

    def __init__(self, site, url, broker, count, slots):
        self.names = [f"{WORKER_PREFIX}simulated.{index}" for index in range(count)]
        alike = {"host": "simulated", "pid": 0, "queues": ["default"], "timeout": 25, "state": WorkerState.READY}
        with Database(site.project).write() as tx:
            for name in self.names:
                workers.beat(tx, Worker(name=name, concurrency=slots // count, **alike))
        self.db, self.redis = psycopg.connect(url, autocommit=True), broker.client
        self.hold, self.running, self.next_beat = slots / 2000, deque(), 0

    def work(self):
        now = time.monotonic()
        if now >= self.next_beat:
            self.db.execute("UPDATE worker SET heartbeat = now()")
            self.next_beat = now + 1
        queues = self.redis.keys(f"{WORKER_PREFIX}*")
        messages = map(json.loads, self.redis.eval(TAKE_ALL, len(queues), *queues))
        if tokens := [token for message in messages for token in json.loads(message["body"])[0]]:
            self.running += ((now + self.hold, token) for token, _ in self.db.execute(CLAIM, [tokens]))
        ended = []
        while self.running and self.running[0][0] <= now:
            ended.append(self.running.popleft()[1])
        if ended:
            self.db.execute(REPORT, [SUCCESS, ended])
            self.db.execute(f"NOTIFY {workers.CHANNEL}")
        time.sleep(0.02)


def start_real(site, count, slots):
    homes = ({"MINISCHED_HOME": tempfile.mkdtemp(dir=site.home)} for _ in range(count))
    started = [site.start(f"worker --concurrency {slots // count}", env=site.env | home) for home in homes]
    until(lambda: len(site.sql("SELECT 1 FROM worker WHERE state = 'ready'")) == count, timeout=600)
    return started


def measure(cluster, count, slots, args):
    with closing(Broker()) as broker, project(cluster, FILE) as site:
        site.set(executor="celery", broker_url=broker.url, parallelism=slots, reserved_live_slots=0)
        scheduler = timed_scheduler(site)
        real = start_real(site, count, slots) if args.real else []
        work = (lambda: time.sleep(0.1)) if args.real else Simulated(site, cluster.url(), broker, count, slots).work

        def go_on(seconds):
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                work()
            [(done,)] = site.sql("SELECT count(*) FROM attempt WHERE state = 'success'")
            return time.monotonic(), done, sum(psutil.Process(scheduler.pid).cpu_times()[:2])

        dates = "--from-date 2010-01-01 --to-date 2019-01-01"
        site.ok(f"backfill create --dag-id wide {dates} --max-active-runs {slots // WIDTH + 20}")
        before = go_on(5 + slots / 1000)
        seconds, done, cpu = (b - a for a, b in zip(before, go_on(args.seconds), strict=True))
        [(in_flight,)] = site.sql("SELECT count(*) FROM attempt WHERE end_date IS NULL")
        [(failed,)] = site.sql("SELECT count(*) FROM attempt WHERE state = 'failed'")
        memory = psutil.Process(scheduler.pid).memory_info().rss
        for process in real:
            process.terminate()
        for process in real:
            process.wait()
        assert not failed
        passes = list(map(float, site.lines("passes")))
    return {
        "tasks_per_s": round(done / seconds),
        "in_flight": in_flight,
        "median_pass_ms": round(1000 * statistics.median(passes)),
        "longest_pass_ms": round(1000 * max(passes)),
        "scheduler_cpu_ms_per_task": round(1000 * cpu / max(done, 1), 2),
        "scheduler_mib": round(memory / 2**20),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--workers", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--slots", type=int, nargs="+", default=[1000, 10_000], help="of all workers together")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--real", action="store_true", help="start Celery workers, whose tasks are the shell's `true`")
    args = parser.parse_args()
    with closing(Cluster(durable=True)) as cluster:
        for slots in args.slots:
            for count in args.workers:
                print(json.dumps({"workers": count, "slots": slots} | measure(cluster, count, slots, args)), flush=True)


if __name__ == "__main__":
    main()
