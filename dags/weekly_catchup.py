"""Shows catchup. Unpause it, and it runs each week from January to March, oldest first and one at a time.

It imports Airflow's names, which work unchanged.
"""

from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    "weekly_catchup",
    schedule="@weekly",
    start_date=datetime(2026, 1, 1),
    end_date=datetime(2026, 3, 31),
    catchup=True,
    max_active_runs=1,
):
    BashOperator(
        task_id="write_calendar",
        bash_command="""
            mkdir -p "$MINISCHED_HOME/data/weeks"
            printf '%s\\n' {% for day in range(7) %}{{ macros.ds_add(ds, day) }} {% endfor %} |
                tee "$MINISCHED_HOME/data/weeks/{{ ds }}.txt"
        """,
    )
