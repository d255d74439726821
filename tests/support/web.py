"""A real web server on loopback, over a project or a simulation."""

import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from scheduler.web.app import make_app

TOKEN = "test-token"


@contextmanager
def serving(ws):
    """Yield a client that has the token."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(make_app(ws, TOKEN), log_config=None, ws="none"))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        address, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"Authorization": f"Bearer {TOKEN}"}
        try:
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=30, verify=False) as client:
                yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
