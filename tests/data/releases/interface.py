"""Prints, as JSON, what the minisched in this interpreter offers its users. Each entry is a list of names.

Given an earlier record's file, it also tries that record's `airflow.*` names, which a module may offer only when asked.
"""

import dataclasses
import importlib
import json
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import fastapi
import typer.main

import scheduler
from scheduler.cli import app as cli
from scheduler.common.project import Settings
from scheduler.compat import airflow

app = cli.make_app()


def public_names():
    yield "module scheduler", [name for name in scheduler.__all__ if hasattr(scheduler, name)]


def airflow_names(earlier):
    """The table of paths has no fixed name or place, so all of minisched's tables are searched for such paths."""
    airflow.install()
    paths = {entry.removeprefix("module ") for entry in earlier if entry.startswith("module airflow")}
    for name, module in list(sys.modules.items()):
        if name.startswith("scheduler."):
            for table in vars(module).values():
                if type(table) in (dict, set):
                    paths.update(key for key in table if str(key).partition(".")[0] == "airflow")
    packages = {path.rsplit(".", depth)[0] for path in paths for depth in range(path.count(".") + 1)}
    for path in sorted(packages):
        try:
            module = importlib.import_module(path)
        except ImportError:
            continue
        offered = vars(module).keys() - vars(ModuleType("empty")).keys() - {"__path__"}
        names = [name for name in offered if f"{path}.{name}" not in sys.modules]
        names += [name for name in earlier.get(f"module {path}", ()) if has(module, name)]
        yield f"module {path}", names


def has(module, name):
    try:
        return hasattr(module, name)
    except ImportError:
        return False


def commands(command, name):
    words = []
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    for param in command.params:
        if param in arguments:
            spellings = [f"argument {arguments.index(param) + 1}"]
        else:
            spellings = [*param.opts, *param.secondary_opts]
        words += spellings
        words += [
            f"{spellings[0]}={getattr(choice, 'value', choice)}" for choice in param.type_descriptor.choices or ()
        ]
        if not param.required:
            words.append(f"{spellings[0]} optional")
    yield f"command {name}", words
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{name} {word}")


def settings():
    yield "settings", [f"{field.name}={field.default}" for field in dataclasses.fields(Settings)]


def routes():
    # The pages are kept out of the OpenAPI schema. Here they are wanted in it.
    for method in ("add_api_route", "include_router"):
        setattr(fastapi.APIRouter, method, always_in_schema(getattr(fastapi.APIRouter, method)))
    from scheduler.web.app import make_app

    schema = make_app(SimpleNamespace(project=SimpleNamespace(settings=SimpleNamespace(web_url=""))), "token").openapi()
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            words = [f"{param['in']} {param['name']}" for param in route.get("parameters", ())]
            words += [f"body {key}" for key in keys_in(route.get("requestBody"), schema)]
            for status, response in route["responses"].items():
                if status.startswith("2"):
                    words += [f"status {status}", *(f"answer {key}" for key in keys_in(response, schema))]
            yield f"route {method.upper()} {path}", words


def always_in_schema(method):
    return lambda *args, **options: method(*args, **options | {"include_in_schema": True})


def keys_in(part, schema):
    if isinstance(part, list):
        for item in part:
            yield from keys_in(item, schema)
    elif isinstance(part, dict):
        if "$ref" in part:
            part = schema["components"]["schemas"][part["$ref"].rpartition("/")[2]]
        for key, value in part.get("properties", {}).items():
            yield key
            yield from (f"{key}.{inner}" for inner in keys_in(value, schema))
        yield from keys_in([value for key, value in part.items() if key != "properties"], schema)


if __name__ == "__main__":
    earlier = json.loads(Path(sys.argv[1]).read_text()) if sys.argv[1:] else {}
    entries = [*public_names(), *airflow_names(earlier), *commands(typer.main.get_command(app), "minisched")]
    entries += [*settings(), *routes()]
    print(json.dumps({name: sorted(set(words)) for name, words in sorted(entries)}))
