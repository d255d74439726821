"""Prints its window every minute. The run for 14:00 starts at 14:01, when that minute has ended."""

from datetime import datetime

from scheduler import DAG, BashOperator

with DAG("print_window", schedule="* * * * *", start_date=datetime(2026, 1, 1), is_paused_upon_creation=False):
    BashOperator(task_id="print", bash_command="echo {{ data_interval_start }} to {{ data_interval_end }}")
