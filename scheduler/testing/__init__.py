"""Import this, say in `conftest.py`, to test DAG files in this process, with no project or database.

Airflow's module paths then lead to minisched, and `DagBag` and `dag.test()` work. A project's settings count if there
is one here, but its stored variables, connections and runs are never touched.
"""

import os
import sys
from pathlib import Path

from scheduler.common.errors import NotFound
from scheduler.common.project import Project, Settings, find_project
from scheduler.compat import airflow, paths
from scheduler.sdk import host
from scheduler.testing import scratch
from scheduler.testing.dag_bag import DagBag
from scheduler.testing.dag_run import test_dag

__all__ = ["DagBag"]


def _project() -> Project:
    try:
        return find_project()
    except NotFound:
        return Project(Path.cwd(), Settings())


def _set_up() -> None:
    if "airflow" in sys.modules:
        raise ImportError("`import scheduler.testing` must come before any import of airflow. Put it in conftest.py.")
    project = _project()
    host.project = project
    host.connect = lambda _: scratch.current()
    host.test_dag = test_dag
    host.names_past_success = True
    sys.path += map(str, (project.dags_folder, project.home / "plugins", project.home))
    os.environ.setdefault("AIRFLOW_HOME", str(project.home))
    paths.offer(["models", "models.dagbag", "dag_processing.dagbag"], DagBag)
    airflow.install()


if not host.project:  # or else a DAG file that the scheduler is reading has imported this
    _set_up()
