"""The program that another interpreter runs to call a task's function. It may be an older Python, with nothing
installed. Its one argument is a folder, where it finds `call` and `arguments` and leaves `result` or `error`."""

import __future__

import ast
import importlib
import json
import os
import pickle
import sys
import traceback
from datetime import datetime
from types import ModuleType
from typing import Any


def restored(reference: Any) -> Any:
    """Return a value that was sent without its class, which may not exist here."""
    kind, value, zone = reference
    if kind != "datetime":
        return value
    try:
        import pendulum
    except ImportError:
        return datetime.fromisoformat(value)
    at = pendulum.instance(datetime.fromisoformat(value))
    return at.in_timezone(zone) if zone and zone[0] not in "+-" else at  # a bare offset is no zone's name


def defined(call: Any) -> Any:
    """Define the function without its decorators and annotations, at its own lines for the sake of tracebacks."""
    is_nested = call["source"][:1].isspace()
    tree = ast.parse("if True:\n" + call["source"] if is_nested else call["source"])
    definition: Any = tree.body[0]
    if is_nested:
        definition = definition.body[0]
    definition.decorator_list = []
    tree.body = [ast.increment_lineno(definition, call["line"] - (2 if is_nested else 1))]
    names = {"__name__": "__main__", "virtualenv_string_args": call["string_args"]}
    exec(compile(tree, call["file"], "exec", __future__.annotations.compiler_flag), names)
    return names[definition.name]


def main(folder: str) -> None:
    with open(os.path.join(folder, "call")) as file:
        call = json.load(file)
    sys.path.extend(call["path"])
    contents = {path: bytes.fromhex(source) for path, source in call["pinned"].items()}
    finder = importlib.import_module("_minisched_pinned").PinnedFinder
    finder(contents, lambda path: path.startswith(tuple(call["path"])) and "-packages/" not in path).install()
    for name in call["dag_modules"]:  # dill looks up the module of a function that it has sent
        sys.modules[name] = ModuleType(name)
    try:
        serializer = importlib.import_module(call["serializer"])
        with open(os.path.join(folder, "arguments"), "rb") as source:
            base = getattr(serializer, "Unpickler", pickle.Unpickler)
            reader = type("Reader", (base,), {"persistent_load": staticmethod(restored)})
            args, kwargs = reader(source).load()
        result = defined(call)(*args, **kwargs)
        if hasattr(result, "__await__"):
            import asyncio

            result = asyncio.run(result)
        with open(os.path.join(folder, "result"), "wb") as sink:
            serializer.dump(result, sink, protocol=4)
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        with open(os.path.join(folder, "error"), "w") as file:
            json.dump(traceback.format_exception_only(type(error), error)[-1].strip(), file)
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv.pop())
