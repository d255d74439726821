"""Alerts to services on loopback that refuse some of what they are sent."""

import json
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller

from scheduler.actions.alerts import Outbox
from scheduler.alerts import store as alerts
from scheduler.cli import alert_sender
from scheduler.cli.alert_addresses import addresses
from scheduler.common.alerts import RunFailed
from scheduler.common.project import Project
from scheduler.common.waits import RunRef
from scheduler.core.model.states import RunState
from tests.support.postgres import free_port
from tests.support.sim import Sim


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.tries += 1
        if not (refuses := self.server.refuses(text)):
            self.server.taken.append(text)
        self.send_response(400 if refuses else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with HTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.taken, server.tries, server.place = [], 0, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def sim(tmp_path, db, monkeypatch):
    monkeypatch.setattr(alert_sender, "_POLL_SECONDS", 0)
    monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)
    with closing(Sim(tmp_path, db, web_url="https://page.example")) as sim:
        yield sim


def fail(sim, *dags_and_reasons):
    with sim.ws.db.write() as tx:
        for dag_id, reason in dags_and_reasons:
            alerts.add(
                tx, RunFailed(RunRef(dag_id, "manual", sim.now, sim.now, RunState.FAILED, None), reason), sim.now
            )
    sim.wait(seconds=3)


def deliver(sim, url, rounds=5):
    """Do as a sender does that has just started."""
    settings = replace(sim.project.settings, alert_urls=(url,))
    ws, recipients = replace(sim.ws, project=Project(sim.project.home, settings)), addresses(settings)[url]
    deliveries = [alert_sender.Delivery(ws, recipient, sim.log) for recipient in recipients]
    with closing(Outbox(ws, url, [recipient.key for recipient in recipients])) as outbox:
        for delivery in deliveries * rounds:
            delivery.step(outbox, is_last=False)


SEVEN = [(f"dag{number}", f"cause{number} " + "é" * 900) for number in range(7)]


def test_a_message_keeps_to_the_limit_that_apprise_knows_and_names_every_dag(sim, hook):
    hook.refuses = lambda text: False
    fail(sim, *SEVEN)
    deliver(sim, f"mmost://{hook.place}/{'a' * 26}")
    (text,) = (json.loads(body)["text"] for body in hook.taken)
    assert len(text.encode()) <= 4000
    assert all(f"cause{number}" in text and f"page.example/dags/dag{number}/" in text for number in range(7))


def test_a_message_is_shortened_for_a_limit_that_it_does_not_know(sim, hook):
    hook.refuses = lambda text: len(json.loads(text)["message"]) > 2000
    fail(sim, *SEVEN)
    deliver(sim, f"json://{hook.place}/")
    (text,) = hook.taken
    assert all(f"cause{number}" in text for number in range(7))


@pytest.mark.parametrize("poisoned", [("b", "poison"), ("poison", "x"), ("c", "poison")])
def test_an_alert_that_is_always_refused_takes_no_other_with_it(sim, hook, poisoned):
    hook.refuses = lambda text: "poison" in text
    fail(sim, ("a", "cause1"), ("c", "cause2"), poisoned, ("d", "cause3 \0 \udce9"))
    deliver(sim, f"json://{hook.place}/")
    fail(sim, ("e", "cause4"))
    deliver(sim, f"json://{hook.place}/", rounds=1)
    assert ["".join(hook.taken).count(f"cause{number}") for number in (1, 2, 3, 4)] == [1] * 4
    (event,) = sim.log.named("alert_refused")
    assert event["error"].endswith(f"1 failed run in {poisoned[0]}")


@pytest.mark.parametrize("down", [range(1, 3), range(1, 4), range(1, 9)])
def test_an_outage_is_not_taken_for_a_refusal(sim, hook, down):
    hook.refuses = lambda text: hook.tries in down
    fail(sim, ("a", "cause1"))
    deliver(sim, f"json://{hook.place}/", rounds=8)
    assert ("".join(hook.taken).count("cause1"), sim.log.named("alert_refused")) == (1, [])


def test_an_outage_amid_the_parts_of_a_message_repeats_and_loses_none(sim, hook):
    hook.refuses = lambda text: text.count("cause") > 1 or hook.tries in range(7, 12)
    fail(sim, ("a", "cause1"), ("b", "cause2"))
    deliver(sim, f"json://{hook.place}/", rounds=8)
    assert ["".join(hook.taken).count(f"cause{number}") for number in (1, 2)] == [1, 1]


def test_a_channel_that_refuses_makes_no_other_get_copies(sim, hook):
    hook.refuses = lambda text: json.loads(text)["channel"] == "gone"
    fail(sim, ("a", "cause1"))
    deliver(sim, f"mmost://{hook.place}/{'a' * 26}?channels=gone,here")
    assert ["cause1" in text for text in hook.taken] == [True]


class _Mailboxes(list):
    unknown = "gone@x.org"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.extend(envelope.rcpt_tos)
        return "250 OK"


@contextmanager
def mail_server():
    server = Controller(_Mailboxes(), hostname="127.0.0.1", port=free_port())
    server.start()
    yield server.handler, f"mailto://127.0.0.1:{server.port}?from=me@x.org&"
    server.stop()


@pytest.mark.parametrize("people", ["to=gone@x.org,me@x.org", "cc=gone@x.org", "to=gone@x.org&bcc=Me <me@x.org>"])
def test_each_person_gets_a_mail_once_also_across_a_restart(sim, people):
    with mail_server() as (got, url):
        fail(sim, ("a", "cause"))
        deliver(sim, url + people, rounds=3)
        assert got == ["me@x.org"]
        got.unknown = None
        deliver(sim, url + people, rounds=2)
        assert got == ["me@x.org", "gone@x.org"]
