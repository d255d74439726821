"""Setting and listing pools."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Invalid, NotFound, suggest
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.common.messages import counted
from scheduler.common.waits import RunRef
from scheduler.core.engine import snapshots
from scheduler.core.model.spec import DEFAULT_POOL, Json
from scheduler.core.model.states import DagStatus
from scheduler.core.runs.slots import Slots
from scheduler.store import pools


class PoolStatus(NamedTuple):
    pool: str
    slots: int
    in_use: int
    description: str | None


class PoolUse(NamedTuple):
    status: PoolStatus
    exists: bool
    holders: list[tuple[str, RunRef]]  # each with its task's name
    waiting: list[tuple[str, RunRef]]


def list_pools(ws: Workspace, name: str | None = None) -> list[PoolStatus]:
    with ws.db.read() as tx:
        stored = pools.listed(tx)
        in_use = Slots(snapshots.dag_states(tx).values(), ws.project.settings, {}).by_pool
    found = [PoolStatus(pool, slots, in_use[pool], about) for pool, slots, about in stored if name in (None, pool)]
    if name is not None and not found:
        raise NotFound(f"There is no pool {name!r}.{suggest(name, (pool for pool, _, _ in stored))}")
    return found


def use_of_pools(ws: Workspace) -> list[PoolUse]:
    """That includes the pools that tasks wait for, and that don't exist."""
    with ws.db.read() as tx:
        stored, dag_states = pools.listed(tx), snapshots.dag_states(tx).values()
        for active in (active for dag_state in dag_states for active in dag_state.runs.values()):
            snapshots.advance(tx, active, ws.now())
    slots, names = Slots(dag_states, ws.project.settings, {}), {name for name, _, _ in stored}
    needed = {name for one in dag_states if one.dag.status != DagStatus.GONE for name in one.spec.pool_needs} | {
        DEFAULT_POOL
    }
    rows = [*stored, *((name, -1 if name == DEFAULT_POOL else 0, None) for name in sorted(needed - names))]
    return [
        PoolUse(
            PoolStatus(name, size, slots.by_pool[name], about),
            name in names or name == DEFAULT_POOL,
            slots.holders(name),
            slots.wanting(name),
        )
        for name, size, about in rows
    ]


def set_pools(ws: Workspace, given: Mapping[str, Any]) -> None:
    """Store all of them or none. Each is an object with `slots`, and perhaps a `description`."""
    with ws.change(None) as tx:
        for name, pool in given.items():
            slots = pool.get("slots") if isinstance(pool, dict) else None
            if typed := re.fullmatch(r"\s*(-?\d{1,10})(\.0)?\s*", str(slots)):
                slots = int(typed[1])
            if not (name.strip() and type(slots) is int and -1 <= slots <= LARGEST_NUMBER):
                rule = "It takes a name and a whole number, or -1 for no limit."
                raise Invalid(f"Pool {name!r} has slots={slots!r}. {rule}")
            pools.save(tx, name, slots, str(pool.get("description") or "") or None)
            ws.record(tx, "pools set", target=f"{name}: {counted(slots, 'slot')}")


def delete_pool(ws: Workspace, name: str) -> None:
    list_pools(ws, name)
    with ws.change(None) as tx:
        pools.delete(tx, name)
        ws.record(tx, "pools delete", target=name)


def exported(ws: Workspace) -> Json:
    return {
        pool.pool: {"slots": pool.slots, "description": pool.description or "", "include_deferred": False}
        for pool in list_pools(ws)
    }
