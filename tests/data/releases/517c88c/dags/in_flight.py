"""Work that is under way when the scheduler is killed. It waits for a file named `go` in the project's folder."""

import os
import time
from datetime import datetime
from pathlib import Path

from scheduler import DAG, BashOperator

HOME = Path(os.environ["MINISCHED_HOME"])
WAIT = 'touch "$MINISCHED_HOME/waiting/$$"; until [ -e "$MINISCHED_HOME/go" ]; do sleep 0.05; done'
DAILY = {"schedule": "@daily", "start_date": datetime(2026, 1, 1), "end_date": datetime(2026, 1, 6)}


def shell(task_id, command, **options):
    return BashOperator(task_id=task_id, bash_command=command, **options)


def tell(context):
    (HOME / "waiting/callback").touch()
    while not (HOME / "go").exists():
        time.sleep(0.05)
    with (HOME / "told").open("a") as told:
        print(context["dag"].dag_id, context["ds"], context["reason"], file=told)


with DAG("half_done", **DAILY):
    extract = shell(
        "extract",
        f"if [[ {{{{ ds }}}} > 2026-01-02 ]]; then {WAIT}; fi; echo rows of {{{{ ds }}}}",
        retries=1,
        retry_delay=0,
    )
    extract >> shell("load", "echo {{ ti.xcom_pull('extract') }} into {{ dag_run.conf.table }}")

with DAG("brittle", **DAILY):
    shell("t", "[ {{ ds }} != 2026-01-01 ]")

with DAG("killed", **DAILY):
    shell("t", WAIT, retries=1, retry_delay=0) >> shell("after", "true")

with DAG("steered"):
    shell("cleared", WAIT)
    shell("marked_success", f"{WAIT}; false") >> shell("after", "true")
    shell("marked_failed", WAIT, retries=1, retry_delay=0)

with DAG("called_back", on_failure_callback=tell):
    shell("t", "false")

with DAG("remote"):
    shell("t", f"echo before; {WAIT}; echo after")
