"""A real web server on loopback, over a project or a simulation."""

import html
import re
import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from scheduler import DAG, BashOperator
from scheduler.common.workloads import Result
from scheduler.web.app import make_app

TOKEN = "test-token"


@contextmanager
def serving(ws):
    """Yield a client that has the token."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(make_app(ws, TOKEN), log_config=None, ws="none", lifespan="off"))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        address, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"Authorization": f"Bearer {TOKEN}"}
        try:
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=30, verify=False) as client:
                yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def write_log(sim, text):
    """Add to the log of the attempt that started last."""
    sim.step()
    (log := sim.project.log_file(*sim.executor.started[-1].log)).parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        file.write(text)


def start_mapped(sim, copies):
    """Start a run of DAG d for 1 January, whose one task, load, is mapped."""
    with DAG("d", schedule="@daily", start_date="2026-01-01", max_active_tasks=copies, auto_register=False) as dag:
        BashOperator.partial(task_id="load").expand(bash_command=["true"] * copies)
    sim.deploy(dag)
    sim.trigger("2026-01-01")
    sim.finish("load 01-01", Result.EXPANDED, copies=copies)


def previewed(web, fields):
    """Return what the backfill dialog of DAG d sends to say what it showed."""
    return re.search(r'name="seen" value="(\w+)"', web.post("/dags/d/backfills/preview", data=fields).text)[1]


def text(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())
