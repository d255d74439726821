"""The edges that a file declares."""

import pytest

TASKS = "with DAG('d'):\n  a, z = EmptyOperator(task_id='a'), EmptyOperator(task_id='z')\n  "


def upstream(inline, statements):
    return {name: set(task.upstream) for name, task in inline.spec(TASKS + statements).tasks.items()}


@pytest.mark.parametrize(
    "statements",
    [
        "a >> TaskGroup('g') >> z",
        "z << TaskGroup('g') << a",
        "g = TaskGroup('g'); g >> z; a >> g",
        "a >> TaskGroup('g') >> TaskGroup('h') >> z",
        "g = TaskGroup('g'); TaskGroup('inner', parent_group=g); a >> g >> z",
        "a >> Label('x') >> TaskGroup('g') >> z",
        "a >> [] >> z",
        "z << [] << a",
        "chain(a, [], z)",
        "chain_linear(a, [], z)",
    ],
)
def test_order_passes_through_what_is_empty(inline, statements):
    assert upstream(inline, statements)["z"] == {"a"}


def test_a_group_that_is_filled_after_it_was_ordered_keeps_its_place(inline):
    found = upstream(inline, "g = TaskGroup('g'); a >> g >> z; EmptyOperator(task_id='t', task_group=g)")
    assert found == {"a": set(), "g.t": {"a"}, "z": {"a", "g.t"}}


def test_what_follows_a_group_of_teardowns_waits_for_what_came_before_it(inline):
    found = upstream(inline, "g = TaskGroup('g'); EmptyOperator(task_id='t', task_group=g).as_teardown(); a >> g >> z")
    assert found["z"] == {"a"}


def test_a_role_set_on_an_output_is_its_tasks(inline):
    assert inline.spec("with DAG('d'): task(task_id='t')(print)().is_teardown = True").tasks["t"].is_teardown
