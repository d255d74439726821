"""Opens the port, keeps the token, and runs the server."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import UserError, extra
from scheduler.common.project import Project

_TOKEN_FILE = "web.token"


def token_of(project: Project) -> str:
    if project.settings.web_token:
        return project.settings.web_token
    path = project.state / _TOKEN_FILE
    if not path.exists():
        with NamedTemporaryFile("w", dir=project.state) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            os.link(draft.name, path)  # whole or not at all, also when two servers start at once
    if not (token := path.read_text().strip()):
        raise UserError(f"{path} is empty. Remove it, and a new token is made.")
    return token


def listen(
    project: Project, note: Callable[[str], None], host: str | None = None, port: int | None = None
) -> socket.socket:
    """Listen, and tell the address. This imports no web library, so a scheduler can call it and stay small."""
    with extra("web"):
        for name in ("fastapi", "uvicorn", "python_multipart", "cron_descriptor"):
            if not find_spec(name):
                raise ModuleNotFoundError(name=name)
    host, port = host or project.settings.web_host, project.settings.web_port if port is None else port
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = os.strerror(number) if (number := getattr(error, "errno", None) or 0) > 0 else "no such address"
        where = f"{host}:{port}"
        raise UserError(f"Can't serve the web page on {where}: {cause}. Set another web_port or web_host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{listener.getsockname()[1]}/"
    if project.settings.web_token:
        note(f"The web page is at {address} (sign in with the setting web_token)")
        return listener
    token = token_of(project)
    if sys.stderr.isatty():
        note(f"The web page is at {address}login?token={quote(token, safe='')}")
    else:  # A log is kept, shipped and read by others.
        note(f"The web page is at {address} (sign in with the token in {project.state / _TOKEN_FILE})")
    return listener


def serve(ws: Workspace, listener: socket.socket) -> None:
    import uvicorn

    from scheduler.web.app import make_app

    # No access log: the sign-in link has the token in it.
    options = {"access_log": False, "log_level": "warning", "server_header": False, "timeout_graceful_shutdown": 2}
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(make_app(ws, token_of(ws.project)), ws="none", **options)).run([listener])  # type: ignore[arg-type]


@contextmanager
def beside(project: Project, note: Callable[[str], None]) -> Iterator[None]:
    """Serve from a process of its own, so that no page holds up a pass. It ends with this one, however that ends."""
    with listen(project, note) as listener:
        command = [sys.executable, "-P", "-m", "scheduler.web", str(listener.fileno())]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], start_new_session=True)
    with process:
        yield
