"""Virtual environments, each built once for all the tasks that ask for the same one.

A build holds a lock, and so do its processes, which may outlive a task that is killed. It writes a mark last of all.
A folder without the mark is a build that was cut short, and the next holder of the lock starts it afresh.
"""

import fcntl
import hashlib
import importlib.util
import logging
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scheduler.common.venvs import MARK
from scheduler.sdk.exceptions import FailTask, TaskError

_LOGIN = re.compile(r"//[^/\s@]+@")
_log = logging.getLogger("airflow.task")


@dataclass(frozen=True)
class Environment:
    requirements: tuple[str, ...]  # the lines of a requirements file
    python_version: str | None
    system_site_packages: bool
    pip_options: tuple[str, ...]
    index_urls: tuple[str, ...] | None

    def python(self, cache: Path) -> Path:
        """Return the environment's interpreter, having built it if need be. It isn't removed while we live."""
        base = self._base_python()
        name = _LOGIN.sub("//", repr((self, os.path.realpath(base))))  # A token for an index may rotate.
        folder = cache.absolute() / hashlib.sha256(name.encode()).hexdigest()[:16]
        while not _use(folder / MARK):
            cache.mkdir(parents=True, exist_ok=True)
            with folder.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not (folder / MARK).exists():
                    self._build(base, folder, lock.fileno())
                    (folder / MARK).touch()
        return folder / "bin/python"

    def _base_python(self) -> str:
        ours = f"{sys.version_info.major}.{sys.version_info.minor}"
        if self.python_version in (None, ours, str(sys.version_info.major)):
            return sys.executable
        if found := shutil.which(f"python{self.python_version}"):
            return found
        raise FailTask(f"python_version is {self.python_version!r}, and python{self.python_version} is not on the PATH")

    def _build(self, base: str, folder: Path, lock: int) -> None:
        _log.info("Building the virtual environment %s", folder)
        shutil.rmtree(folder, ignore_errors=True)
        # Giving the environment a pip of its own takes seconds, and ours can install into it.
        has_pip = base == sys.executable and importlib.util.find_spec("pip") is not None
        options = ["--system-site-packages"] if self.system_site_packages else []
        if has_pip or not self.requirements:
            options.append("--without-pip")
        _run("venv", [base, "-m", "venv", *options, str(folder)], {}, lock)
        if self.requirements:
            listed = folder / "requirements.txt"
            listed.write_text("\n".join(self.requirements) + "\n")
            python = str(folder / "bin/python")
            pip = [base, "-m", "pip", "--python", python] if has_pip else [python, "-m", "pip"]
            _run("pip", [*pip, "install", *self.pip_options, "-r", str(listed)], self._pip_settings(), lock)

    def _pip_settings(self) -> dict[str, str]:
        """An index's address may hold a password, so it stays off the command line."""
        settings = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        if self.index_urls:
            settings |= {"PIP_INDEX_URL": self.index_urls[0], "PIP_EXTRA_INDEX_URL": " ".join(self.index_urls[1:])}
        elif self.index_urls is not None:
            settings["PIP_NO_INDEX"] = "1"
        return settings


def _use(mark: Path) -> bool:
    with suppress(FileNotFoundError):
        fcntl.flock(os.open(mark, os.O_RDONLY), fcntl.LOCK_SH)
        with suppress(PermissionError):  # The cache may be another user's.
            os.utime(mark)
        return True
    return False


def _run(tool: str, command: list[str], settings: dict[str, str], lock: int) -> None:
    # What our own PYTHONPATH holds would count as installed.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | settings
    lines = []
    with subprocess.Popen(
        command, env=env, pass_fds=[lock], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            print(line, end="")
            lines.append(line.strip())
    if process.returncode:
        errors = [line for line in lines if line.lower().startswith("error")] or lines
        words = errors[-1] if errors else f"exit status {process.returncode}"
        raise TaskError(f"{tool} couldn't build its environment: {words}")
