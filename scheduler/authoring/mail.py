"""Email, through the `smtp_*` settings."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scheduler.authoring import host
from scheduler.authoring.operator import BaseOperator, Context

NO_SMTP = "it sends email, but no smtp_host is set, so none is sent."
Addresses = str | Iterable[str] | None


def _listed(addresses: Addresses) -> str:
    items = re.split("[,;]", addresses) if isinstance(addresses, str) else addresses or ()
    return ", ".join(filter(None, map(str.strip, items)))


def send_email(
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    dryrun: bool = False,
    cc: Addresses = None,
    bcc: Addresses = None,
    *,
    from_email: str | None = None,
    custom_headers: dict[str, Any] | None = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str | None = None,
) -> None:
    settings = host.settings()
    if not settings.smtp_host:
        logging.getLogger("airflow.task").warning("The email %r was not sent: no smtp_host is set.", subject)
        return
    import smtplib
    import ssl
    from email.message import EmailMessage
    from email.utils import formatdate

    message = EmailMessage()
    headers = {"From": from_email or settings.smtp_mail_from, "To": _listed(to), "Cc": _listed(cc), "Bcc": _listed(bcc)}
    for name, value in (headers | {"Subject": subject, "Date": formatdate()} | (custom_headers or {})).items():
        if value:
            message[name] = " ".join(str(value).split())
    message.set_content(html_content, subtype="html", charset=mime_charset)
    for path in map(Path, files or ()):
        message.add_attachment(path.read_bytes(), maintype="application", subtype="octet-stream", filename=path.name)
    if dryrun:
        return
    address, tls = (settings.smtp_host, settings.smtp_port), ssl.create_default_context()
    with (
        smtplib.SMTP_SSL(*address, timeout=30, context=tls)
        if settings.smtp_ssl
        else smtplib.SMTP(*address, timeout=30) as server
    ):
        if settings.smtp_starttls and not settings.smtp_ssl:
            server.starttls(context=tls)
        if settings.smtp_user:
            server.login(settings.smtp_user, settings.smtp_password)
        server.send_message(message)


class EmailOperator(BaseOperator):
    """Sends one email."""

    template_fields = ("to", "subject", "html_content", "files", "cc", "bcc", "from_email")
    template_ext = (".html",)

    def __init__(
        self,
        *,
        to: Addresses,
        subject: str,
        html_content: str,
        files: list[str] | None = None,
        cc: Addresses = None,
        bcc: Addresses = None,
        from_email: str | None = None,
        custom_headers: dict[str, Any] | None = None,
        mime_subtype: str = "mixed",
        mime_charset: str = "utf-8",
        conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.to, self.cc, self.bcc, self.from_email = to, cc, bcc, from_email
        self.subject, self.html_content, self.files = subject, html_content, files
        self.custom_headers, self.mime_charset = custom_headers, mime_charset

    def execute(self, context: Context) -> None:
        more: dict[str, Any] = {
            name: getattr(self, name) for name in ("cc", "bcc", "from_email", "custom_headers", "mime_charset")
        }
        send_email(self.to, self.subject, self.html_content, self.files, **more)
