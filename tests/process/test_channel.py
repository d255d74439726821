"""Messages between a parent and a child."""

import socket
import threading
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scheduler.common.code import Manifest
from scheduler.common.project import Project, Settings
from scheduler.common.workloads import Outcome, Result
from scheduler.process import launcher, messages
from scheduler.process.channel import Channel
from scheduler.process.events import Events
from scheduler.process.messages import DagReference, Finding, Offer
from tests.support.site import until


@pytest.fixture
def ends():
    ours, theirs = map(Channel, socket.socketpair())
    with closing(ours), closing(theirs):
        yield ours, theirs


@pytest.mark.parametrize(
    "message",
    [
        messages.FileLoaded(),
        messages.RunAttempt("token", 7, deadline=None),
        messages.Failed("no \0 and half \udcff", {"caf\udce9.py": "1:2:3:4"}),
        messages.TaskTested(Outcome(Result.SKIPPED, ended_at=datetime(2026, 1, 1, tzinfo=UTC), skips=[])),
        messages.FileRead(
            dags=[messages.DeclaredDag({"dag_id": "d"}, "d.py", 3, {"t": "1"})],
            findings=[Finding("d.py", 4, "wall-clock", "now", ("d",))],
            references=[DagReference("d.py", 5, "t", "other", ("u",))],
            stamps={},
            source_hash="",
            manifest=Manifest("d.py", {"d.py": "1"}, {"": {"a.json": "2"}}, ("helper",)),
            contents={"d.py": "YQ=="},
        ),
    ],
    ids=lambda message: type(message).__name__,
)
def test_a_message_arrives_as_it_was_sent(ends, message):
    ours, theirs = ends
    ours.send(message)
    assert theirs.wait() == message


def test_a_child_gets_its_parents_project(ends):
    ours, theirs = ends
    project = Project(Path("/project"), Settings(parse_timeout=0.5, airflow2_defaults=False), spool=Path("/spool"))
    launcher.send_job(ours, project, messages.ReadFile("d.py", all_checks=False))
    assert theirs.wait() == project


def test_messages_that_come_together_are_all_kept(ends):
    ours, theirs = ends
    ours.send(Offer("a"), Offer("b"), Offer("c"))
    assert theirs.wait() == Offer("a")
    assert theirs.take_unread() == [Offer("b"), Offer("c")]


def test_what_a_dag_file_writes_to_the_socket_is_passed_over(ends):
    ours, theirs = ends
    ours.socket.sendall(b'hello\n\xff\n[1]\n{"pid": 1}\n{"kind": []}\n')
    ours.send(Offer("a"))
    assert theirs.receive() == [Offer("a")]


def test_a_field_that_a_newer_side_added_is_passed_over(ends):
    ours, theirs = ends
    ours.socket.sendall(b'{"kind": "Offer", "token": "a", "urgent": true}\n')
    assert theirs.receive() == [Offer("a")]


def test_a_field_of_the_wrong_type_is_named(ends):
    ours, theirs = ends
    ours.socket.sendall(b'{"kind": "Started", "pid": "seven"}\n')
    assert "pid" in theirs.wait().error


def test_waiting_ends_when_the_other_side_has_gone(ends):
    ours, theirs = ends
    ours.close()
    assert theirs.wait() is None


def test_all_that_did_not_fit_at_first_is_delivered(ends):
    ours, theirs = ends
    offers = [Offer(str(number)) for number in range(5000)]
    received = []

    def read_to_the_end():
        while not theirs.ended:
            received.extend(theirs.receive())

    with closing(Events()) as events:
        events.watch(ours, ours.receive)
        for offer in offers:
            events.send(ours, offer)
        ours.stop_sending()
        reader = threading.Thread(target=read_to_the_end, daemon=True)
        reader.start()
        until(lambda: events.wait(0.01) or not reader.is_alive())
    assert received == offers
