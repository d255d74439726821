"""`conf`, and the small functions that providers call. The expected values are Airflow's."""

import inspect
import os
import time
from unittest import mock

import pytest

from scheduler import BaseOperator
from scheduler.common.errors import Invalid
from scheduler.compat import helpers
from scheduler.compat.configuration import conf
from scheduler.sdk.exceptions import NotDefined, TaskError, TaskTimeout
from scheduler.sdk.execution import providers


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("exactly_one(0, 'a', None)", True),
        ("exactly_one(1, 'a')", False),
        ("at_most_one(NOTSET, 'a', '')", True),
        ("list(chunks([1, 2, 3], 2))", [[1, 2], [3]]),
        ("merge_dicts({'a': {'b': 1, 'c': 1}, 'd': 1}, {'a': {'c': 2}, 'd': [2]})", {"a": {"b": 1, "c": 2}, "d": [2]}),
        ("prune_dict({'a': None, 'b': [None, 0], 'c': {'d': None}})", {"b": [0], "c": {}}),
        ("prune_dict({'a': 1, 'b': [None, 0], 'c': {'d': ''}}, 'truthy')", {"a": 1}),
        ("convert_camel_to_snake('sourceURIsList')", "source_uris_list"),
        ("[to_boolean(text) for text in (' Yes', 'on', '0', None)]", [True, True, False, False]),
        ("determine_kwargs(lambda a, ds: 0, [1], {'ds': 3, 'ti': 4})", {"ds": 3}),
        ("redact({'password': 'x', 'host': 'h'})", {"password": "***", "host": "h"}),
    ],
)
def test_a_helper(call, result):
    assert eval(call, vars(helpers)) == result


def test_a_key_with_a_space_is_refused():
    with pytest.raises(TaskError):
        helpers.validate_key("a b")


def test_the_environment_is_patched_for_a_while():
    with helpers.patch_environ({"PATCHED": "1"}):
        assert os.environ["PATCHED"] == "1"
    assert "PATCHED" not in os.environ


def test_a_block_times_out():
    with pytest.raises(TaskTimeout, match="slow"), helpers.timeout(0.01, "slow"):
        time.sleep(5)


def test_conf_takes_the_environment_then_a_providers_default_then_the_fallback(monkeypatch):
    acme = providers.Provider("1", {"config": {"acme": {"options": {"a": {"default": "1"}, "b": {"default": "1"}}}}})
    monkeypatch.setenv("AIRFLOW__ACME__A", "0.5")
    with mock.patch.object(providers, "installed", lambda **_: {"acme": acme}):
        assert [conf.getfloat("acme", key, fallback=2) for key in "abc"] == [0.5, 1, 2]
        with pytest.raises(NotDefined, match="AIRFLOW__ACME__C"):
            conf.get("acme", "c")


def test_conf_lists_a_section(inline, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SHOP__SIZE", "5")
    monkeypatch.setenv("AIRFLOW__SHOP__NAME", "north")
    inline.load("""
        from airflow.configuration import AIRFLOW_HOME, conf
        note([conf.getsection("shop"), conf.has_section("aws"), conf.has_section("nonesuch"), bool(AIRFLOW_HOME)])
        with DAG("d"): pass
    """)
    assert inline.notes == [[{"name": "north", "size": 5}, True, False, True]]


def test_a_task_may_name_only_the_executor_in_use(inline):
    source = "with DAG('d'): EmptyOperator(task_id='t', executor='CeleryExecutor')"
    with pytest.raises(Invalid, match="all tasks here run on the local executor"):
        inline.spec(source)
    inline.set(executor="celery")
    assert list(inline.spec(source).tasks) == ["t"]


def test_the_base_operators_signature_names_its_arguments():
    assert {"dag", "task_group", "retries", "pool"} <= inspect.signature(BaseOperator.__init__).parameters.keys()
