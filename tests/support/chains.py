"""DAGs that depend on each other, for the virtual clock. Each one's only task has the DAG's name."""

from scheduler.actions import history
from tests.support.sim import make_dag


def deploy(sim, dag_id, upstreams="", *, live=False, **options):
    options.setdefault("depends_on", upstreams.split())
    sim.deploy(make_dag(dag_id, chain=dag_id, **options), live=live)


def ran(sim, dag_id):
    """Return the days of the DAG's attempts, in the order in which they started."""
    return [label.split()[1] for label in sim.started if label.split()[0] == dag_id]


def stale(sim, dag_ids):
    sim.step()
    states = [(name, *pair) for name in dag_ids.split() for pair in history.window_states(sim.ws, name)]
    return [f"{name} {point:%m-%d}" for name, point, state in states if state == "stale"]
