"""Notifiers: callbacks with templated fields."""

import sys
from typing import Any

from scheduler.sdk.execution import outside_text
from scheduler.sdk.execution.context import Context, is_running
from scheduler.sdk.execution.rendering import Templater
from scheduler.sdk.execution.variables import LoggingMixin


class BaseNotifier(Templater, LoggingMixin):
    """Give one as a callback. A subclass sends its message in `notify`, by when its `template_fields` are rendered."""

    _made_by: Any = None  # the code that made it, if that was while a task ran

    def __init__(self, context: Context | None = None) -> None:
        self.context = context or {}
        if is_running():
            # A callback function has made it, and may have pasted conf or an XCom into its fields.
            frame = sys._getframe()
            while frame.f_back and frame.f_code.co_name == "__init__":
                frame = frame.f_back
            self._made_by = [frame.f_code, [frame.f_globals.get(name) for name in frame.f_code.co_names]]

    def notify(self, context: Context) -> None:
        if not hasattr(self, "async_notify"):
            raise NotImplementedError(f"{type(self).__name__} has no notify method")
        import asyncio

        asyncio.run(self.async_notify(context))

    def written_in_file(self) -> Any:
        return [type(self), self._made_by]

    def __call__(self, context: Context) -> None:
        # One notifier may serve several events, and each starts from the fields as they were written.
        written = vars(self).setdefault("_written", {name: getattr(self, name) for name in self.template_fields})
        for name, value in written.items():
            setattr(self, name, value)
        self.values_from_tasks = outside_text.received if self._made_by else ()
        context = type(context)({**context, **written}) if isinstance(context, dict) else context
        self.render_template_fields(context)
        self.notify(context)
