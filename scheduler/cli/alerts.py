"""`minisched alerts`."""

import socket
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import TYPE_CHECKING

import typer

from scheduler.cli.common import group, workspace
from scheduler.cli.output import note
from scheduler.common.errors import UserError, extra
from scheduler.common.log import Log

if TYPE_CHECKING:
    from scheduler.actions.workspace import Workspace

app = group("Try the addresses that are told of failures and late runs.")


def sender(ws: "Workspace", log: Log) -> AbstractContextManager[None]:
    """Check the addresses now. Alerts go out for as long as the result is entered."""
    if not ws.project.settings.alert_urls:
        return nullcontext()
    with extra("alerts"):
        from scheduler.cli.alert_addresses import addresses
        from scheduler.cli.alert_sender import sending
    return sending(ws, addresses(ws.project.settings), log)


@app.command()
def test() -> None:
    """Send one message to each address in the setting alert_urls. Exit 1 if any didn't take it."""
    ws = workspace(connect=False)
    if not ws.project.settings.alert_urls:
        raise UserError('There is no address to tell. Set one, as in alert_urls = ["json://localhost:9000/hook"].')
    with extra("alerts"):
        from scheduler.cli.alert_addresses import addresses
    body = f"This is a test from {socket.gethostname()}. Alerts will arrive here.\n{ws.project.settings.web_url}"
    failed = False
    for to in chain.from_iterable(addresses(ws.project.settings).values()):
        if to.send("minisched: a test", body.strip()):
            print(f"Sent to {to.name}.")
        else:
            failed = True
            note(f"Error: {to.name} didn't take the message. For the cause, try it with `apprise -vv -b test URL`.")
    raise typer.Exit(failed)
