"""Random pipelines, each with its author's own account of what reads what, apart from the graph that it declares."""

from collections import defaultdict

from scheduler import DAG, BashOperator, BashSensor, BranchPythonOperator, TaskGroup, TriggerRule, task, task_group

PARTS = "plain", "mapped", "mapped_group", "empty_group", "branch", "scope", "sensor", "observer"
OBSERVER_RULES = sorted(set(TriggerRule) - {TriggerRule.ALL_DONE_SETUP_SUCCESS})


def shell(task_id, **options):
    return BashOperator(task_id=task_id, bash_command="true", **options)


@task
def step(item=None):
    pass


class Pipeline:
    """A row of parts. Each part takes the task before it, and returns its own last one."""

    def __init__(self, parts, *, retries, rule, whole=True, **options):
        self.reads = {}  # by task: those whose results it needs
        self.lists = {}  # by mapped task: the task that returns its list
        self.sides = {}  # by task after a branch: that branch
        self.resources = {}  # by work task: its setup
        self.teardowns = {}  # by teardown: its setup
        self.sensors = set()
        self.rule = rule
        defaults = {"retries": retries, "retry_delay": 1}
        with DAG("d", schedule="@daily", start_date="2026-01-08", default_args=defaults, **options) as self.dag:
            last = self.follow(None, shell("first"))
            for number, part in enumerate(parts):
                last = getattr(self, part)(f"{part}{number}", last)
            if whole:
                self.follow(last, shell("last"))

    def follow(self, earlier, later):
        self.reads[later.task_id] = [earlier.task_id] if earlier else []
        return earlier >> later if earlier else later

    def plain(self, name, before):
        return self.follow(before, shell(name))

    def mapped(self, name, before):
        source = self.follow(before, step.override(task_id=f"{name}_list")().operator)
        copies = step.override(task_id=name).expand(item=source.output).operator
        self.reads[name], self.lists[name] = [source.task_id], source.task_id
        return self.follow(copies, shell(f"{name}_sum", trigger_rule="none_failed"))

    def mapped_group(self, name, before):
        source = self.follow(before, step.override(task_id=f"{name}_list")().operator)

        @task_group(group_id=name)
        def each(item):
            step.override(task_id="b")(step.override(task_id="a")(item))

        each.expand(item=source.output)
        self.reads |= {f"{name}.a": [source.task_id], f"{name}.b": [f"{name}.a"]}
        self.lists |= dict.fromkeys([f"{name}.a", f"{name}.b"], source.task_id)
        return self.follow(self.dag.get_task(f"{name}.b"), shell(f"{name}_sum", trigger_rule="none_failed"))

    def empty_group(self, name, before):
        after = before >> TaskGroup(name) >> shell(f"{name}_after")
        self.reads[after.task_id] = [before.task_id]
        return after

    def branch(self, name, before):
        branch = self.follow(before, BranchPythonOperator(task_id=name, python_callable=print))
        sides = [self.follow(branch, shell(f"{name}_{side}")) for side in ("left", "right")]
        join = sides >> shell(f"{name}_join", trigger_rule="none_failed_min_one_success")
        self.sides |= {side.task_id: name for side in sides}
        self.reads[join.task_id] = [side.task_id for side in sides]
        return join

    def scope(self, name, before):
        up, one, two, last, down = (shell(f"{name}_{role}") for role in ("up", "one", "two", "last", "down"))
        before >> up >> [one, two] >> last >> down.as_teardown(setups=up)
        self.reads |= {one.task_id: [before.task_id], two.task_id: [before.task_id]}
        self.reads[last.task_id] = [one.task_id, two.task_id]
        self.resources |= {work.task_id: up.task_id for work in (one, two, last)}
        self.teardowns[down.task_id] = up.task_id
        return last

    def sensor(self, name, before):
        self.sensors.add(name)
        return self.follow(before, BashSensor(task_id=name, bash_command="true", mode="reschedule"))

    def observer(self, name, before):
        """Hang a task with any trigger rule off the row. Nothing reads it."""
        after = self.plain(f"{name}_after", before)
        [before, after] >> shell(name, trigger_rule=self.rule)
        return after


class Ledger:
    """What the tasks of one run did, as they themselves saw it."""

    def __init__(self, pipeline):
        self.pipeline = pipeline
        self.successes = defaultdict(dict)  # by task and map index: the moments at which the latest began and ended
        self.lengths = {}  # of the latest list that each source returned
        self.choices = {}  # the side that each branch last chose
        self.up = set()  # the setups whose resource exists

    def indexes(self, task_id):
        """Return the task's instances that a complete run has."""
        if task_id in self.pipeline.lists:
            return range(self.lengths.get(self.pipeline.lists[task_id], 1))
        passed_over = task_id in self.pipeline.sides and self.choices.get(self.pipeline.sides[task_id]) != task_id
        return [] if passed_over else [-1]

    def faults(self):
        """Yield what is missing or out of date, were the run a success."""
        lists = self.pipeline.lists
        for task_id, reads in self.pipeline.reads.items():
            for index in self.indexes(task_id):
                if index not in self.successes[task_id]:
                    yield f"{task_id}[{index}] never ran"
                    continue
                began, _ = self.successes[task_id][index]
                for source in reads:
                    for other in [index] if task_id in lists and source in lists else self.indexes(source):
                        if self.successes[source].get(other, (0, 0))[1] > began:
                            yield f"{task_id}[{index}] ran before the latest success of {source}[{other}]"
