"""Email, through an SMTP connection or the `smtp_*` settings."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from scheduler.common.errors import UserError
from scheduler.sdk import host
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments
from scheduler.sdk.exceptions import NotDefined, TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.variables import Connection

if TYPE_CHECKING:
    from email.message import EmailMessage

_DEFAULT_CONNECTION = "smtp_default"
Addresses = str | Iterable[str] | None


@dataclass(frozen=True)
class _Server:
    host: str
    port: int
    ssl: bool
    starttls: bool
    user: str | None
    password: str | None
    extra: dict[str, Any] = field(default_factory=dict)


def _find_server(conn_id: str | None) -> _Server:
    """A connection that is named wins over the settings, and those over the default connection."""
    given = host.settings()
    login = given.smtp_user, given.smtp_password
    server = _Server(given.smtp_host, given.smtp_port, given.smtp_ssl, given.smtp_starttls, *login)
    if server.host and not conn_id:
        return server
    try:
        connection = Connection.get(conn_id or _DEFAULT_CONNECTION)
    except NotDefined:
        if not server.host:
            name = conn_id or _DEFAULT_CONNECTION
            raise TaskError(f"there is no mail server. Add the connection {name!r}, or set smtp_host.") from None
        logging.getLogger("airflow.task").warning("There is no connection %r, so smtp_host is used.", conn_id)
        return server
    extra = connection.extra_dejson
    server = replace(server, user=connection.login, password=connection.password, extra=extra)
    if connection.host:
        ssl = str(extra.get("disable_ssl")).lower() not in ("true", "1")
        starttls = str(extra.get("disable_tls")).lower() not in ("true", "1")
        return replace(server, host=connection.host, port=connection.port or 0, ssl=ssl, starttls=starttls)
    if not server.host:  # as in Airflow 2, a connection may hold only the login
        raise TaskError(f"the connection {connection.conn_id!r} has no host, and smtp_host is not set.")
    return server


def has_server(conn_id: str | None) -> bool:
    try:
        return bool(host.settings().smtp_host or _find_server(conn_id))
    except (TaskError, UserError):
        return False


def mails_on(task: BaseOperator, event: str) -> bool:
    return bool(task.email and getattr(task, f"email_on_{event}", False))


def _listed(addresses: Addresses) -> str:
    items = re.split("[,;]", addresses) if isinstance(addresses, str) else addresses or ()
    return ", ".join(filter(None, map(str.strip, items)))


def build_mime_message(
    mail_from: str | None,
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    cc: Addresses = None,
    bcc: Addresses = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    custom_headers: dict[str, Any] | None = None,
) -> tuple["EmailMessage", list[str]]:
    """Return a message, and all the addresses that it goes to."""
    from email.message import EmailMessage
    from email.utils import formatdate, getaddresses

    message = EmailMessage()
    headers = {"From": mail_from, "To": _listed(to), "Cc": _listed(cc), "Bcc": _listed(bcc)}
    for name, value in (headers | {"Subject": subject, "Date": formatdate()} | (custom_headers or {})).items():
        if value:
            message[name] = " ".join(str(value).split())
    recipients = getaddresses([message[name] for name in ("To", "Cc", "Bcc") if name in message])
    del message["Bcc"]
    message.set_content(html_content, subtype="html", charset=mime_charset)
    for path in map(Path, files or ()):
        message.add_attachment(path.read_bytes(), maintype="application", subtype="octet-stream", filename=path.name)
    return message, [address for _, address in recipients]


def send_email(
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    dryrun: bool = False,
    cc: Addresses = None,
    bcc: Addresses = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str | None = None,
    custom_headers: dict[str, Any] | None = None,
    *,
    from_email: str | None = None,
    **_: Any,
) -> None:
    import smtplib
    import ssl

    if dryrun:
        return
    server = _find_server(conn_id)
    sender = from_email or server.extra.get("from_email") or host.settings().smtp_mail_from
    message, recipients = build_mime_message(
        sender, to, subject, html_content, files, cc, bcc, mime_subtype, mime_charset, custom_headers
    )
    tls = ssl.create_default_context()
    timeout = float(server.extra.get("timeout", 30))
    if server.ssl:
        client: smtplib.SMTP = smtplib.SMTP_SSL(server.host, server.port, timeout=timeout, context=tls)
    else:
        client = smtplib.SMTP(server.host, server.port, timeout=timeout)
    with client:
        if server.starttls and not server.ssl:
            client.starttls(context=tls)
        if server.user:
            client.login(server.user, server.password or "")
        if refused := client.send_message(message, to_addrs=recipients):
            raise TaskError(f"the mail server took the message, but not for {', '.join(refused)}")


class EmailOperator(BaseOperator):
    """Sends one email."""

    template_fields: Sequence[str] = ("to", "subject", "html_content", "files", "cc", "bcc", "from_email")
    template_fields = (*template_fields, "custom_headers", "mime_subtype", "mime_charset", "conn_id")
    template_ext = (".html",)

    def __init__(
        self,
        *,
        to: Addresses,
        subject: str | None = None,
        html_content: str | None = None,
        files: list[str] | None = None,
        cc: Addresses = None,
        bcc: Addresses = None,
        from_email: str | None = None,
        custom_headers: dict[str, Any] | None = None,
        mime_subtype: str = "mixed",
        mime_charset: str = "utf-8",
        conn_id: str | None = None,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.to = to
        self.cc = cc
        self.bcc = bcc
        self.from_email = from_email
        self.subject = subject
        self.html_content = html_content
        self.files = files
        self.custom_headers = custom_headers
        self.conn_id = conn_id
        self.mime_subtype = mime_subtype
        self.mime_charset = mime_charset

    def execute(self, context: Context) -> None:
        subject, html = self._text("subject", context), self._text("html_content", context)
        names = "cc", "bcc", "mime_charset", "conn_id", "custom_headers", "from_email"
        send_email(self.to, subject, html, self.files, **{name: getattr(self, name) for name in names})

    def _text(self, name: str, context: Context) -> str:
        """Return a field, or else render the template file that the connection names for it."""
        if (given := getattr(self, name)) is not None:
            return str(given)
        if not (path := _find_server(self.conn_id).extra.get(f"{name}_template")):
            raise TaskError(f"it has no {name}, and its connection has no {name}_template.")
        return str(self.get_template_env().from_string(Path(path).read_text()).render(context))
