"""Refuses an option that takes one value and is given twice, of which the parser would keep only the last."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup, TyperOption


class OneValueGroup(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            # Other faults are left to the real reading, which comes next.
            trial = command.context_class(command, ctx, name, resilient_parsing=True, **command.context_settings)
            _, _, given = command.make_parser(trial).parse_args(list(rest))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                    trial.fail(f"{max(option.opts, key=len)} is given {times} times, and takes one value.")
        return name, command, rest
