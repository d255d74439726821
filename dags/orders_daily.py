"""Extracts one day's orders and loads their summary.

Both tasks go by the run's window, never by the clock, and replace what they wrote before. So a rerun
or a backfill gives the same result. The files are in the project's `data/` folder.
"""

import csv
import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scheduler import DAG, PythonOperator

DATA = Path("data")  # Python tasks run in the project's folder


def connect(name: str) -> closing[sqlite3.Connection]:
    DATA.mkdir(exist_ok=True)
    return closing(sqlite3.connect(DATA / name, timeout=60))


def generate_source(start: datetime, end: datetime) -> None:
    """Stand in for the shop's database: each hour has a few orders, the same ones every time."""
    with connect("shop.db") as shop, shop:
        shop.execute("CREATE TABLE IF NOT EXISTS orders (placed_at TEXT PRIMARY KEY, cents INTEGER)")
        for hour in range(int(start.timestamp()) // 3600, int(end.timestamp()) // 3600 + 1):
            dice = random.Random(hour)
            for second in dice.sample(range(3600), dice.randint(1, 6)):
                placed_at = datetime.fromtimestamp(hour * 3600 + second, UTC).isoformat()
                shop.execute("INSERT OR IGNORE INTO orders VALUES (?, ?)", (placed_at, dice.randint(500, 20_000)))


def extract(data_interval_start: datetime, data_interval_end: datetime, ts_nodash: str) -> None:
    generate_source(data_interval_start, data_interval_end)
    window = data_interval_start.isoformat(), data_interval_end.isoformat()
    with connect("shop.db") as shop:
        orders = shop.execute("SELECT * FROM orders WHERE placed_at >= ? AND placed_at < ?", window).fetchall()
    with (DATA / f"orders_{ts_nodash}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(orders)
    print(f"{len(orders)} orders from {window[0]} to {window[1]}")


def load(data_interval_start: datetime, data_interval_end: datetime, ts_nodash: str) -> None:
    with (DATA / f"orders_{ts_nodash}.csv").open(newline="") as file:
        amounts = [int(cents) for _, cents in csv.reader(file)]
    summary = data_interval_start.isoformat(), data_interval_end.isoformat(), len(amounts), sum(amounts)
    with connect("warehouse.db") as warehouse, warehouse:
        warehouse.execute(
            "CREATE TABLE IF NOT EXISTS daily_orders (window_start PRIMARY KEY, window_end, orders, cents)"
        )
        warehouse.execute("INSERT OR REPLACE INTO daily_orders VALUES (?, ?, ?, ?)", summary)
    print(f"{summary[0]}: {summary[2]} orders, {summary[3] / 100:.2f} in all")


with DAG(
    "orders_daily",
    description="Sums up each day's orders",
    schedule="0 6 * * *",
    start_date=datetime(2026, 1, 1),
    default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
):
    PythonOperator(task_id="extract", python_callable=extract) >> PythonOperator(task_id="load", python_callable=load)
