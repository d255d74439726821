"""Tasks that run a shell command."""

import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from scheduler.authoring.exceptions import SkipTask, TaskError
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.outputs import Later
from scheduler.model.errors import Invalid

_LAST_LINE_BYTES = 256 * 1024


class BashOperator(BaseOperator):
    """Runs `bash_command` with bash, in an empty folder unless `cwd` is given."""

    template_fields: Sequence[str] = ("bash_command", "env", "cwd")
    template_ext: Sequence[str] = (".sh", ".bash")

    def __init__(
        self,
        *,
        bash_command: str,
        env: dict[str, str] | None = None,
        append_env: bool = False,
        cwd: str | None = None,
        skip_on_exit_code: int | Container[int] | None = 99,
        skip_exit_code: int | None = None,
        output_encoding: str = "utf-8",
        output_processor: Callable[[str], Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not isinstance(bash_command, str | Later):
            raise Invalid(f"Task {self.task_id!r} has bash_command={bash_command!r}. It takes text.")
        self.bash_command, self.env, self.append_env, self.cwd = bash_command, env, append_env, cwd
        self.output_encoding, self.output_processor = output_encoding, output_processor
        skip_on_exit_code = skip_exit_code or skip_on_exit_code
        self.skip_on_exit_code = [skip_on_exit_code] if isinstance(skip_on_exit_code, int) else skip_on_exit_code or []

    def execute(self, context: Context) -> Any:
        status, last_line = run_shell(self.bash_command, self.env, self.append_env, self.cwd)
        if status in self.skip_on_exit_code:
            raise SkipTask(f"the command exited with status {status}")
        if status:
            raise TaskError(f"the command {describe_exit(status)}")
        text = last_line.decode(self.output_encoding, "backslashreplace")
        return self.output_processor(text) if self.output_processor else text


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
    return f"was killed by {name}" + (", which is also how running out of memory ends" if name == "SIGKILL" else "")


def _remove(folder: str) -> None:
    try:
        os.rmdir(folder)  # it is usually empty, and this is several times quicker
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)


def _end_group(group: int) -> None:
    """Kill what the shell left in the background, after a moment in which `setsid` can take a process out."""
    with suppress(OSError):
        for _ in range(10):
            os.killpg(group, 0)
            time.sleep(0.01)
        os.killpg(group, signal.SIGKILL)


def run_shell(command: str, env: dict[str, str] | None, append_env: bool, cwd: str | None) -> tuple[int, bytes]:
    """Run a command, pass its output on, and return its exit status and its last line."""
    if env is not None:
        kept = ("AIRFLOW_CTX_", "_MINISCHED_")
        env = {name: value for name, value in os.environ.items() if append_env or name.startswith(kept)} | {
            name: str(value) for name, value in env.items()
        }
    if cwd is not None and not os.path.isdir(cwd):
        raise TaskError(f"cwd is {cwd!r}, which is not a folder")
    with ExitStack() as stack:
        if not cwd:
            stack.callback(_remove, cwd := tempfile.mkdtemp(prefix="minisched-"))
        words = ["bash", "-c", command]
        if len(command) > 30_000:  # a long script doesn't fit in one argument
            script = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".sh"))
            print(command, file=script, flush=True)
            words = ["bash", script.name]
        sys.stdout.flush()
        group = 0 if os.getsid(0) == os.getpid() else None  # under `tasks test` it stays in the terminal's, for Ctrl-C
        streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        shell = subprocess.Popen(words, env=env, cwd=cwd, process_group=group, **streams)
        stack.callback(_end_group, shell.pid)
        assert shell.stdout
        output = stack.enter_context(shell.stdout).fileno()
        # Work left in the background is waited for while it holds the output, unless the shell itself failed.
        reads_after_failure, tail = 4, b""
        while reads_after_failure:
            failed = bool(shell.poll())
            reads_after_failure -= failed
            if select.select([output], [], [], 0 if failed else 0.25)[0]:
                if not (chunk := os.read(output, 1 << 16)):
                    break
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
                tail = tail[-_LAST_LINE_BYTES:] + chunk
        return shell.wait(), tail.removesuffix(b"\n").rpartition(b"\n")[2].rstrip()[-_LAST_LINE_BYTES:]
