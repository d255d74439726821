"""Makes a new project."""

from pathlib import Path

from scheduler.common.project import SETTINGS_FILE, Project, read_settings

_SETTINGS = """\
# Each setting can also be given as MINISCHED_<KEY> in the environment, which wins.
# parallelism = 32
# database_url = "postgresql://user:password@localhost/minisched"
"""
_EXAMPLE = '''\
"""Prints its window. Each day's run starts when that day has ended."""

from datetime import datetime

from scheduler import DAG, BashOperator

with DAG("example", schedule="@daily", start_date=datetime(2026, 1, 1), is_paused_upon_creation=False):
    BashOperator(task_id="print_window", bash_command="echo {{ data_interval_start }} to {{ data_interval_end }}")
'''


def init(home: Path) -> list[Path]:
    """Add what the folder lacks, overwrite nothing, and return the files made."""
    project = Project(home, read_settings(home))
    wanted = {home / SETTINGS_FILE: _SETTINGS}
    if not any(project.dags_folder.rglob("*.py")):
        wanted[project.dags_folder / "example.py"] = _EXAMPLE
    made = [path for path in wanted if not path.exists()]
    for path in made:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(wanted[path])
    project.make_state()
    return made
