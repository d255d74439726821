"""Sends alerts. Each address has a thread of its own, so a slow one holds up nothing else."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from scheduler.actions.alerts import Batch, Outbox
from scheduler.actions.masking import masker
from scheduler.actions.workspace import Workspace
from scheduler.cli.alert_addresses import Recipient
from scheduler.cli.words import say
from scheduler.common.alerts import Trouble
from scheduler.common.errors import Unavailable
from scheduler.common.log import Log
from scheduler.wording import alerts as wording

_POLL_SECONDS, _LONGEST_RETRY_SECONDS, _LAST_TRY_SECONDS = 0.5, 60, 10
_PLAIN_TRIES = 2  # after so many failures, the message itself may be the cause
_SHORTER = 1600, 450  # characters, for a service whose limit Apprise doesn't know, such as a webhook
_LEAST_FOR_A_PARAGRAPH = 60
# What Slack, Discord or Teams would read as a mention or as a link with a label. An invisible space undoes it.
_MARKUP = re.compile(r"[!@](?=\S*>|\S*\s*\|.*>)|@(?=everyone|here|channel)|:(?=//\S*\s*\|.*>)|\](?=\()")


def paragraphs_of(ws: Workspace, batch: Batch) -> list[tuple[str, str]]:
    """Return each text with its link. Masking comes before any cut, which could leave a part of a secret."""
    mask, site = masker(ws), ws.project.settings.web_url
    return [
        (_MARKUP.sub("\\g<0>\u200b", mask(say(paragraph.text))), f"\n{site}{paragraph.page}" if site else "")
        for paragraph in wording.paragraphs(batch)
    ]


class Delivery:
    """Gets one recipient its alerts. Apprise doesn't say why a message failed, so this finds out by trying."""

    def __init__(self, ws: Workspace, recipient: Recipient, log: Log) -> None:
        self._ws, self._to, self._log = ws, recipient, log
        self._failures, self._next_try = 0, 0.0
        self._rest: Batch | None = None  # what is left of a batch that has gone out in part

    def step(self, outbox: Outbox, *, is_last: bool) -> None:
        if not is_last and time.monotonic() < self._next_try:
            return
        if not (batch := self._rest or outbox.next_batch(self._to.key, at_once=is_last)):
            return
        left = batch.troubles and self._deliver(batch, insist=is_last or self._failures >= _PLAIN_TRIES)
        if len(left) < len(batch.troubles):
            self._rest = batch._replace(troubles=left)
        if left:
            self.fail()
        else:
            outbox.note_sent(self._to.key, batch)
            self._rest, self._failures = None, 0

    def fail(self, **details: Any) -> None:
        if not self._failures:
            self._log.error("alert_not_sent", to=self._to.name, error="it is tried again until it is", **details)
        self._failures += 1
        self._next_try = time.monotonic() + min(_POLL_SECONDS * 2 ** min(self._failures, 10), _LONGEST_RETRY_SECONDS)

    def _deliver(self, batch: Batch, *, insist: bool) -> list[Trouble]:
        """Return the alerts that are still to be sent."""
        if self._send(batch, shorten=insist):
            return []
        if not (insist and self._tell_of_refusal(batch)):
            return batch.troubles  # it takes nothing just now
        refused = self._send_apart(batch)
        if 0 < len(refused) < len(batch.troubles) and not self._tell_of_refusal(batch._replace(troubles=refused)):
            return refused  # it has gone down meanwhile, or limits its rate
        if refused:
            title = wording.title(batch._replace(troubles=refused))
            self._log.error("alert_refused", to=self._to.name, error=f"it takes other messages, but not: {title}")
        return []

    def _send_apart(self, batch: Batch) -> list[Trouble]:
        """Send ever smaller parts, and return the alerts that are refused even alone."""
        if self._send(batch, shorten=True):
            return []
        halves = wording.halves(batch)
        return [trouble for half in halves for trouble in self._send_apart(half)] if halves else batch.troubles

    def _send(self, batch: Batch, *, shorten: bool) -> bool:
        title, paragraphs = wording.title(batch), paragraphs_of(self._ws, batch)
        most = self._to.most_characters
        least = _LEAST_FOR_A_PARAGRAPH * len(paragraphs)
        limits = [most, *(limit for limit in _SHORTER if shorten and least <= limit < (most or limit + 1))]
        for message in dict.fromkeys(wording.fitted(title, paragraphs, limit) for limit in limits):
            if self._to.send(*message):
                self._log.info("alert_sent", to=self._to.name, alerts=len(batch.troubles))
                return True
        return False

    def _tell_of_refusal(self, batch: Batch) -> bool:
        titles = dict.fromkeys([wording.title(batch), wording.title(batch, names=False)])
        notice = [(wording.REFUSED, "")]
        return any(self._to.send(*wording.fitted(title, notice, self._to.most_characters)) for title in titles)


def _serve(ws: Workspace, url: str, recipients: list[Recipient], log: Log, ending: threading.Event) -> None:
    deliveries = [Delivery(ws, recipient, log) for recipient in recipients]
    while True:
        try:
            with closing(Outbox(ws, url, [recipient.key for recipient in recipients])) as outbox:
                while True:
                    is_last = ending.wait(_POLL_SECONDS)
                    for delivery in deliveries:
                        delivery.step(outbox, is_last=is_last)
                    if is_last:
                        return
        except Unavailable:
            pass  # the scheduler's own log tells of that
        except Exception as error:
            for delivery in deliveries:
                delivery.fail(exc_info=error)
        if ending.wait(_POLL_SECONDS):
            return


@contextmanager
def sending(ws: Workspace, to: dict[str, list[Recipient]], log: Log) -> Iterator[None]:
    """What can't be sent soon after the block has ended stays stored, for the next process."""
    ending = threading.Event()
    senders = [threading.Thread(target=_serve, args=(ws, *pair, log, ending), daemon=True) for pair in to.items()]
    for sender in senders:
        sender.start()
    try:
        yield
    finally:
        ending.set()
        until = time.monotonic() + _LAST_TRY_SECONDS
        for sender in senders:
            sender.join(max(until - time.monotonic(), 0))
