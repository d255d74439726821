"""What templates see as `macros`."""

import json
import random as _random
import time
import uuid
from datetime import datetime, timedelta

import dateutil.parser
import dateutil.relativedelta
import dateutil.tz
import pendulum

from scheduler.sdk.execution import plugins

__all__ = ["datetime", "dateutil", "json", "random", "time", "timedelta", "uuid"]

random = _random.random


def ds_add(ds: str, days: int) -> str:
    return (datetime.strptime(str(ds), "%Y-%m-%d") + timedelta(days=days)).strftime("%Y-%m-%d")


def ds_format(ds: str, input_format: str, output_format: str) -> str:
    return datetime.strptime(str(ds), input_format).strftime(output_format)


def datetime_diff_for_humans(dt: datetime, since: datetime | None = None) -> str:
    return pendulum.instance(dt).diff_for_humans(pendulum.instance(since) if since else None)


def __getattr__(name: str) -> object:
    found = None if name.startswith("_") else plugins.macros_of(name)
    if found is None:
        raise AttributeError(f"there is no macro or plugin {name!r}")
    return found
