"""A DAG whose tasks reach their code in every way."""

import decimal
import functools
import importlib
import json
import logging
import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum
from pathlib import Path

import jinja2
import lib.money
from lib import shapes
from lib.money import to_dollars as convert

from scheduler import DAG, BaseOperator, BashOperator, PythonOperator, PythonSensor, task, task_group

HERE = Path(__file__).parent
CONFIG = json.loads((HERE / "config.json").read_text())
RATE = 3
TABLES = {"orders", "users", "items"}
CLIENT = jinja2.Environment(trim_blocks=True)
log = logging.getLogger(__name__)
decimal.getcontext().prec = 20


def timed(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs) + 0

    return wrapper


def scaled(factor):
    def scale():
        return factor * 2

    return scale


@functools.cache
def cached():
    return "cached"


def is_even(number):
    return number == 0 or is_odd(number - 1)


def is_odd(number):
    return number != 0 and is_even(number - 1)


def alert(context):
    print("alert")


class Color(Enum):
    RED = "r"


@dataclass
class Settings:
    limit: int = 10


class Base(BaseOperator):
    def helper(self):
        return "base"


class Custom(Base):
    """An operator of the project's own."""

    template_fields = ("sql",)
    template_ext = (".sql",)
    batch = 100

    def __init__(self, sql, **kwargs):
        super().__init__(**kwargs)
        self.sql = sql

    def execute(self, context):
        return self.helper()


with DAG(
    "d",
    schedule="@daily",
    start_date=datetime(2026, 1, 1),
    tags=["a"],
    default_args={"owner": "ann", "retries": 1},
    params={"region": "eu"},
    user_defined_macros={"shout": lambda text: text.upper()},
) as dag:

    @task(retries=2, pool="default_pool")
    def constant():
        """Uses a constant."""
        log.info("at %s", HERE)  # a comment
        return f"{RATE:>4} {sorted(TABLES)}"

    @task
    def shadowing(RATE=1):
        return RATE

    @task
    @timed
    def decorated():
        return 1

    @task
    def by_alias():
        return convert(1200)

    @task
    def by_module():
        return lib.money.to_euros(1200)

    @task
    def late():
        from lib.heavy import crunch

        return crunch()

    @task
    def late_module():
        from lib import heavy

        return heavy.REGISTRY["one"]()

    @task
    def by_name(name):
        return importlib.import_module(f"jobs.{name}").run()

    @task
    def of_classes():
        return shapes.Square(2).area(), Settings().limit, Color.RED.value

    @task
    def of_libraries():
        return CLIENT.from_string("x").render(), cached(), is_even(4)

    @task
    def takes(value):
        return value

    @task.bash
    def script():
        return "run.sh"

    @task_group
    def each(item):
        takes.override(task_id="inner")(item)

    first = constant()
    shadowing(), decorated(), by_alias(), by_module(), late(), late_module(), by_name("a")
    of_classes(), of_libraries(), script()
    takes(first)
    takes.override(task_id="mapped", execution_timeout=timedelta(hours=1)).expand(value=[1, 2])
    each.expand(item=["x", "y"])
    PythonOperator(task_id="double", python_callable=scaled(2), on_failure_callback=alert)
    PythonOperator(task_id="triple", python_callable=scaled(3))
    PythonOperator(task_id="partial", python_callable=functools.partial(max, 4, 5))
    PythonOperator(task_id="configured", python_callable=print, op_args=[CONFIG["size"], datetime.now()])
    for name, function in {"left": lambda: "left", "right": lambda: "right"}.items():
        PythonOperator(task_id=name, python_callable=function)
    PythonSensor(task_id="sensor", python_callable=bool, poke_interval=60, timeout=600)
    shell = BashOperator(task_id="shell", bash_command=f"ls {HERE} {{{{ ds }}}}", env={**os.environ, "MODE": "a"})
    macro = BashOperator(task_id="macro", bash_command="echo {{ shout(ds) }}", doc_md="Shouts.")
    BashOperator(task_id="plugin", bash_command="echo {{ macros.own.today() }}")
    BashOperator(task_id="dbt", bash_command="dbt run", source_files=["models/**"])
    Custom(task_id="query", sql="sql/load.sql", trigger_rule="all_success")
    shell >> macro
