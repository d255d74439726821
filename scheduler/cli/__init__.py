"""The command line. Each command imports what it needs when it runs, so that the others start fast."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper

from scheduler.common.errors import UserError


def main() -> None:
    # Most of a short command's time goes on imports, which make many objects and next to no garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    from scheduler.cli.app import make_app

    try:
        try:
            make_app(*sys.argv[1:2])(prog_name="minisched")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # as in `| head`
        os._exit(1)
    except UserError as error:
        from scheduler.cli.words import say

        sys.exit(f"Error: {say(error.message)}")
    except OSError as error:
        sys.exit(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
