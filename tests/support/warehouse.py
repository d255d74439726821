"""A warehouse whose tasks compute real values from what they read, and an oracle that rebuilds it from nothing.

Data is kept by half day, so that it means the same under each schedule. `src` has new values each time that it loads.

    src (load_a, load_b >> merge) >> mart (build >> report, all_done) >> total (prepare >> add, depends_on_past)
                                                                      >> wide (three days at once)
                                                                      >> sensed (sensor >> load >> notify, and audit)
"""

import itertools
import zlib
from datetime import timedelta

from scheduler import DAG, BashOperator, ExternalTaskSensor, Upstream
from scheduler.actions import dags
from scheduler.actions.staleness import stale_windows
from scheduler.actions.stored import StoredData
from scheduler.admin import retiring
from scheduler.common.codec import encode
from scheduler.common.task_waits import AwaitedRuns, TaskWait, TriggerSpec
from scheduler.common.workloads import Result
from scheduler.core.model.records import Read
from scheduler.core.model.spans import Spans
from scheduler.core.runs import store as runs
from scheduler.core.windows import outdated
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from tests.support.sim import at

DAY, HALF = timedelta(days=1), timedelta(hours=12)
PATIENCE = timedelta(minutes=5)  # of a sensor
START, DAYS = at("2026-01-05"), 6
TASKS = {
    "src": ["load_a", "load_b", "merge"],
    "mart": ["build", "report"],
    "total": ["prepare", "add"],
    "wide": ["roll"],
    "sensed": ["sensor", "load", "notify", "audit"],
}
SENSORS = {
    "fixed": {"execution_delta": DAY},
    "function": {"execution_date_fn": lambda date: date - DAY},
    "template": {"execution_delta": DAY, "external_dag_id": "{{ params.upstream }}"},
}


def halves(start, end):
    return [start + index * HALF for index in range((end - start) // HALF)]


def digest(*values):
    return zlib.crc32(repr(values).encode())


class Warehouse:
    def __init__(self, sim, dice):
        self.sim, self.dice = sim, dice
        sim.now = START + DAYS * DAY
        self.ids = {name: name for name in TASKS}  # A rename changes a DAG's id, and not its data.
        self.schedules = {"src": dice.choice(["@daily", "0 */12 * * *"]), "mart": "@daily"}
        self.sensor = dice.choice(sorted(SENSORS))
        self.options = {name: {"max_active_runs": dice.choice([1, 2, 16])} for name in TASKS}
        for name in ("src", "mart", "total"):
            self.options[name]["max_windows_per_run"] = dice.choice([1, 3])
        self.code = {name: dict.fromkeys(tasks, 0) for name, tasks in TASKS.items()}  # today's, for each task
        self.versions = {}  # the code of each
        self.accepted = set()
        self.data = {}  # by DAG, task and half day
        self.given = set()  # the values that came from outside, which a rebuild takes as they are
        self.confs = {}  # of each backfill, by its id and the DAG that it names
        self.made_from = {}  # for each value, its code, and which writing of each input it read
        self.edited = set()  # Their schedules have changed, and a window that has no run of its own runs whole.
        self.needless = set()  # the values that were made again from just the same
        self._writings = {}
        self._new = itertools.count()
        self._results = {}
        self._version_of = {}  # by run, until it is cleared
        self._seen = 0
        self.stored = StoredData(sim.project)
        self.stored.own = self.stored.real = sim.ws
        for name in TASKS:
            self.deploy(name)
            if dice.random() < 0.9:
                dags.unpause(sim.ws, name)

    # The DAG files

    def deploy(self, name):
        ids = self.ids
        schedule = 3 * DAY if name == "wide" else self.schedules.get(name, "@daily")
        reads = {"mart": [Upstream(ids["src"], lookback=DAY)], "total": [ids["mart"]], "wide": [ids["mart"]]}
        options = {"schedule": schedule, "start_date": START + DAY * (name == "sensed"), "catchup": True}
        with DAG(
            ids[name], depends_on=reads.get(name, []), auto_register=False, **options, **self.options[name]
        ) as dag:
            special = {"report": {"trigger_rule": "all_done"}, "add": {"depends_on_past": True}}
            task = {
                each: BashOperator(task_id=each, bash_command=f"true {self.code[name][each]}", **special.get(each, {}))
                for each in TASKS[name]
                if each != "sensor"
            }
            if name == "src":
                [task["load_a"], task["load_b"]] >> task["merge"]
            elif name == "sensed":
                sensor = ExternalTaskSensor(task_id="sensor", **{"external_dag_id": ids["mart"]} | SENSORS[self.sensor])
                sensor >> [task["load"], task["audit"]]
                task["load"] >> task["notify"]
            elif len(task) > 1:
                task[TASKS[name][0]] >> task[TASKS[name][1]]
        self.sim.deploy(dag, path=f"{name}.py")
        self.versions[self.sim.ws.dag(ids[name])[0].code_version] = dict(self.code[name])

    def rename(self, name):
        old, self.ids[name] = self.ids[name], f"{name}{next(self._new)}"
        for each in TASKS:
            self.deploy(each)
        retiring.rename(self.sim.ws, old, self.ids[name])

    def name_of(self, dag_id):
        return dag_id.rstrip("0123456789")

    # What the tasks compute

    def compute(self, code, name, task_id, half, read):
        """Return a task's value for a half day. `read` gives another task's."""
        return task_id != "sensor" and digest(code[task_id], self._input(name, task_id, half, read))

    def _input(self, name, task_id, half, read):
        match name, task_id:
            case "src", "merge":
                return digest(read("src", "load_a", half), read("src", "load_b", half))
            case "mart", "build":
                return digest([read("src", "merge", each) for each in (half, half - DAY) if each >= START])
            case "total", "prepare":
                return digest(read("mart", "report", half))
            case "total", "add":
                earlier = [key[2] for key in self.data if key[:2] == ("total", "add") and key[2] < half]
                return digest(read("total", "prepare", half), earlier and read("total", "add", max(earlier)))
            case "wide", "roll":
                first = half - (half - START) % (3 * DAY)
                return digest([read("mart", "report", each) for each in halves(first, first + 3 * DAY)])
            case "sensed", "load" | "audit":
                return digest(read("mart", "report", half - (half - START) % DAY - DAY))
        return digest(read(name, {"report": "build", "notify": "load"}[task_id], half))

    def load_from_outside(self, name, task_ids, start, end):
        for key in itertools.product([name], task_ids, halves(start, end)):
            self.data[key] = f"value {next(self._new)}"
            self.given.add(key)
            self.made_from.pop(key, None)
            self._writings[key] = next(self._new)

    def spoil(self, name, task_id, start, end):
        for half in halves(start, end):
            self.data[name, task_id, half] = f"rubbish {next(self._new)}"
            self.given.discard((name, task_id, half))
            self.accepted.discard((name, task_id, half))
            self.made_from.pop((name, task_id, half), None)
            self._writings[name, task_id, half] = next(self._new)

    def _begin(self, workload):
        """A task reads as it starts, and its own data is rubbish until it has succeeded."""
        name, task_id = self.name_of(workload.dag_id), workload.task_id
        window = workload.data_interval_start, workload.data_interval_end
        before = {half: self.made_from.get((name, task_id, half)) for half in halves(*window)}
        self.spoil(name, task_id, *window)
        code, values, sources = self.versions[workload.code_version], {}, {}
        self._results[workload.token] = values, sources
        for half in halves(*window):
            key = name, task_id, half
            sources[key] = {"code": code[task_id]}

            def read(*other, seen=sources[key]):
                seen[other] = self._writings.get(other)
                return values.get(other, self.data.get(other))

            if not task_id.startswith("load_"):
                values[key] = self.compute(code, name, task_id, half, read)
            if task_id in ("load", "audit"):
                read(name, "sensor", half)
        if all(before[half] == sources[name, task_id, half] for half in before) and task_id != "sensor":
            self.needless.add((name, task_id, window[0]))
        with self.sim.ws.db.read() as tx:
            run = runs.named(tx, workload.dag_id, workload.run_id)
        version = self._version_of.setdefault(run and (run.id, run.clear_number), workload.code_version)
        assert not run or version == workload.code_version, "a run mixes versions"
        if run and run.backfill_id:
            assert workload.conf == self.confs.get((run.backfill_id, name), {}), "a run has another backfill's conf"

    def _end(self, token, workload):
        """`token` is that of the attempt that began the work."""
        name, task_id = self.name_of(workload.dag_id), workload.task_id
        if task_id.startswith("load_"):
            self.load_from_outside(name, [task_id], workload.data_interval_start, workload.data_interval_end)
        values, sources = self._results[token]
        self.data |= values
        self.made_from |= sources
        self._writings |= {key: next(self._new) for key in values}
        skips = task_id == "load" and is_skipped(next(iter(values.values())))
        self.sim.executor.end(workload.token, Result.SKIPPED if skips else Result.SUCCESS)

    def _poke(self, token, workload):
        """Do what the sensor does."""
        upstream, date = self.ids["mart"], workload.logical_date - DAY
        reader = (workload.dag_id, workload.logical_date) if workload.run_type == "backfill" else None
        awaited = AwaitedRuns(upstream, (date,), allowed=("success",), reader=reader)
        look, until = self.stored.look(encode(awaited)), workload.task_start_date + PATIENCE
        if look.verdict == "met":
            seen = [(Read(workload.dag_id, workload.logical_date, upstream, date), look.versions[date])]
            self.stored.note_reads(workload.dag_id, workload.run_id, ("sensor", -1), workload.try_number, seen)
            self._end(token, workload)
        elif look.verdict == "lacking" and self.sim.now >= until:
            self.sim.executor.end(token, Result.FAILED)
        else:
            wait = TaskWait(look.words, awaited, is_deferral=True, is_held=look.verdict == "held")
            self.sim.executor.end(token, Result.RESCHEDULED, wait=wait, again_at=None if wait.is_held else until)

    def step(self, crashes=0.0):
        if self.dice.random() < crashes:
            self.sim.crash(self.dice.choice(["sql", "start", "forget"]), self.dice.randrange(60))
        self.sim.now += timedelta(seconds=1)
        self.sim.step()
        started = self.sim.executor.started
        for workload in started[self._seen :]:
            if workload.token in self.sim.executor.running and not (workload.wait and workload.wait.then):
                self._begin(workload)
        self._seen = len(started)

    def work(self, share=1.0, failures=0.0):
        """End some of the running tasks, or defer them. Say whether any was running."""
        running = dict(self.sim.executor.running)
        for token, workload in running.items():
            if self.dice.random() >= share:
                continue
            if self.dice.random() < failures:
                self.sim.executor.end(token, Result.FAILED)
            elif workload.is_trigger:
                self.sim.executor.fire(token)
            elif workload.task_id == "sensor":
                self._poke(token, workload)
            elif not workload.wait and self.dice.random() < 0.1:
                wait = TaskWait("a job", trigger=TriggerSpec("jobs", "Done", "{}"), is_deferral=True, then=token)
                self.sim.executor.end(token, Result.RESCHEDULED, wait=wait)
            else:
                self._end(workload.wait.then if workload.wait else token, workload)
        return bool(running)

    def settle(self):
        """Sensors time out only when nothing else runs."""
        self.step()
        while self.work() or self._let_a_sensor_time_out():
            self.step()

    def _let_a_sensor_time_out(self):
        runs = [active for dag_state in self.sim.engine.in_flight.dags.values() for active in dag_state.runs.values()]
        self.sim.now = (due := min(filter(None, (active.wake_at for active in runs)), default=None)) or self.sim.now
        return due

    # The oracle

    def current(self):
        """Yield each half day of the windows that show as current, and that read none that is outdated."""
        with self.sim.ws.db.read() as tx:
            lineage = Lineage.load(tx)
            staleness = Staleness(lineage, *self.ids.values())
            old = {  # A window whose rerun is queued still has its old data.
                dag_id: lineage.filled(
                    dag_id, lineage.periods_of(dag_id, outdated.causes_of(lineage, dag_id, Spans.of()))
                )
                for dag_id in self.ids.values()
            }
            old = lineage.follow(old, lambda edge, spans: spans)
            for name, dag_id in self.ids.items():
                spans = lineage.graph.grid(dag_id).between(START, START + DAYS * DAY)
                for part in staleness.states(dag_id, spans).of("success", "marked") - old[dag_id]:
                    yield from ((name, half) for half in halves(*part))

    def unsound(self, name):
        """Return the half days of the windows that are stale or outdated."""
        with self.sim.ws.db.read() as tx:
            lineage, dag_id = Lineage.load(tx), self.ids[name]
            spans = stale_windows(Staleness(lineage, dag_id), dag_id) | outdated.windows_of(lineage, dag_id, Spans.of())
        return {half for part in spans for half in halves(*part)}

    def check(self):
        rebuilt = {}

        def rebuild(*key):
            if key not in rebuilt:
                is_source = key in self.given or key[1].startswith("load_")
                rebuilt[key] = self.data.get(key) if is_source else self.compute(self.code[key[0]], *key, rebuild)
            return rebuilt[key]

        for name, half in list(self.current()):
            for task_id in TASKS[name]:
                load = name, "load", half
                if task_id == "sensor" or (task_id == "notify" and (load in self.given or is_skipped(rebuild(*load)))):
                    continue
                key = name, task_id, half
                is_right = self.data.get(key) == rebuild(*key) and (
                    "rubbish" not in str(self.data.get(key, "rubbish")) or key in self.accepted
                )
                assert is_right, f"{name} {half} shows as current, but {task_id} is wrong"


def is_skipped(value):
    return value % 4 == 0
