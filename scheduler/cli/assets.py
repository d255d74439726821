"""`minisched assets`."""

from scheduler.cli.common import group, workspace
from scheduler.cli.output import Format, Output, show

app = group("The data that tasks update and DAGs are scheduled on.")


@app.command("list")
def list_(output: Output = Format.TABLE) -> None:
    """List the assets, with the tasks that update each and the DAGs that it starts."""
    from scheduler.actions.assets import list_assets
    from scheduler.cli.rows import keys

    with workspace().snapshot() as ws:
        found = list_assets(ws)
    rows = [
        {
            **keys(view.asset, "id name uri group extra"),
            "producing_tasks": [f"{dag_id}.{task_id}" for dag_id, task_id in view.producing_tasks],
            "scheduled_dags": view.scheduled_dags,
            "last_event": view.last_event.timestamp if view.last_event else None,
        }
        for view in sorted(found, key=lambda view: view.asset.name)
        if view.is_active
    ]
    show(rows, output, "name uri? group? producing_tasks scheduled_dags last_event")
