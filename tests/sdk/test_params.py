"""Conf is checked against params before anything is stored."""

import pytest

from scheduler.actions.backfill import status as backfill_status
from scheduler.common.errors import UserError
from tests.support.inline_dags import DAY


def declare(inline, params, schedule="'@daily'"):
    inline.load(f"with DAG('d', schedule={schedule}, start_date=START, params={params}): EmptyOperator(task_id='t')")


def test_a_trigger_is_refused_a_value_out_of_range(inline):
    declare(inline, "{'n': Param(1, type='integer', maximum=9)}")
    with pytest.raises(UserError, match="param 'n': 10 is greater than the maximum"):
        inline.sim.trigger(conf={"n": 10})
    assert inline.sim.runs() == []


def test_a_trigger_must_give_a_param_that_has_no_default(inline):
    declare(inline, "{'who': Param(type='string')}", None)
    with pytest.raises(UserError, match="'who' is a required property"):
        inline.sim.trigger()
    assert inline.sim.runs() == []


def test_a_backfill_is_refused_a_value_of_the_wrong_format(inline):
    declare(inline, "{'day': Param('2026-01-01', format='date')}")
    with pytest.raises(UserError, match="param 'day': 'soon' is not a 'date'"):
        inline.sim.backfill(DAY, DAY, conf={"day": "soon"})
    assert backfill_status.list_backfills(inline.sim.ws) == []
