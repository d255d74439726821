"""One message for any number of alerts. Those that are alike share a paragraph."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from scheduler.actions.alerts import Batch
from scheduler.common import links
from scheduler.common.alerts import BackfillStopped, FileBroken, HeldUp, RunFailed, RunLate, Trouble
from scheduler.common.messages import Message, See, SteerBackfill, counted, some
from scheduler.wording import waits

_MOST_PARAGRAPHS = 12
_MOST_ANSWERS = 4
_MOST_PARTED = 32
_LEAST_WITH_LINK, _LEAST = 120, 30  # characters of a paragraph that has been cut
REFUSED = "This address refused the details. For any that don't follow, see the scheduler's log."
_NOUNS: dict[type, tuple[str, ...]] = {
    FileBroken: ("broken DAG file",),
    RunLate: ("missed deadline",),
    HeldUp: ("task held up by sleeping ones", "tasks held up by sleeping ones"),
    RunFailed: ("failed run",),
    BackfillStopped: ("stopped backfill",),
}


class Paragraph(NamedTuple):
    text: Message
    page: str | None  # that shows more


def title(batch: Batch, *, names: bool = True) -> str:
    counts: Counter[type] = Counter(type(trouble) for trouble in batch.troubles)
    dag_ids = sorted({_dag_id(trouble) for trouble in batch.troubles} - {""})
    facts = ", ".join(counted(counts[kind], *nouns) for kind, nouns in _NOUNS.items() if counts[kind])
    return f"minisched: {facts}" + (f" in {some(dag_ids, 3)}" if dag_ids and names else "")


def paragraphs(batch: Batch) -> list[Paragraph]:
    alike = _alike(batch)
    found = [_paragraph(group, batch) for group in alike[:_MOST_PARAGRAPHS]]
    if (rest := len(alike) - len(found)) > 0:
        found.append(Paragraph((f"There are {rest} more like these. The scheduler's log has them all.",), "/"))
    return found


def halves(batch: Batch) -> list[Batch]:
    """Part a batch in two, between its paragraphs if it has several. One alert, or a pile of like ones, stays whole."""
    alike = _alike(batch)
    if len(alike) == 1 and len(batch.troubles) <= _MOST_PARTED:
        alike = [[trouble] for trouble in batch.troubles]
    parts = (alike[:middle], alike[middle:]) if (middle := len(alike) // 2) else ()
    return [batch._replace(troubles=[trouble for group in part for trouble in group]) for part in parts]


def fitted(title: str, texts_and_links: Sequence[tuple[str, str]], limit: int | None) -> tuple[str, str]:
    """Return a title and a body that keep to a limit together. Long paragraphs are cut first, so that all are seen."""

    def body(width: int | None, with_links: bool = True) -> str:
        return "\n\n".join(_cut(text, width) + (link if with_links else "") for text, link in texts_and_links)

    if limit is None:
        return title, body(None)
    limit -= limit // 10  # for what a service adds, such as escapes
    title = _cut(title, limit // 2)
    room = limit - len(title.encode())
    for least, with_links in (_LEAST_WITH_LINK, True), (_LEAST, False):
        widths = range(least, room + 1)
        if fitting := bisect_right(widths, room, key=lambda width: len(body(width, with_links).encode())):
            return title, body(widths[fitting - 1], with_links)
    return title, _cut(body(_LEAST, with_links=False), room)


def _cut(text: str, width: int | None) -> str:
    """It counts bytes, as some services do, and spells out what none would take."""
    data = text.replace("\0", "\\0").encode(errors="backslashreplace")
    return data.decode() if width is None or len(data) <= width else data[: width - 3].decode(errors="ignore") + "..."


def _alike(batch: Batch) -> list[list[Trouble]]:
    alike: dict[object, list[Trouble]] = defaultdict(list)
    for trouble in sorted(batch.troubles, key=lambda trouble: list(_NOUNS).index(type(trouble))):
        alike[type(trouble), _topic(trouble)].append(trouble)
    return list(alike.values())


def _dag_id(trouble: Trouble) -> str:
    if isinstance(trouble, FileBroken):
        return ""
    return trouble.run.dag_id if isinstance(trouble, RunFailed) else trouble.dag_id


def _topic(trouble: Trouble) -> object:
    return trouble.backfill_id if isinstance(trouble, BackfillStopped) else _dag_id(trouble)


def _paragraph(group: Sequence[Any], batch: Batch) -> Paragraph:
    others = f" So did {len(group) - 1} more of its runs." if len(group) > 1 else ""
    match group[-1]:
        case RunFailed(run, reason):
            fact = f"DAG {run.dag_id}: run {run.run_id} failed.{others}" + (f"\n{reason}" if reason else "")
            return Paragraph((fact,), links.run_url(run.dag_id, run.run_id, run.logical_date))
        case RunLate(dag_id, date, due, name):
            deadline = f"deadline {name!r}" if name else "deadline"
            when = due.isoformat(timespec="seconds")
            text: Message = (f"DAG {dag_id}: the run for {date.isoformat()} missed its {deadline}, {when}.{others}",)
            for answer in batch.waits.get(dag_id, [])[:_MOST_ANSWERS]:
                text += "\n", *waits.describe(answer)
            return Paragraph((*text, "\nFor how it stands now, ", See("waits", dag_id), "."), links.dag_url(dag_id))
        case HeldUp(dag_id, task_id, by):
            return Paragraph((f"DAG {dag_id}: {task_id} waits because ", *waits.warning(by)), links.dag_url(dag_id))
        case BackfillStopped(_, number):
            text = ()
            for part in {part.dag_id: part for part in group}.values():
                fact = f"DAG {part.dag_id}: backfill {number} {'failed' if part.has_failed else 'paused itself'}: "
                text += fact, *waits.blocker(part.blocker, number), "\n"
            return Paragraph((*text, "For more, ", SteerBackfill("show", number), "."), links.backfill_url(number))
    errors = list(dict.fromkeys(file.error for file in group))
    fact = f"These files have errors, and any DAGs in them start nothing: {some([file.path for file in group], 10)}"
    return Paragraph(("\n".join([fact, *errors[:_MOST_ANSWERS]]), "\nFor all errors, ", See("import errors"), "."), "/")
