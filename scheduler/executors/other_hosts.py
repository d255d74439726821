"""Waits for the attempts that an earlier scheduler started on another host.

One is given up only when that host has said nothing of it for so long that the lease there has ended, and the attempt
has had its grace.
"""

import time
from dataclasses import dataclass

from scheduler.common.codec import decode
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result
from scheduler.process import lease
from scheduler.store import orphans
from scheduler.store.locks import Session

_POLL_SECONDS = 0.5


@dataclass
class _Attempt:
    host: str
    heard_at: float  # on our own monotonic clock
    report: orphans.Report | None = None


class OtherHosts:
    def __init__(self, project: Project, session: Session) -> None:
        self._project = project
        self._session = session
        self._attempts: dict[str, _Attempt] = {}
        self._next_poll = 0.0

    def adopt(self, token: str, host: str) -> None:
        self._attempts.setdefault(token, _Attempt(host, time.monotonic()))

    def poll(self) -> dict[str, Outcome]:
        """Return the outcomes of the attempts that have ended or are given up, each of them once."""
        began = time.monotonic()
        if not self._attempts or began < self._next_poll:
            return {}
        self._next_poll = began + _POLL_SECONDS
        with self._session.transaction(writes=False) as tx:
            reports = orphans.reports(tx, self._attempts)
            graces = {token: orphans.grace(tx, token) for token in self._attempts}
        ended = {}
        for token, attempt in self._attempts.items():
            report = reports.get(token)
            if report and report.outcome:
                ended[token] = decode(Outcome, report.outcome)
            elif report != attempt.report:
                attempt.report, attempt.heard_at = report, time.monotonic()
            elif began >= attempt.heard_at + self._patience(graces[token]):
                ended[token] = Outcome(Result.FAILED, f"lost: it ran on {attempt.host}, which has not come back")
        for token in ended:
            del self._attempts[token]
        return ended

    def _patience(self, grace: float) -> float:
        if self._session.db.file:  # The file has moved here from that host, so there is no lease to wait for.
            return self._project.settings.lost_host_wait
        return lease.schedulers_seconds(self._project) + grace + lease.SLACK_SECONDS

    def sweep(self) -> None:
        if not self._session.db.file:
            with self._session.transaction(writes=True) as tx:
                orphans.forget_ended(tx)
