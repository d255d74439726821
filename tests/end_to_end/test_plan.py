"""`plan` and `apply`, with real files, tasks and kills."""

import json
import shutil
from datetime import UTC, datetime, timedelta

from tests.support.site import until

TODAY = datetime.now(UTC).date()
DAYS = [str(TODAY - timedelta(days=back)) for back in (3, 2, 1)]
TENANTS = ["acme", "bolt", "core"]
WAREHOUSE = """
from pathlib import Path
from money import to_dollars
SITE = Path(os.environ["SITE"])
def read(*name): return int((SITE / "-".join(name)).read_text())
def write(value, *name): (SITE / "-".join(name)).write_text(str(value))
common = dict(schedule="@daily", start_date=FIRST, catchup=True, is_paused_upon_creation=False)
with DAG("ingest", restate_last=1, **common):
    @task
    def load(tenant, ds): write(read("source", tenant, ds), "raw", tenant, ds)
    load.expand(tenant=TENANTS)
with DAG("marts", depends_on=["ingest"], **common):
    @task
    def convert(tenant, ds): write(to_dollars(read("raw", tenant, ds)), "mart", tenant, ds)
    convert.expand(tenant=TENANTS)
with DAG("report", depends_on=["marts"], **common):
    @task
    def total(ds): write(sum(read("mart", tenant, ds) for tenant in TENANTS), "total", ds)
    total()
"""


def build(site):
    for day in DAYS:
        for tenant in TENANTS:
            (site.home / f"source-{tenant}-{day}").write_text("1000")
    site.write(f"FIRST, TENANTS = {DAYS[0]!r}, {TENANTS}{WAREHOUSE}")
    site.write("def to_dollars(cents):\n    return cents // 10\n", "money.py", header="")
    site.until_idle()
    assert totals(site) == [300] * 3


def totals(site):
    return [int(site.lines(f"total-{day}")[0]) for day in DAYS]


def test_one_apply_makes_the_warehouse_right_through_two_kills(site):
    build(site)
    assert site.ok("plan --check").out == "There is nothing to run.\n"
    (source := site.home / f"source-bolt-{DAYS[0]}").unlink()
    one_tenant = "backfill create --dag-id ingest --wait --from-date {0} --to-date {0} --map-key {1}".format
    assert site.call(one_tenant(DAYS[0], "bolt")).status == 1
    source.write_text("2000")
    (site.home / f"source-core-{DAYS[2]}").write_text("5000")
    site.ok(one_tenant(DAYS[2], "core"))
    site.write("def to_dollars(cents):\n    return cents // 100\n", "money.py", header="")

    shown = site.call("plan --check")
    assert shown.status == 1
    assert [" ".join(line.split()) for line in shown.out.splitlines()[:3:2]] == [
        f"ingest 1 failed {DAYS[0]}",
        f"1 outdated {DAYS[1]} convert changed",
    ]
    assert shown.out.splitlines()[-1].startswith("7 runs, 7 tasks")
    first = site.rows("plan")[0]
    assert [first[key] for key in ("dag_id", "cause", "tasks")] == ["ingest", "failed", ["load"]]
    backfills = len(site.rows("backfill list"))
    assert (site.run("apply").status, len(site.rows("backfill list"))) == (1, backfills)

    site.ok("apply --yes --max-active-runs 1")
    for _ in range(2):
        scheduler = site.scheduler()
        until(lambda scheduler=scheduler: len(scheduler.events("task_started")) > 2)
        scheduler.kill()
    site.until_idle()
    assert (totals(site), site.call("plan --check").status) == ([40, 30, 70], 0)
    assert [row["state"] for row in site.rows("backfill list")[: -backfills or None]] == ["success"]
    tasks = site.rows("tasks states-for-dag-run ingest", DAYS[0])
    assert [(row["map_key"], row["try_number"]) for row in tasks] == [("acme", 1), ("bolt", 3), ("core", 1)]


def test_a_branch_is_planned_against_the_real_history_and_changes_nothing(local, tmp_path):
    site = local
    build(site)
    site.scheduler()
    branch = shutil.copytree(site.home / "dags", tmp_path / "branch/dags")
    assert site.rows("plan --dags-folder", branch) == []
    (branch / "money.py").write_text("def to_dollars(cents):\n    return cents // 100\n")
    found = site.call("plan --check -o json --dags-folder", branch)
    causes = [(row["dag_id"], row["cause"]) for row in json.loads(found.out)]
    assert (found.status, causes) == (1, [("marts", "outdated")] * 3 + [("report", "reader")] * 3)
    assert (site.rows("plan"), len(site.rows("dags versions marts"))) == ([], 1)
    (branch / "money.py").write_text("def (")
    assert "money.py" in site.call("plan --dags-folder", branch).err


def test_a_copy_is_named_by_its_template_and_check_gives_an_offset(local):
    source = """
    with DAG("d", schedule="0 2 * * *", start_date=START, end_date=datetime(2099, 1, 1)):
        @task(map_index_template="{{ name }}")
        def load(row):
            get_current_context()["name"] = row["name"]
        load.expand(row=[{"name": "acme", "size": 1}])
    with DAG("report", schedule="0 3 * * *", start_date=START, depends_on=["d"]):
        EmptyOperator(task_id="t")
    """
    local.write(source)
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-02 --wait")
    assert "acme" in local.ok("tasks states-for-dag-run d 2026-01-01").out
    found = {row["rule"]: row["message"] for row in local.rows("dags check")}
    assert (sorted(found), "timedelta(hours=-1)" in found["offset"]) == (["offset", "upstream-ends"], True)
