"""Projects as releases stored them, and the questions that are put alike to a release and to today's code."""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import httpx
import psutil

from tests.support.postgres import find_binaries
from tests.support.servers import http_api
from tests.support.site import until

RELEASES = Path(__file__).parents[1] / "data/releases"
DAY = "2026-01-01"
_CLAIM_BYTES = 4096


def recorded_releases():
    return sorted(path.parent.name for path in RELEASES.glob("*/interface.json"))


def interface(python, *earlier_record):
    return json.loads(subprocess.check_output([python, "-P", RELEASES / "interface.py", *earlier_record]))


def one_entry_a_line(entries):
    lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _local_facts(site):
    """Return what differs from one machine or folder to the next, by the placeholder that is stored for it."""
    facts = {"<HOME>": str(site.home), "<HOST>": socket.gethostname(), "<BOOT>": f"{int(psutil.boot_time()):x}"}
    # With these, the DAG files look unchanged, so the specs that the release stored are the ones in use.
    for path in (site.home / "dags").glob("*.py"):
        stat = path.stat()
        facts[f"<FINGERPRINT {path.name}>"] = f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}:{stat.st_ino}"
    return facts


def _portable(text, site):
    for placeholder, fact in _local_facts(site).items():
        text = re.sub(rf"(?<![\w-]){re.escape(fact)}(?![\w-])", placeholder, text)
    return text


def _local(text, site):
    for placeholder, fact in _local_facts(site).items():
        text = text.replace(placeholder, fact)
    return text


class Snapshot:
    def __init__(self, release, database):
        self.database = database
        self.folder = RELEASES / release / database

    def read(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def write(self, name, entries):
        self.folder.mkdir(exist_ok=True)
        (self.folder / name).write_text(one_entry_a_line(entries), encoding="utf-8")

    def save(self, site):
        state = site.home / ".minisched"
        files = {}
        kept = site.home / "minisched.toml", site.home / "tokens.json", state / "fernet.key"
        for path in sorted([*kept, *state.glob("logs/*/*/*")]):
            files[str(path.relative_to(site.home))] = _portable(path.read_text(), site)
        for path in sorted(state.glob("attempts/*")):
            content = str(path.readlink()) if path.is_symlink() else path.read_text().rstrip(" ")
            files[_portable(str(path.relative_to(site.home)), site)] = _portable(content, site)
        self.write("files.json", files)
        (self.folder / "database.sql").write_text(_portable(self._dump(site), site), encoding="utf-8")

    def _dump(self, site):
        if self.database == "sqlite":
            with closing(sqlite3.connect(site.home / ".minisched/minisched.db")) as connection:
                return "\n".join(connection.iterdump()) + "\n"
        command = [find_binaries() / "pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000"]
        dump = subprocess.check_output([*command, site.env["MINISCHED_DATABASE_URL"]], text=True)
        # What is left out names the server's version, or is meant for psql.
        noise = ("--", "SET ", "\\", "COMMENT ON SCHEMA")
        return "".join(line for line in dump.splitlines(keepends=True) if line.strip() and not line.startswith(noise))

    def restore(self, site):
        shutil.copytree(self.folder.parent / "dags", site.home / "dags", dirs_exist_ok=True)
        (site.home / "waiting").mkdir()
        site.touch("go")
        for name, content in self.read("files.json").items():
            path = site.home / _local(name, site)
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.name == ".epoch":
                path.symlink_to(content)
            elif path.parent.name == "attempts":
                path.write_text(_local(content, site).ljust(_CLAIM_BYTES))
            else:
                path.write_text(_local(content, site), encoding="utf-8")
        dump = _local((self.folder / "database.sql").read_text(encoding="utf-8"), site)
        if self.database == "sqlite":
            with closing(sqlite3.connect(site.home / ".minisched/minisched.db")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(dump)
        else:
            import psycopg

            with psycopg.connect(site.env["MINISCHED_DATABASE_URL"]) as connection:
                connection.execute(dump)


def _answers(site, commands):
    """Return the exit status and the output of each command."""
    answers = {}
    for command in commands:
        with chdir(site.home):  # `dags check` prints relative paths.
            done = site.call(command)
        assert done.out or done.status == 0, (command, done)
        out = _portable(done.out, site)
        answers[command] = {"status": done.status, "out": json.loads(out) if command.endswith("-o json") else out}
    return answers


def _has_restated(site):
    """The first release knew no edges between DAGs, range runs, marks, assets, alerts or named tokens."""
    return (site.home / "dags/restated.py").exists()


def _questions_about_work(site):
    yield "backfill list -o json"
    for backfill in site.rows("backfill list")[::-1]:
        yield f"backfill show {backfill['id']} -o json"
    if _has_restated(site):
        yield "assets list -o json"
        for dag_id in ("source", "mart", "report", "ranged", "loaded", "left_stale", "partly"):
            yield f"dags gaps {dag_id} -o json"
    yield "dags list-runs -o json"
    for run in site.rows("dags list-runs"):
        yield f"tasks states-for-dag-run {run['dag_id']} {run['run_id']} -o json"


def _without(value, keys):
    if isinstance(value, dict):
        return {key: None if key in keys else _without(item, keys) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    return value


_WHEN_IT_RAN = {"start_date", "end_date", "created_at", "ended_at", "run_after"}
_DEPEND_ON_THE_CLOCK = {"runs_per_hour", "seconds_left", "duration"}  # Only their keys are compared.
_END_WITH_ADVICE = {"message", "warnings"}  # Only their first sentences are compared.


def read_with_commands(site):
    commands = [
        "dags list -o json",
        "dags list-import-errors -o json",
        "dags check -o json",
        "dags gaps half_done -o json",
        "dags why brittle -o json",
        "tasks list history -o json",
        "variables list -o json",
        "variables get city",
        "connections list -o json",
        "connections get warehouse -o json",
        "pools list -o json",
        "pools get warehouse -o json",
        "status -o json",
        f"tasks logs history show {DAY}",
        f"tasks logs history flaky {DAY} --try 1",
        f"tasks logs history flaky {DAY} --try 2",
        f"tasks logs history double {DAY} --map-index 1",
        "tasks logs half_done load 2026-01-02",
        f"backfill create --dag-id history --from-date {DAY} --to-date 2026-01-03 --dry-run -o json",
        "db clean --clean-before-timestamp 2999-01-01 --dry-run -o json",
    ]
    if _has_restated(site):
        commands += ["tokens list -o json", "audit list -o json", "dags lineage -o json"]
    if site.rows("dags list-runs remote"):
        commands.append(f"tasks logs remote t {DAY}")
    return _answers(site, [*commands, *_questions_about_work(site)])


@contextmanager
def web_address(site):
    web = site.start("web", env=site.env | {"MINISCHED_WEB_PORT": "0", "MINISCHED_WEB_TOKEN": "token-for-this-test"})
    yield until(lambda: re.search(r"http://127.0.0.1:\d+", web.text))[0]
    web.terminate()
    web.wait()


def read_with_api(site):
    run = "dags/history/dagRuns/scheduled__2026-01-01T00:00:00+00:00"
    paths = ["dags", "backfills?dag_id=brittle", "backfills/2", "dags/half_done/dagRuns", run, f"{run}/taskInstances"]
    headers = {"Authorization": "Bearer token-for-this-test"}
    tokens = {}
    if _has_restated(site):
        paths += ["assets", "assets/events", "backfills/7", "dags/ranged/dagRuns"]
        tokens = json.loads((site.home / "tokens.json").read_text())
    options = {"headers": headers, "trust_env": False, "timeout": 40}
    with web_address(site) as address, httpx.Client(base_url=f"{address}/api/v2", **options) as client:
        answers = {path: json.loads(_portable(client.get(path).raise_for_status().text, site)) for path in paths}
        for name, secret in tokens.items():
            own = {"Authorization": f"Bearer {secret}"}
            read, write = (
                client.get("dags", headers=own),
                client.patch("dags/killed", json={"is_paused": True}, headers=own),
            )
            answers[f"what the token {name} may do"] = {"read": read.status_code, "write": write.status_code}
    return answers


def finish(site, broker=None):
    """Have a scheduler finish the work in flight, and return all that shows how it went."""
    if broker:
        site.set(executor="celery", broker_url=broker.url)
        worker = site.start("worker --log-format json")
        until(lambda: worker.events("worker_ready"))
    site.ok("backfill update 1 --max-failures 2")
    site.ok("backfill unpause 1")
    site.ok(f"tasks clear history -t ^show -s {DAY} -e {DAY} -y")  # It reads the stored XComs and secrets again.
    with http_api() as hook:
        if _has_restated(site):
            site.set(alert_urls=f"json://127.0.0.1:{hook.server_port}/")
        log = [json.loads(line) for line in site.until_idle().splitlines()]
        site.env.pop("MINISCHED_ALERT_URLS", None)

    answers = _without(_answers(site, _questions_about_work(site)), _WHEN_IT_RAN)
    answers |= _answers(site, [f"tasks logs history show {DAY} --try 2"])
    for day in (3, 4, 6):
        answers[f"loaded on day {day}"] = site.log("load", f"2026-01-0{day}", dag_id="half_done")
    if _has_restated(site):
        told = " ".join(message["message"] for message in hook.posted)
        answers["the alerts name"] = {dag_id: dag_id in told for dag_id in ("late", "mart", "ranged")}
    answers["told by the callback"] = site.lines("told")
    for entry in log:
        if entry["event"] in ("scheduler_started", "task_started", "task_ended", "run_ended", "backfill_ended"):
            answers.setdefault(f"keys of the event {entry['event']}", {}).update(dict.fromkeys(sorted(entry)))
    return answers


def steer(site):
    """Return what the commands that change something print."""
    new = site.rows("backfill list")[0]["id"] + 1
    commands = [
        "dags pause history -o json",
        "dags unpause history -o json",
        "dags trigger steered -l 2026-01-02 -o json",
        "backfill create --dag-id killed --from-date 2026-01-04 --to-date 2026-01-05 -o json",
        f"backfill pause {new} -o json",
        f"backfill update {new} --max-active-runs 1 -o json",
        f"backfill unpause {new} -o json",
        f"backfill cancel {new} -o json",
        "backfill retry 1 -o json",
        f"tasks mark steered marked_failed {DAY} success -o json",
        "tasks clear history -t ^flaky --only-failed -y -o json",
    ]
    answers = _answers(site, commands)
    if _has_restated(site):  # The cascade's failed day is mended, and what it blocked must follow.
        site.ok("backfill retry 7")
        site.ok(f"dags trigger rates -l {DAY}")  # The update of the other asset is pending.
        site.until_idle()
        (run,) = site.rows("dags list-runs on_both")
        answers["the pending asset event"] = site.log("show", run["run_id"], dag_id="on_both")
        answers |= _answers(site, ["backfill show 7 -o json", "dags gaps report -o json"])
    return _without(answers, _WHEN_IT_RAN)


def differences(promised, given, where="", key=None):
    """Yield each place where the answer departs from the recorded one. It may have more keys."""
    if key in _DEPEND_ON_THE_CLOCK:
        return
    if where == "[dags check -o json][out]" and isinstance(given, list):  # It may have new kinds of warning.
        rules = {row["rule"] for row in promised}
        given = [row for row in given if row["level"] == "error" or row["rule"] in rules]
    if isinstance(promised, dict) and isinstance(given, dict):
        for name, value in promised.items():
            if name in given:
                yield from differences(value, given[name], f"{where}[{name}]", name)
            else:
                yield f"{where} has lost the key {name!r}"
    elif isinstance(promised, list) and isinstance(given, list) and len(promised) == len(given):
        for index, pair in enumerate(zip(promised, given, strict=True)):
            yield from differences(*pair, f"{where}[{index}]", key)
    elif key in _END_WITH_ADVICE and isinstance(promised, str) and isinstance(given, str):
        yield from differences(promised.partition(". ")[0], given.partition(". ")[0], where)
    elif key == "reason" and isinstance(promised, str) and "(s)" in promised:  # In the records, each such count is 1.
        yield from differences(promised.replace("(s) were", " was").replace("(s)", ""), given, where)
    elif promised != given or isinstance(promised, bool) != isinstance(given, bool):
        yield f"{where} was {promised!r}, and is {given!r}"
