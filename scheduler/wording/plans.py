"""Words for what `plan` has found."""

from collections import Counter

from scheduler.actions.plan import Part, ProjectPlan
from scheduler.common.messages import counted, some
from scheduler.core.backfills.repair import Trouble
from scheduler.wording import windows
from scheduler.wording.figures import about

_MOST_NAMED = 4


def reason(part: Part) -> str:
    if part.changed_tasks:
        version = part.version
        commit = f' ({version.commit[:7]} "{version.subject}")' if version and version.commit else ""
        return f"{some(part.changed_tasks, _MOST_NAMED)} changed{commit}"
    return windows.cause(part.dag_id, part.roots)


def in_short(plan: ProjectPlan) -> str:
    counts: Counter[str] = Counter()
    for part in plan.parts:
        counts[part.trouble] += part.windows
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if kind != Trouble.READER)
    wrong, dags = counts.total() - counts[Trouble.READER], len({part.dag_id for part in plan.parts})
    return f"{counted(wrong, 'window')} to put right: {by_kind}. That takes runs in {counted(dags, 'DAG')}."


def total(plan: ProjectPlan) -> str:
    found = plan.dry_run
    figures = [counted(found.run_count, "run"), counted(found.task_count, "task")]
    roughly = "About " if found.tally.total() < found.total else ""
    said = roughly + ", ".join([*figures, *([] if found.seconds is None else [about(found.seconds)])]) + "."
    if found.lacking_xcoms:
        said += (
            f" In {counted(found.lacking_xcoms, 'window')} the XComs that its tasks need are gone, so all tasks run."
        )
    return said
