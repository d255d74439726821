"""What a supervisor imports before it forks, so that its attempts needn't."""

import importlib
from collections.abc import Iterable
from functools import partial

from scheduler.parsing.loader import Loader
from scheduler.process.channel import Channel
from scheduler.process.messages import Preloading
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.operators.bash import BashOperator
from scheduler.sdk.operators.empty import EmptyOperator
from scheduler.task_runner import fork_safety


def runs_python(dags: Iterable[DAG]) -> bool:
    return any(type(task) not in (BashOperator, EmptyOperator) for dag in dags for task in dag.tasks)


def preload(names: Iterable[str], loader: Loader, channel: Channel) -> None:
    """Whatever goes wrong ends this process. Its parent then starts another, without that name."""
    for name in names:
        channel.send(Preloading(name))
        descriptors_before = fork_safety.count_descriptors()
        loader.run_guarded(partial(importlib.import_module, name))
        if not fork_safety.safe_to_fork(descriptors_before):
            loader.fail("it leaves a thread running or a file open, which a fork would break or share")
