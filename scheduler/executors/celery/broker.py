"""All that is asked of Celery: to carry attempts' tokens, as JSON, to one worker."""

import json
import logging
import re
import signal
import ssl
import threading
from collections.abc import Callable, Mapping
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

from celery import Celery, bootsteps
from kombu.exceptions import OperationalError
from kombu.utils.url import sanitize_url
from redis import RedisError

from scheduler.common.errors import Unavailable, UserError

TASK = "minisched.attempt"
_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 5, "socket_keepalive": True}
_LASTING_ERROR = re.compile("password|AUTH|Authentication required|permissions|CERTIFICATE|DB index|No such file")


def make_app(url: str) -> Celery:
    for name in ("celery", "kombu"):  # What matters is told once, in our own log.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    app = Celery("minisched", set_as_current=False, fixups=[])
    app.conf.update(
        # Unlike broker_url, these two don't give way to another program's CELERY_BROKER_URL.
        broker_read_url=url,
        broker_write_url=url,
        # Left to itself, Celery trusts any certificate. The address's own ssl_ options take the place of this.
        broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss:") else None,
        broker_transport_options=_TIMEOUTS | {"max_retries": 0, "ack_emulation": False},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_ignore_result=True,
        worker_enable_remote_control=False,
    )
    return app


def _explain(url: str, error: Exception) -> str:
    cause = str(error).rstrip(".")
    advice = "Check broker_url, and that it is up."
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        advice = "End broker_url with ?ssl_ca_certs=FILE to trust its issuer, or ?ssl_cert_reqs=none to check nothing."
    return f"Can't use the broker {sanitize_url(url.partition('?')[0])}: {cause}. {advice}"


def check(url: str) -> None:
    """Raise `Unavailable` if the broker is away, and a plain `UserError` if waiting would be of no use."""
    try:
        with make_app(url) as app, app.connection_for_read() as connection:
            connection.ensure_connection(max_retries=0)
    except (OperationalError, RedisError) as error:
        kind = UserError if _LASTING_ERROR.search(str(error)) else Unavailable
        raise kind(_explain(url, error)) from None
    except (ValueError, KeyError, TypeError):  # Their messages may quote a part of the password.
        raise UserError(
            "broker_url has a port, a database number or an option that is not valid. "
            "Use redis://:password@host:6379/0, and write a /, ? or # in the password as %2F, %3F or %23."
        ) from None


def _message(worker: str, tokens: list[str]) -> str:
    """Write it as Celery would. `send_task` makes a round trip for each, which many workers can't afford."""
    name = str(uuid4())
    return json.dumps(
        {
            "body": json.dumps([tokens, {}, {}]),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {"task": TASK, "id": name},
            "properties": {"delivery_tag": name, "delivery_info": {"exchange": "", "routing_key": worker}},
        }
    )


class Sender:
    """Sends from a thread, so that a broker that hangs holds up no pass. What isn't claimed is sent again."""

    def __init__(self, url: str, log: Any) -> None:
        self._url = url
        self._app = make_app(url)
        self._log = log
        self._waiting: SimpleQueue[Mapping[str, list[str]] | None] = SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    def send(self, tokens_by_worker: Mapping[str, list[str]]) -> None:
        self._waiting.put(tokens_by_worker)

    @property
    def has_backlog(self) -> bool:
        return not self._waiting.empty()

    def _run(self) -> None:
        failing = False
        connection: Any = self._app.connection_for_write()
        for tokens_by_worker in iter(self._waiting.get, None):
            try:
                with connection.default_channel.client.pipeline(transaction=False) as pipeline:
                    for worker, tokens in tokens_by_worker.items():
                        pipeline.lpush(worker, _message(worker, tokens))
                    pipeline.execute()
            except Exception as error:
                if not failing:
                    self._log.error("broker_waiting", cause=_explain(self._url, error))
                failing = True
            else:
                if failing:
                    self._log.info("broker_resumed")
                failing = False
        connection.collect()
        self._app.close()

    def close(self) -> None:
        self._waiting.put(None)


def listen(url: str, worker: str, received: Callable[[str], None], connected: Callable[[bool], None]) -> None:
    """Run a Celery worker in a thread. It makes these two calls, from that thread, until the process ends."""
    app = make_app(url)

    class Presence(bootsteps.StartStopStep):
        requires = ("celery.worker.consumer.tasks:Tasks",)

        def start(self, parent: Any) -> None:
            connected(True)

        def stop(self, parent: Any) -> None:
            connected(False)

        shutdown = stop

    app.steps["consumer"].add(Presence)

    @app.task(name=TASK, shared=False)
    def attempt(*tokens: object) -> None:
        for token in tokens:
            received(str(token))

    def consume() -> None:
        app.set_current()  # The pool looks for the task in this thread's current app.
        try:
            consumer.start()
        finally:
            signal.raise_signal(signal.SIGTERM)  # Celery gave up, and has said why. Drain, to be started anew.

    alone = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat"], True)
    consumer = app.WorkController(hostname=worker, queues=[worker], pool_cls="solo", prefetch_multiplier=0, **alone)
    threading.Thread(target=consume, daemon=True).start()
