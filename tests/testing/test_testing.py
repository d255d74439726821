"""`scheduler.testing` changes its process for good, so it is tried in another."""

import os
import subprocess
import sys
from pathlib import Path


def test_a_users_tests_pass_with_no_project(tmp_path):
    (tmp_path / "test_mine.py").write_text(Path(__file__).with_name("users_tests.py").read_text())
    env = {name: value for name, value in os.environ.items() if not name.startswith(("MINISCHED", "AIRFLOW"))}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["test_mine.py"]
