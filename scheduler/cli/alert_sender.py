"""Sends alerts through Apprise. Each address has a thread of its own, so a slow one holds up nothing else."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import apprise

from scheduler.actions.alerts import Batch, Outbox
from scheduler.actions.masking import masker
from scheduler.actions.workspace import Workspace
from scheduler.cli.words import say
from scheduler.model.errors import Invalid, Unavailable
from scheduler.model.log import Log
from scheduler.wording import alerts as wording

_POLL_SECONDS, _LONGEST_RETRY_SECONDS, _LAST_TRY_SECONDS = 0.5, 60, 10
# What Slack, Discord or Teams would read as a mention or as a link with a label. An invisible space undoes it.
_MARKUP = re.compile(r"[!@](?=\S*>|\S*\s*\|.*>)|@(?=everyone|here|channel)|:(?=//\S*\s*\|.*>)|\](?=\()")

logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)  # its lines may quote an address


class Address:
    def __init__(self, position: int, url: str) -> None:
        self.url = url
        self.name = f"address {position + 1} of alert_urls"  # the address itself is a secret
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(app_id="minisched", async_mode=False))
        if not self._apprise.add(url):
            raise Invalid(
                f"Apprise doesn't know {self.name}. For a webhook, write json://host/path, or jsons:// for TLS."
            )

    def send(self, title: str, body: str) -> bool:
        kind, form = apprise.NotifyType.FAILURE, apprise.NotifyFormat.TEXT
        return bool(self._apprise.notify(body=body, title=title, notify_type=kind, body_format=form))


def addresses(ws: Workspace) -> list[Address]:
    return [Address(position, url) for position, url in enumerate(ws.project.settings.alert_urls)]


def body_of(ws: Workspace, batch: Batch) -> str:
    mask, site = masker(ws), ws.project.settings.web_url
    paragraphs = []
    for paragraph in wording.paragraphs(batch):
        text = _MARKUP.sub("\\g<0>\u200b", mask(say(paragraph.text)))
        paragraphs.append(f"{text}\n{site}{paragraph.page}" if site else text)
    return "\n\n".join(paragraphs)


class _Sender(threading.Thread):
    def __init__(self, ws: Workspace, address: Address, log: Log, ending: threading.Event) -> None:
        super().__init__(daemon=True)
        self._ws, self._address, self._log, self._ending = ws, address, log, ending
        self._failures = 0

    def run(self) -> None:
        while True:
            try:
                with closing(Outbox(self._ws, self._address.url)) as outbox:
                    while not self._ending.wait(self._pause()):
                        self._send(outbox, at_once=False)
                    self._send(outbox, at_once=True)
            except Unavailable:
                pass  # the scheduler's own log tells of that
            except Exception as error:
                self._fail(exc_info=error)
            if self._ending.wait(self._pause()):
                return

    def _pause(self) -> float:
        return float(min(_POLL_SECONDS * 2 ** min(self._failures, 10), _LONGEST_RETRY_SECONDS))

    def _send(self, outbox: Outbox, *, at_once: bool) -> None:
        if not (batch := outbox.next_batch(at_once=at_once)):
            return
        if self._address.send(wording.title(batch), body_of(self._ws, batch)):
            outbox.note_sent(batch)
            self._failures = 0
            self._log.info("alert_sent", to=self._address.name, alerts=len(batch.troubles))
        else:
            self._fail()

    def _fail(self, **details: Any) -> None:
        if not self._failures:
            self._log.error("alert_not_sent", to=self._address.name, error="it is tried again until it is", **details)
        self._failures += 1


@contextmanager
def sending(ws: Workspace, to: list[Address], log: Log) -> Iterator[None]:
    """What can't be sent soon after the block has ended stays stored, for the next process."""
    ending = threading.Event()
    senders = [_Sender(ws, address, log, ending) for address in to]
    for sender in senders:
        sender.start()
    try:
        yield
    finally:
        ending.set()
        until = time.monotonic() + _LAST_TRY_SECONDS
        for sender in senders:
            sender.join(max(until - time.monotonic(), 0))
