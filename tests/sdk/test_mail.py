"""Email, through a real SMTP server."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.postgres import free_port

REPORT = """
with DAG("d"):
    EmailOperator(task_id="t", to="a@x.test; b@x.test", bcc="c@x.test", subject="Über\\n{{ ds }}", html_content="<b>hi</b>", files=[os.devnull])
"""


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
def inbox(inline):
    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    inline.set(smtp_host="127.0.0.1", smtp_port=server.port, smtp_starttls=False)
    yield server.handler
    server.stop()


def test_with_no_server_the_file_is_warned(inline):
    assert "no smtp_host" in inline.spec(REPORT).warnings[0]


def test_with_no_server_the_task_fails(inline):
    assert inline.run(REPORT) == {"t": "failed"}
    assert "there is no mail server" in inline.reason()


def test_the_operator_sends_through_the_smtp_settings(inline, inbox):
    assert not inline.spec(REPORT).warnings
    inline.run()
    [(recipients, message)] = inbox
    assert recipients == ["a@x.test", "b@x.test", "c@x.test"]
    assert message["Subject"] == "Über 2026-01-01"
    assert message["Bcc"] is None
    assert [part.get_filename() for part in message.iter_attachments()] == ["null"]


def test_a_failure_is_mailed_to_the_tasks_address(inline, inbox):
    inline.run("with DAG('d'): BashOperator(task_id='t', bash_command='exit 3', email='ops@x.test')")
    [(recipients, message)] = inbox
    assert recipients == ["ops@x.test"]
    assert "d.t is failed" in message["Subject"]
    assert "status 3" in message.get_content()
