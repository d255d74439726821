"""What code versions cost: reading files, storing deploys, taking one into use, and finding what is outdated.

    python -m benchmarks.versions [--postgres] [--only parse storage deploy outdated] [--beside OTHER_MINISCHED]

It prints JSON lines. `--beside` names another install's command, whose reading of the same files is timed in turn.
"""

import argparse
import json
import random
import shutil
import statistics
import time
from contextlib import closing, nullcontext
from datetime import UTC, datetime

from benchmarks.restating import project, seconds, with_history
from scheduler.actions.versions import why_outdated
from scheduler.catalog.publish import Publisher
from scheduler.catalog.readers import Readers
from scheduler.common.instants import utcnow
from scheduler.core.model.spans import Spans
from scheduler.core.windows.lineage import Lineage
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.store import dags
from scheduler.store.database import Database
from tests.support.postgres import Cluster
from tests.support.site import EXE, until

DAG_FILES, HELPERS = 20, 80
DAG_FILE = """
{imports}
EDIT = 0
with DAG("d{index}", schedule="@daily", start_date=START):
    @task
    def extract(ds):
        return helper{index}.step0(ds) + EDIT
    @task
    def transform(rows):
        return [{calls}]
    transform(extract()) >> BashOperator(task_id="load", bash_command="load {{{{ ds }}}}")
"""
FUNCTION = '''
def step{index}(rows, limit={limit}):
    """One step of the work."""
    kept = [row for row in rows if len(row) > limit + EDIT]
    return {{"count": len(kept), "name": "{name}"}}
'''


def write_project(site, helpers_each):
    """Each helper has 50 lines, and each DAG file imports so many of them."""
    dice = random.Random(1)
    for index in range(HELPERS):
        steps = (FUNCTION.format(index=at, limit=dice.randrange(99), name=dice.randbytes(8).hex()) for at in range(10))
        site.write("EDIT = 0\n" + "".join(steps), f"lib/helper{index}.py", header="")
    for index in range(DAG_FILES):
        used = [index, *dice.sample(range(DAG_FILES, HELPERS), min(helpers_each, HELPERS - DAG_FILES))]
        imports = f"from lib import {', '.join(f'helper{at}' for at in used)}"
        calls = ", ".join(f"helper{at}.step1(rows)" for at in used[:4])
        site.write(DAG_FILE.format(index=index, imports=imports, calls=calls), f"d{index}.py")


def parse(_, beside):
    """Return the seconds of a first `dags list`, of 20 files with helpers and of 300 with shell tasks."""
    found = {}
    for name in ("helpers", "shells"):
        with project(None, "") as site:
            write_project(site, 7) if name == "helpers" else [site.bash_dag("true", f"d{at}") for at in range(300)]
            took = {exe: [] for exe in filter(None, [EXE, beside])}
            for site.executable in [*took] * 5:
                shutil.rmtree(site.home / ".minisched")
                site.run("db migrate")
                took[site.executable].append(seconds(site, "dags list"))
            found[name] = [statistics.median(times) for times in took.values()]
    return found


def storage(cluster, _):
    """Return the MiB that 1,000 deploys add, each of one line in one of 100 files. They are published as read."""
    with project(cluster, "") as site, closing(Launcher(site.project)) as launcher, closing(Events()) as events:
        write_project(site, 7)
        db, dice, stamps = Database(site.project), random.Random(2), {}
        size = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        size = "SELECT pg_database_size(current_database())" if cluster else size
        files, paths = sorted((site.home / "dags").rglob("*[0-9].py")), [f"d{at}.py" for at in range(DAG_FILES)]
        before = site.sql(size)[0][0]
        for deploy in range(1001):
            with db.write() as tx:
                publisher = Publisher(tx, site.project, dags.files(tx), utcnow(), lambda *_, **__: None)
                for reading in Readers(site.project, launcher, events).read_all(paths):
                    publisher.publish(reading, ())
                    stamps[reading.path] = reading.stamps
            file = dice.choice(files)
            file.write_text(file.read_text().replace("EDIT = ", f"EDIT = {deploy} + ", 1))
            paths = [path for path in stamps if str(file) in stamps[path]]
        versions = site.sql("SELECT count(*) FROM dag_version")[0][0]
        return {"mib": round((site.sql(size)[0][0] - before) / 2**20, 1), "versions": versions}


def deploy(cluster, _):
    """Return the seconds from the last write of a deploy until it is the DAG's version."""
    with project(cluster, "") as site:
        write_project(site, 7)
        scheduler, took = site.scheduler(), []
        until(lambda: len(scheduler.events("dag_found")) == DAG_FILES)
        for turn in range(10):
            file = site.home / "dags/lib/helper0.py"
            file.write_text(file.read_text().replace("EDIT = ", f"EDIT = {turn} + ", 1))
            began = time.monotonic()
            until(lambda turn=turn: len(scheduler.events("dag_changed")) > turn)
            took.append(round(time.monotonic() - began, 2))
        return {"median_s": statistics.median(took), "most_s": max(took)}


def outdated(cluster, _):
    with project(cluster, "declare('hours', '@hourly', datetime(2014, 1, 1))") as site:
        with_history(site, datetime(2014, 1, 1, tzinfo=UTC))
        file = site.home / "dags/d.py"
        file.write_text(file.read_text().replace('"true"', '"true; true"'))
        site.ok("dags list")
        with Database(site.project).read() as tx:
            began = time.monotonic()
            found = why_outdated(Lineage.load(tx), "hours", Spans.of())
            return {"windows": found.count, "seconds": round(time.monotonic() - began, 2)}


def main():
    cases = {case.__name__: case for case in (parse, storage, deploy, outdated)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--beside")
    arguments = parser.parse_args()
    with closing(Cluster(durable=True)) if arguments.postgres else nullcontext() as cluster:
        for name in arguments.only:
            print(json.dumps({name: cases[name](cluster, arguments.beside)}), flush=True)


if __name__ == "__main__":
    main()
