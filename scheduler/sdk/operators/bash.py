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
from contextlib import ExitStack, closing, suppress
from functools import cache
from typing import Any, Unpack

from scheduler.common.errors import Invalid
from scheduler.common.masking import secrets_in_environment
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.exceptions import SkipTask, TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.masking import learn, learn_environment, masked
from scheduler.sdk.execution.tether import Tether

_LAST_LINE_BYTES = 256 * 1024


class BashOperator(BaseOperator):
    """Runs `bash_command` with bash, in an empty folder unless `cwd` is given."""

    template_fields: Sequence[str] = ("bash_command", "env", "cwd")
    template_ext: Sequence[str] = (".sh", ".bash")

    def __init__(
        self,
        *,
        bash_command: str | RuntimeValue | Callable[..., str],
        env: dict[str, str] | None = None,
        append_env: bool = False,
        cwd: str | None = None,
        skip_on_exit_code: int | Container[int] | None = 99,
        skip_exit_code: int | None = None,
        output_encoding: str = "utf-8",
        output_processor: Callable[[str], Any] | None = None,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        if not (isinstance(bash_command, str | RuntimeValue) or callable(bash_command)):
            raise Invalid(f"Task {self.task_id!r} has bash_command={bash_command!r}. It takes text.")
        self.bash_command: Any = bash_command
        self.env = env
        self.append_env = append_env
        self.cwd = cwd
        self.output_encoding = output_encoding
        self.output_processor = output_processor
        skip_on_exit_code = skip_exit_code or skip_on_exit_code
        self.skip_on_exit_code = [skip_on_exit_code] if isinstance(skip_on_exit_code, int) else skip_on_exit_code or []

    def get_env(self, context: Context) -> dict[str, str]:
        """Return the command's environment."""
        return shell_environment(self.env, append=self.append_env)

    def execute(self, context: Context) -> Any:
        inherits = self.env is None and type(self).get_env is BashOperator.get_env
        status, last_line = run_shell(self.bash_command, None if inherits else self.get_env(context), self.cwd)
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


def shell_environment(env: dict[str, str] | None, *, append: bool) -> dict[str, str]:
    inherited = env is None or append
    kept = {name: value for name, value in os.environ.items() if inherited or name.startswith("AIRFLOW_CTX_")}
    return kept | (env or {})


@cache
def _bash() -> str:
    return shutil.which("bash") or "bash"  # on our own PATH, whatever the task's `env` has


def run_shell(command: str, env: dict[str, str] | None, cwd: str | None) -> tuple[int, bytes]:
    """Run a command, pass its output on, and return its exit status and its last line."""
    if not isinstance(command, str):
        raise TaskError(f"bash_command must be text, not {command!r:.60}")
    learn_environment()
    learn(secrets_in_environment(env or {}))
    print(f"[minisched] running: {masked(command)}", file=sys.stderr, flush=True)
    if env is not None:
        marks = {name: value for name, value in os.environ.items() if name.startswith("_MINISCHED_")}
        env = {name: str(value) for name, value in env.items()} | marks
    if cwd is not None and not os.path.isdir(cwd):
        raise TaskError(f"cwd is {cwd!r}, which is not a folder")
    with ExitStack() as stack:
        if not cwd:
            cwd = tempfile.mkdtemp(prefix="minisched-")
            stack.callback(_remove, cwd)
        words = ["bash", "-c", command]
        if len(command) > 30_000:  # a long script doesn't fit in one argument
            script = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".sh"))
            print(command, file=script, flush=True)
            words = ["bash", script.name]
        sys.stdout.flush()
        group = 0 if os.getsid(0) == os.getpid() else None  # under `tasks test` it stays in the terminal's, for Ctrl-C
        streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        tether = stack.enter_context(closing(Tether()))
        shell = subprocess.Popen(words, executable=_bash(), env=env, cwd=cwd, process_group=group, **streams)
        tether.tie(shell.pid)
        stack.callback(_end_group, shell.pid)
        assert shell.stdout
        output = stack.enter_context(shell.stdout).fileno()
        # Work left in the background is waited for while it holds the output, unless the shell itself failed.
        reads_after_failure = 4
        tail = b""
        while reads_after_failure:
            failed = bool(shell.poll())
            if failed:
                reads_after_failure -= 1
            if select.select([output], [], [], 0 if failed else 0.25)[0]:
                if not (chunk := os.read(output, 1 << 16)):
                    break
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
                tail = tail[-_LAST_LINE_BYTES:] + chunk
        return shell.wait(), tail.removesuffix(b"\n").rpartition(b"\n")[2].rstrip()[-_LAST_LINE_BYTES:]
