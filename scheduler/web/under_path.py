"""Serves the page under the path of `web_url`. Routes and templates write their paths from the root."""

import json
import re
from urllib.parse import urlsplit

from fastapi import Request, Response

# What a person wrote is escaped, so it can't hold the quote that this looks for.
_LINK = re.compile(r' (href|src|action|data-[a-z]+)="(?=/)')


def strip(request: Request, root: str) -> None:
    """A proxy may pass the path on, or take it off."""
    if f"{request.scope['path']}/".startswith(f"{root}/"):
        request.scope["path"] = request.scope["path"].removeprefix(root) or "/"


def rooted(html: str, root: str) -> str:
    return _LINK.sub(rf' \1="{root}', html) if root else html


def answer_rooted(body: bytes, root: str) -> str:
    """Return the answer to a form, as `static/forms.js` reads it."""
    answer = json.loads(body)
    answer |= {key: root + answer[key] for key in answer.keys() & {"go", "dialog"}}
    return json.dumps(answer | ({"html": rooted(answer["html"], root)} if "html" in answer else {}))


def redirect_rooted(response: Response, root: str) -> None:
    if address := response.headers.get("location"):
        response.headers["location"] = root + urlsplit(address)._replace(scheme="", netloc="").geturl()
