"""TaskFlow: functions as DAGs, tasks and groups."""
