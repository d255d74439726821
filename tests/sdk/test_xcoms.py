"""What tasks pass to each other, and what becomes of it when they run again."""

import pytest

from scheduler.sdk.execution import xcom
from tests.support.inline_dags import DAY

MAPPED = """
@task
def items(ti, params):
    note(["had", ti.xcom_pull("items", key="mark")])
    ti.xcom_push("mark", 1)
    return params["items"]
@task
def use(item, ti):
    note([item, ti.try_number])
    assert item != "b" or ti.try_number > 1
with DAG("d", schedule="@daily", start_date=START): use.expand(item=items())
"""


def backfill(inline, **options):
    inline.notes.clear()
    inline.sim.backfill(DAY, DAY, **options)
    inline.drain()
    return sorted(inline.notes)


def test_a_rerun_of_failed_tasks_runs_only_the_failed_copies(inline):
    inline.load(MAPPED)
    assert backfill(inline, conf={"items": ["a", "b", "c"]}) == [["a", 1], ["b", 1], ["c", 1], ["had", None]]
    assert backfill(inline, only_failed_tasks=True) == [["b", 2]]


def test_a_whole_rerun_drops_xcoms_and_expands_anew(inline):
    inline.load(MAPPED)
    backfill(inline, conf={"items": ["a", "b", "c"]})
    assert backfill(inline, reprocess="completed", conf={"items": ["z"]}) == [["had", None], ["z", 2]]
    assert inline.states() == {"items": "success", "use[0]": "success"}


@pytest.mark.parametrize(
    ("over", "given", "decoded"),
    [
        ("a=items()", [0, 1, 2], 3),
        ("a=items().map(str)", ["0", "1", "2"], 3),
        ("a=items(), b=items()", [0, 0, 0, 1, 1, 1, 2, 2, 2], 18),
        ("a=task(lambda n: (n + 1,), task_id='up').expand(n=[0, 1, 2])", [[1], [2], [3]], 3),
        ("a=task(lambda n: n or None, task_id='up').expand(n=[0, 1, 0, 2])", [1, 2], 2),
    ],
)
def test_a_copy_decodes_only_its_own_item(inline, monkeypatch, over, given, decoded):
    texts = []
    monkeypatch.setattr(xcom, "decode", lambda text, real=xcom.decode: (texts.append(text), real(text))[1])
    inline.run(f"""
        items = task(lambda: [0, 1, 2], task_id="items")
        with DAG("d"): task(lambda a, b=0: note(a), task_id="t").expand({over})
    """)
    assert (sorted(inline.notes), len(texts)) == (given, decoded)
    assert not any(text.startswith("[") for text in texts)


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        ("task(task_id='t')(lambda: 'x' * 5_000_000)()", "limit is 4,194,304"),
        ("task(task_id='t')(lambda: object())()", "can't hold a object"),
        ("task(task_id='u')(lambda x: x).expand(x=task(task_id='t')(lambda: 'abc')())", "It gave str 'abc'"),
        ("task(task_id='t')(lambda x: x).expand(x=range(10_001))", "10,001 copies"),
        ("task.branch(task_id='t')(lambda: 'bigg')() >> EmptyOperator(task_id='big')", "mean 'big'"),
    ],
)
def test_a_result_that_cannot_be_used_fails_with_its_cause(inline, making, cause):
    assert inline.run(f"with DAG('d', default_args={{'retries': 1}}): {making}")["t"] == "failed"
    assert cause in inline.reason()
