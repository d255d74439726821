"""How a child that works in the background begins and ends."""

import os
import signal
from typing import NoReturn

from scheduler.process.channel import Channel
from scheduler.process.messages import Started


def begin(channel: Channel) -> None:
    """Discard what the DAG file prints, and tell the parent which process to kill if this one gets stuck."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    channel.send(Started(os.getpid()))


def exit_with_group() -> NoReturn:
    """End this process, and any that the DAG file started as it was loaded."""
    if os.getpgid(0) == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)
