"""Hiding secrets in what leaves a task: in alerts, and on the page.

A task's own output is masked only for the secrets that it had fetched. Here all that are stored count.
"""

import json
from collections.abc import Callable
from contextlib import suppress

from scheduler.actions import secrets
from scheduler.actions.workspace import Workspace
from scheduler.model.connections import MASK, extra_of, secrets_in
from scheduler.model.errors import UserError
from scheduler.model.limits import SHORTEST_SECRET
from scheduler.model.project import SECRET_SETTINGS


def masker(ws: Workspace, *also: str) -> Callable[[str], str]:
    """Return a function that masks the project's secrets in a text, and any others that are given."""
    found = [ws.db.url.password or "", *also]
    for name in SECRET_SETTINGS:
        value = getattr(ws.project.settings, name)
        found += [value] if isinstance(value, str) else value
    with suppress(UserError):  # they were stored with another key, so no task has had them
        found += secrets_in({name: body["value"] for name, body in secrets.everything(ws, "variable").items()})
        for fields in secrets.everything(ws, "connection").values():
            found += secrets_in(fields | {"extra": extra_of(fields)})
    # A secret inside JSON, or inside a list that was printed, has its quotes and backslashes escaped.
    forms = {
        form for text in found if text for form in (text, repr(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
    }
    longest_first = sorted((form for form in forms if len(form) >= SHORTEST_SECRET), key=len, reverse=True)

    def mask(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, MASK)
        return text

    return mask
