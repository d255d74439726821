"""The addresses of `alert_urls`, through Apprise. Each person or channel in one is a recipient of its own."""

import logging
from typing import Any

import apprise
from apprise.plugins import url_to_dict
from apprise.utils.parse import parse_emails

from scheduler.common.errors import Invalid
from scheduler.common.project import Settings

logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)  # its lines may quote an address


class Recipient:
    def __init__(self, key: str, name: str, service: apprise.NotifyBase) -> None:
        self.key = key  # a secret, as the address is
        self.name = name
        self._apprise = apprise.Apprise(service, asset=service.asset)
        splits = service.overflow_mode == apprise.OverflowMode.SPLIT
        self.most_characters: int | None = None if splits else service.body_maxlen or None
        self.most_in_title: int | None = service.title_maxlen or None

    def send(self, title: str, body: str) -> bool:
        kind, form = apprise.NotifyType.FAILURE, apprise.NotifyFormat.TEXT
        title = title[: self.most_in_title]
        return bool(self._apprise.notify(body=body, title=title, notify_type=kind, body_format=form))


def addresses(settings: Settings) -> dict[str, list[Recipient]]:
    return {url: _recipients(url, f"address {at} of alert_urls") for at, url in enumerate(settings.alert_urls, 1)}


def _recipients(url: str, name: str) -> list[Recipient]:
    """Apprise says only whether all have taken a message, so sending it again would repeat it to the others."""
    if (whole := _service(url)) is None:
        raise Invalid(f"Apprise doesn't know {name}. For a webhook, write json://host/path, or jsons:// for TLS.")
    parts = url_to_dict(url)  # type: ignore[no-untyped-call]
    copies = _emails(parts.get("cc"), parts.get("bcc"))
    if len(whole) < 2 and not copies:
        return [Recipient(url, name, whole)]
    alone = parts | dict.fromkeys(parts.keys() & {"cc", "bcc"})
    if hasattr(whole, "cc"):
        targets = [*(_emails(parts.get("targets")) or [""]), *copies]  # with none, mail goes to its sender
    else:
        targets = [one for given in parts.get("targets") or () for one in given.split(",") if one.strip()]
    services = {target: _service(alone | {"targets": [target] if target else []}) for target in targets}
    recipients = [
        Recipient(f"{url} {target}", f"recipient {at} of {name}", service)
        for at, (target, service) in enumerate(services.items(), 1)
        if service is not None
    ]
    return recipients if len(recipients) > 1 else [Recipient(url, name, whole)]


def _emails(*given: object) -> list[str]:
    return list(parse_emails(*given))  # type: ignore[no-untyped-call]


def _service(address: str | dict[str, Any]) -> apprise.NotifyBase | None:
    return apprise.Apprise.instantiate(address, apprise.AppriseAsset(app_id="minisched", async_mode=False))
