"""Kills the scheduler, deploys, and restarts Postgres during a cascade, beside a live schedule that updates an asset.

    python -m benchmarks.soak [--postgres] [--kills 200] [--restarts 10] [--seed 1]

It is judged by what the tasks themselves wrote, prints its figures as JSON, and exits 1 on any fault.
"""

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from pathlib import Path

from tests.support.postgres import Cluster
from tests.support.site import Site, until

CAP, STEP = 4, 2
DAGS = """
MARK = "echo {0} {{{{ dag.dag_id }}}} {{{{ logical_date.int_timestamp }}}} {{{{ task.task_id }}}} >> $SITE/marks"
COMMAND = f"{MARK.format('begin')}; sleep 0.$((RANDOM % 3)); {MARK.format('end')}"
COMMAND += "; echo {{ dag.dag_id }} {{ logical_date.int_timestamp }} %d >> $SITE/versions" % VERSION
TICK = Asset("ticks")
def mark(dag, logical_date):
    with open(os.environ["SITE"] + "/versions", "a") as file:
        file.write(f"{dag.dag_id} {logical_date.int_timestamp} {VERSION}\\n")
    for word in ("begin", "end"):
        with open(os.environ["SITE"] + "/marks", "a") as file:
            file.write(f"{word} {dag.dag_id} {logical_date.int_timestamp} b\\n")
with DAG("reader", schedule="0 */4 * * *", start_date=datetime(2010, 1, 1), depends_on=["old"]):
    BashOperator(task_id="a", bash_command=COMMAND) >> PythonOperator(task_id="b", python_callable=mark)
with DAG("old", schedule="@hourly", start_date=datetime(2010, 1, 1)):
    BashOperator(task_id="a", bash_command=COMMAND) >> PythonOperator(task_id="b", python_callable=mark)
with DAG("live", schedule=timedelta(seconds=STEP), start_date=LIVE, catchup=True, is_paused_upon_creation=False):
    BashOperator(task_id="a", bash_command=COMMAND) >> PythonOperator(task_id="b", python_callable=mark, outlets=[TICK])
def consume(triggering_asset_events):
    with open(os.environ["SITE"] + "/consumed", "a") as file:
        file.writelines(f"{event.source_run_id}\\n" for event in triggering_asset_events[TICK])
with DAG("on_ticks", schedule=[TICK], is_paused_upon_creation=False):
    PythonOperator(task_id="t", python_callable=consume)
"""


def disturb(site, cluster, args):
    """Return how long each standby took to take over."""
    dice, takeovers = random.Random(args.seed), []
    restart_at = set(dice.sample(range(args.kills), args.restarts)) if cluster else ()
    active = site.scheduler()
    site.ok(
        f"backfill create --dag-id old --from-date 2010-01-01 --to-date 2011-01-01 --max-active-runs {CAP} --cascade"
    )
    for index in range(args.kills):
        if index in restart_at:
            cluster.stop(dice.choice(["fast", "immediate"]))
            cluster.start()
            until(lambda active=active: active.events("scheduler_resumed"))
        if index % 8 == 7:  # With three versions, many a deploy is a rollback.
            source = (site.home / "dags/d.py").read_text()
            site.write(re.sub(r"VERSION = \d", f"VERSION = {dice.randrange(3)}", source), header="")
        standby = site.start()
        if index % 2:
            until(lambda standby=standby: standby.events("standing_by") or standby.events("scheduler_started"))
        time.sleep(dice.uniform(0, 0.8))
        active.kill()
        began = time.monotonic()
        until(lambda standby=standby: standby.events("scheduler_started"))
        takeovers += [time.monotonic() - began] * (index % 2)
        active = standby
    site.ok("backfill cancel 1")
    site.ok("dags pause live")
    until(lambda: not site.sql("select 1 from run where state = 'running' or dag_id = 'on_ticks' and state = 'queued'"))
    active.terminate()
    active.wait()
    return takeovers


def judge(site):
    marks = [line.split() for line in site.lines("marks")]
    counts = Counter(map(tuple, marks))
    points = {dag: sorted({int(mark[2]) for mark in marks if mark[1] == dag}) for dag in ("old", "reader", "live")}
    expected = {(w, dag, str(at), t) for dag in points for at in points[dag] for t in "ab" for w in ("begin", "end")}
    edges = {("begin", "a"): 1, ("end", "b"): -1}
    in_flight = accumulate(edges.get((word, task), 0) for word, dag, _, task in marks if dag == "old")
    gaps = [b - a != step for dag, step in (("old", 3600), ("live", STEP)) for a, b in pairwise(points[dag])]
    states = Counter(run["state"] for run in site.rows("dags list-runs") if run["dag_id"] in points)
    sent, consumed = Counter(run["run_id"] for run in site.rows("dags list-runs live")), Counter(site.lines("consumed"))
    figures = {"tasks": len(marks) // 2, "backfill_runs": len(points["old"]), "live_runs": len(points["live"])}
    order = {tuple(mark): index for index, mark in enumerate(marks)}
    read_too_early = sum(
        order.get(("end", "old", str(at + 3600 * hour), "b"), len(marks)) > order["begin", "reader", str(at), "a"]
        for at in points["reader"]
        for hour in range(4)
    )
    versions = [line.split() for line in set(site.lines("versions"))]
    figures["versions"] = len({version for *_, version in versions})
    faults = {
        "runs_of_mixed_code": len(versions) - len({tuple(run) for *run, _ in versions}),
        "inputs_read_too_early": read_too_early,
        "events_lost": (sent - consumed).total(),
        "events_repeated": (consumed - sent).total(),
        "no_reader_ran": not points["reader"],
        "tasks_run_twice": sum(count > 1 for count in counts.values()),
        "marks_missing": len(expected - counts.keys()),
        "points_missing": sum(gaps) + abs(states["success"] - sum(map(len, points.values()))),
        "runs_not_successful": states.total() - states["success"],
        "over_the_cap": max(0, max(in_flight) - CAP),
    }
    return figures, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    for name, default in (("kills", 200), ("restarts", 10), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster(durable=True))) if args.postgres else None
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="soak-")))
        site = stack.enter_context(closing(Site(home, cluster and cluster.url())))  # fails if a process survives
        live = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=STEP)
        site.write(f"VERSION = 0\nSTEP, LIVE = {STEP}, {live.isoformat()!r}{DAGS}")
        takeovers = disturb(site, cluster, args)
        figures, faults = judge(site)
    figures |= {"kills": args.kills, "postgres_restarts": args.restarts if cluster else 0}
    figures |= {"takeover_median_s": round(statistics.median(takeovers), 2), "takeover_max_s": round(max(takeovers), 2)}
    print(json.dumps(figures | faults, indent=2))
    return any(faults.values())


if __name__ == "__main__":
    sys.exit(main())
