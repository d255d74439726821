"""What `scheduler --web` starts: the server, on the socket that it is handed, until its input ends."""

import os
import socket
import sys
import threading

from scheduler.actions.workspace import Workspace
from scheduler.common.project import find_project
from scheduler.web.server import serve


def _end_with_scheduler() -> None:
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=_end_with_scheduler, daemon=True).start()
serve(Workspace.open(find_project(), lambda _: None), socket.socket(fileno=int(sys.argv[1])))
