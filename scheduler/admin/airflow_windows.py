"""Compares the windows that Airflow ran with those of a DAG here, before its history is imported.

Where they differ, the first run here would get a stub of a window, and a `ds` would be shifted or run twice.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from scheduler.admin.airflow_tables import AirflowDatabase
from scheduler.common.errors import Conflict
from scheduler.common.instants import Window
from scheduler.common.messages import some
from scheduler.core.model.spec import DagSpec, ScheduleSpec
from scheduler.timetables.points import timetable

_MOST_NAMED = 20
_POINTS_COMPARED = 10_000  # over a year of an hourly schedule, and so both of a zone's offsets


def check_windows(source: AirflowDatabase, specs: Iterable[DagSpec]) -> None:
    dag_ids: dict[str, list[str]] = defaultdict(list)
    for spec in specs:
        if spec.schedule.repeats and (difference := _difference(source, spec)):
            dag_ids[difference].append(spec.dag_id)
    if dag_ids:
        lines = [f"{some(names, _MOST_NAMED)}: {difference}" for difference, names in dag_ids.items()]
        opening = "Nothing was imported, since Airflow's windows are not those here, which would shift or repeat `ds`."
        raise Conflict("\n".join([opening, *lines]))


def _difference(source: AirflowDatabase, spec: DagSpec) -> str | None:
    """Say how they differ, and which edit makes them agree."""
    schedule = replace(spec.schedule, holidays=None)  # Airflow has none
    latest = (source.latest(spec.dag_id, run_type) for run_type in ("scheduled", "backfill", "manual"))
    if not (run := next(filter(None, latest), None)) or not run.window:
        return None
    theirs = Window(*(at.replace(microsecond=0) for at in run.window))
    has_length = theirs.start < theirs.end
    if schedule.listed is None and has_length == (schedule.span == 0):
        there, here = ("a data interval", "none") if has_length else ("no data interval", "one")
        return (
            f"runs have {there} in Airflow, and would have {here} here. Set create_cron_data_intervals = "
            f"{str(has_length).lower()} in minisched.toml, or name the timetable that Airflow used."
        )
    if schedule.cron and (zone := source.cron_zone(spec.dag_id)) and not _is_same_in(zone, schedule, theirs.start):
        return (
            f"Airflow reads the schedule in the zone {zone}, and here it is read in {schedule.zone}. Give start_date, "
            f"or the timetable, that zone, as in pendulum.datetime({_arguments(spec.start_date)}, tz={zone!r})."
        )
    # A manual run's window lies on the schedule only if that is cron, and has data intervals.
    if run.run_type == "manual" and not (schedule.cron and schedule.tiles):
        return None
    points = timetable(schedule)
    ours = points.window(points.floor(theirs.start))
    if ours == theirs:
        return None
    if schedule.listed is not None:  # A list needn't reach back to Airflow's runs, so only an overlap counts.
        ours = points.window(points.floor(theirs.end))
        if not ours.start < theirs.end < ours.end:
            return None
    return f"Airflow's latest window is {_words(theirs)}, and here it would be {_words(ours)}. {_edit(spec, theirs)}"


def _is_same_in(zone: str | int, schedule: ScheduleSpec, start: datetime) -> bool:
    if zone == schedule.zone:
        return True
    pairs = zip(timetable(schedule).forward(start), timetable(replace(schedule, zone=zone)).forward(start), strict=True)
    return all(ours == theirs for ours, theirs in islice(pairs, _POINTS_COMPARED))


def _edit(spec: DagSpec, theirs: Window) -> str:
    schedule = spec.schedule
    firing = theirs.start + timedelta(seconds=schedule.span or 0)
    if schedule.seconds:
        step = timedelta(seconds=schedule.seconds)
        start = spec.start_date or firing
        start -= (start - firing) % step
        fits = theirs.end - theirs.start == (step if schedule.tiles else firing - theirs.start)
    elif schedule.step:
        start = firing
        fits = timetable(replace(schedule, anchor=start, zone="UTC")).window(theirs.start) == theirs
    else:
        example = f'pendulum.datetime({_arguments(spec.start_date)}, tz="Europe/Berlin")'
        zone = f"If Airflow had a default_timezone, give start_date that zone, as in {example}."
        return f"{zone} If the schedule was edited, undo that until you have imported."
    if not fits:
        return "Give it the schedule that Airflow ran. You can edit that once you have imported."
    return f'Windows count from start_date here, so set start_date=pendulum.datetime({_arguments(start)}, tz="UTC").'


def _arguments(at: datetime | None) -> str:
    parts = list(at.timetuple()[:6]) if at else [2020, 1, 1]
    while len(parts) > 3 and not parts[-1]:
        parts.pop()
    return ", ".join(map(str, parts))


def _words(window: Window) -> str:
    return " to ".join(dict.fromkeys(at.isoformat() for at in window))
