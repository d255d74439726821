"""Range runs, marks and calendars, as the docs tell a user to go about them."""

import json
from collections import Counter
from datetime import datetime, timedelta

LOGGING = """
def load(name):
    line = name + " {{ data_interval_start }} {{ data_interval_end }}"
    return BashOperator(task_id="t", bash_command=f"echo {line} >> loads", cwd=os.environ["SITE"])
"""


def loads(site):
    return [(name, start[:13], end[:13]) for name, start, end in map(str.split, site.lines("loads"))]


def test_three_years_load_in_36_runs_and_one_day_is_restated(site):
    site.write(
        LOGGING
        + """
DATES = {"start_date": datetime(2023, 1, 1), "end_date": datetime(2025, 12, 30), "max_windows_per_run": 31}
with DAG("orders", schedule="@daily", **DATES):
    load("orders")
with DAG("marts", schedule="@daily", depends_on=["orders"], **DATES):
    load("marts")
"""
    )
    ask = "backfill create --from-date 2023-01-01 --to-date 2025-12-30 --dag-id"
    assert [row["windows"] for row in site.rows(ask, "orders", "--dry-run")] == [31] * 35 + [10]
    assert site.rows(ask, "orders", "--wait")[0]["succeeded"] == 1095
    assert (len(loads(site)), site.rows("dags gaps orders")) == (36, [])
    site.ok(ask, "marts", "--mark-success", "--note", "built by hand")

    restate = "backfill create --dag-id orders --from-date 2024-06-15 --to-date 2024-06-15"
    site.ok(restate, "--reprocess-behavior", "completed", "--cascade", "--wait")
    assert loads(site)[36:] == [(name, "2024-06-15T00", "2024-06-16T00") for name in ("orders", "marts")]
    assert site.rows("dags gaps orders") == site.rows("dags gaps marts") == []
    assert site.task_states("2024-06-14", "orders") == {"t": "success"}


def test_business_days_cover_every_hour_of_thanksgiving_week_once(local):
    local.write(LOGGING + 'with DAG("d", schedule="0 6 * * 1-5", holidays="US", start_date=START): load("d")')
    local.ok("dags backfill d -s 2025-11-24 -e 2025-11-30")
    hours = Counter()
    for _, start, end in loads(local):
        start, end = datetime.fromisoformat(start), datetime.fromisoformat(end)
        hours.update(start + timedelta(hours=index) for index in range((end - start) // timedelta(hours=1)))
    assert (len(loads(local)), min(hours), len(hours), set(hours.values())) == (4, datetime(2025, 11, 24, 6), 168, {1})


def test_a_timetable_that_raises_or_loops_is_its_files_import_error(local):
    local.set(parse_timeout=3)
    for name, body in {"raises": "1 / 0", "loops": "while True: time.sleep(0.1)", "ends": "return None"}.items():
        source = f"""
            from airflow.timetables.base import Timetable
            class Own(Timetable):
                def next_dagrun_info(self, **_):
                    {body}
            with DAG("{name}", schedule=Own(), start_date=START): EmptyOperator(task_id="t")
        """
        local.write(source, f"{name}.py")
    errors = json.dumps(json.loads(local.call("dags list-import-errors -o json").out))
    assert "ZeroDivisionError" in errors and "loops.py" in errors and "ends.py" not in errors
    assert [row["dag_id"] for row in local.rows("dags list")] == ["ends"]


def test_check_warns_of_a_range_dag_that_never_reads_the_windows_end(local):
    local.bash_dag("echo {{ ds }}", "bad", dag="max_windows_per_run=31")
    local.bash_dag("echo {{ ds }} {{ data_interval_end }}", "good", dag="max_windows_per_run=31")
    found = [line for line in local.call("dags check").out.splitlines() if "range-run" in line]
    assert len(found) == 1 and "bad.py" in found[0]
