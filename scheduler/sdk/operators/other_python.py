"""Tasks that call a function in another interpreter, which needs neither minisched nor Airflow."""

import importlib
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, Unpack
from urllib.parse import quote, urlsplit

import jinja2
import pendulum

from scheduler.common.errors import Invalid
from scheduler.common.masking import secrets_in_environment
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.options import OtherPythonArguments, PythonArguments
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.exceptions import FailTask, SkipTask, TaskError
from scheduler.sdk.execution import pinned
from scheduler.sdk.execution.asset_events import EVENT_NAMES
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.masking import learn
from scheduler.sdk.execution.rendering import Templater
from scheduler.sdk.execution.variables import Connection
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX
from scheduler.sdk.operators.bash import describe_exit
from scheduler.sdk.operators.branching import BaseBranchOperator
from scheduler.sdk.operators.python import PythonOperator

# These are in the context, and can't leave this process.
_LIVE_OBJECTS = "conn", "dag", "dag_run", "macros", "task", "task_instance", "ti", "var", "inlets", "outlets"


class _OtherPythonOperator(PythonOperator):
    """Sends the function's source, so it has to import what it uses, and sees nothing else of its file."""

    def __init__(
        self,
        *,
        serializer: str | None = None,
        use_dill: bool = False,
        string_args: Iterable[str] | None = None,
        skip_on_exit_code: int | Container[int] | None = None,
        env_vars: dict[str, str] | None = None,
        inherit_env: bool = True,
        expect_airflow: bool = True,
        **kwargs: Unpack[PythonArguments],
    ) -> None:
        super().__init__(**kwargs)
        function = inspect.unwrap(self.python_callable)
        if not isinstance(function, FunctionType) or function.__code__.co_name == "<lambda>":
            raise Invalid(f"Task {self.task_id!r} runs in another interpreter, so it takes a function made by `def`.")
        serializer = serializer or ("dill" if use_dill else "pickle")
        self.serializer = arguments.choice("serializer", serializer, ("pickle", "cloudpickle", "dill"))
        self.string_args = list(string_args or ())
        self.skip_on_exit_code = [skip_on_exit_code] if isinstance(skip_on_exit_code, int) else skip_on_exit_code or []
        self.env_vars = env_vars
        self.inherit_env = inherit_env

    def interpreter(self) -> str:
        raise NotImplementedError

    def determine_kwargs(self, context: Context) -> Mapping[str, Any]:
        kwargs = dict(super().determine_kwargs(context))
        parameters = inspect.signature(self.python_callable).parameters
        for name in {*_LIVE_OBJECTS, *EVENT_NAMES}.intersection(kwargs).difference(self.op_kwargs):
            del kwargs[name]
            if name in parameters and parameters[name].default is inspect.Parameter.empty:
                raise FailTask(f"{name!r} can't go to another interpreter. Pass what it needs of that in a template.")
        return kwargs

    def execute_callable(self) -> Any:
        try:
            serializer = importlib.import_module(self.serializer)
        except ImportError:
            raise FailTask(f"its serializer is {self.serializer}, which is not installed beside minisched") from None
        python = self.interpreter()
        with tempfile.TemporaryDirectory(prefix="minisched-") as name:
            folder = Path(name)
            self._write_call(folder, serializer)
            sys.stdout.flush()
            status = subprocess.call([python, "-u", folder / "main.py", folder], env=self._environment())
            if status in self.skip_on_exit_code:
                raise SkipTask(f"the interpreter exited with status {status}")
            if (folder / "error").exists():
                raise TaskError(json.loads((folder / "error").read_text()))
            if status:
                raise TaskError(f"the interpreter {describe_exit(status)}")
            if not (folder / "result").exists():
                return None  # the function called sys.exit(0)
            try:
                return serializer.loads((folder / "result").read_bytes())
            except Exception as error:
                raise FailTask(f"what it returned can't be read here ({error}). Return plain values.") from None

    def _write_call(self, folder: Path, serializer: Any) -> None:
        function = inspect.unwrap(self.python_callable)
        lines, first_line = inspect.getsourcelines(function)
        call = {
            "source": "".join(lines),
            "file": function.__code__.co_filename,
            "line": first_line,
            "dag_modules": [name for name in sys.modules if name.startswith(DAG_MODULE_PREFIX)],
            "serializer": self.serializer,
            "string_args": list(map(str, self.string_args)),
            "path": [str(host.project.dags_folder)] if host.project else [],
            "pinned": {path: source.hex() for path, source in host.pinned().items() if path.endswith(".py")},
        }
        (folder / "call").write_text(json.dumps(call))
        shutil.copy(pinned.__file__, folder / "_minisched_pinned.py")
        shutil.copy(Path(__file__).with_name("other_python_main.py"), folder / "main.py")
        writer = type("Writer", (serializer.Pickler,), {"persistent_id": staticmethod(_without_class)})
        with (folder / "arguments").open("wb") as file:
            try:
                writer(file, protocol=4).dump((list(self.op_args), dict(self.op_kwargs)))
            except Exception as error:
                raise FailTask(f"its arguments can't go to another interpreter: {error}") from None

    def _environment(self) -> dict[str, str]:
        learn(secrets_in_environment(self.env_vars or {}))
        # By the marks, what the function leaves running is found and killed.
        kept = {name: value for name, value in os.environ.items() if self.inherit_env or name.startswith("_MINISCHED_")}
        return kept | {name: str(value) for name, value in (self.env_vars or {}).items()}


def _without_class(value: Any) -> tuple[str, Any, str | None] | None:
    """Describe a value whose class the other interpreter may lack. It is put together again by `restored`."""
    if isinstance(value, pendulum.DateTime) and value.tzinfo:
        return "datetime", value.isoformat(), value.timezone_name
    if type(value).__module__.startswith("scheduler."):
        if isinstance(value, str):
            return "plain", str(value), None
        if isinstance(value, Mapping):
            return "plain", {name: value[name] for name in value}, None
        if isinstance(value, Sequence):
            return "plain", list(value), None
    return None


class ExternalPythonOperator(_OtherPythonOperator):
    """Calls its function in the interpreter `python`."""

    template_fields: Sequence[str] = ("python", *PythonOperator.template_fields)

    def __init__(self, *, python: str, expect_pendulum: bool = False, **kwargs: Unpack[OtherPythonArguments]) -> None:
        super().__init__(**kwargs)
        self.python = python

    def interpreter(self) -> str:
        if found := shutil.which(self.python):
            return found
        raise TaskError(f"python is {self.python!r}, which is no program on this machine")


class _RequirementFiles(Templater):
    """Only among the requirements does `.txt` name a template file. Among a function's arguments it is just text."""

    template_ext = (".txt",)


class PythonVirtualenvOperator(_OtherPythonOperator):
    """Calls its function in a virtual environment that has its `requirements`."""

    template_fields: Sequence[str] = ("requirements", "index_urls", "index_urls_from_connection_ids", "venv_cache_path")
    template_fields = (*template_fields, *PythonOperator.template_fields)

    def __init__(
        self,
        *,
        requirements: str | Iterable[str] | None = None,
        python_version: str | None = None,
        system_site_packages: bool = True,
        pip_install_options: list[str] | None = None,
        index_urls: str | Iterable[str] | None = None,
        index_urls_from_connection_ids: str | Iterable[str] | None = None,
        venv_cache_path: str | os.PathLike[str] | None = None,
        **kwargs: Unpack[OtherPythonArguments],
    ) -> None:
        super().__init__(**kwargs)
        if not isinstance(python_version, str | None):
            raise Invalid(f'python_version is {python_version!r}. It takes text, such as "3.10".')
        self.requirements = _listed(requirements)
        self.python_version = python_version
        self.system_site_packages = system_site_packages
        self.pip_install_options = pip_install_options
        self.index_urls = None if index_urls is None else _listed(index_urls)
        self.index_urls_from_connection_ids = _listed(index_urls_from_connection_ids)
        self.venv_cache_path = venv_cache_path

    def render_template_fields(self, context: Context, jinja_env: jinja2.Environment | None = None) -> None:
        files = _RequirementFiles()
        files.values_from_tasks = self.values_from_tasks
        environment = self._env(context, jinja_env)
        files._do_render_template_fields(self, ["requirements"], context, environment, set())
        others = [name for name in self.template_fields if name != "requirements"]
        self._do_render_template_fields(self, others, context, environment, set())

    def interpreter(self) -> str:
        from scheduler.sdk.operators.environments import Environment

        text = "\n".join(map(str, self.requirements)).replace("\\\n", " ")
        lines = {line.strip() for line in text.splitlines()} - {""}
        if self.serializer != "pickle":
            lines.add(self.serializer)
        urls = [*(self.index_urls or ()), *map(_index_url, self.index_urls_from_connection_ids)]
        environment = Environment(
            requirements=tuple(sorted(lines)),
            python_version=self.python_version,
            system_site_packages=bool(self.system_site_packages),
            pip_options=tuple(self.pip_install_options or ()),
            index_urls=tuple(urls) if urls or self.index_urls is not None else None,
        )
        return str(environment.python(Path(self.venv_cache_path or host.venvs())))


def _listed(given: Any) -> Any:
    if isinstance(given, RuntimeValue):
        return given
    return [given] if isinstance(given, str) else list(given or ())


def _index_url(conn_id: str) -> str:
    connection = Connection.get(conn_id)
    url = urlsplit(connection.host or "")
    if connection.login:
        user = quote(connection.login, safe="") + ":" + quote(connection.password or "", safe="")
        url = url._replace(netloc=f"{user}@{url.netloc}")
    return url.geturl()


class BranchPythonVirtualenvOperator(PythonVirtualenvOperator, BaseBranchOperator):
    choose_branch = PythonOperator.execute
    execute = BaseBranchOperator.execute


class BranchExternalPythonOperator(ExternalPythonOperator, BaseBranchOperator):
    choose_branch = PythonOperator.execute
    execute = BaseBranchOperator.execute
