import csv
from collections import Counter
from itertools import combinations_with_replacement
from pathlib import Path

import pytest

from scheduler.core.model.states import TaskState, TriggerRule
from scheduler.core.runs.trigger_rules import GO, verdict

TABLE = list(
    csv.DictReader((Path(__file__).parents[1] / "data/trigger-rules.tsv").read_text().splitlines(), delimiter="\t")
)


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row["rule"])
def test_each_rule_does_what_airflow_did(row):
    expected = {pair: GO if cell == "runs" else cell for pair, cell in row.items() if pair != "rule"}
    assert {pair: verdict(row["rule"], Counter(pair.split("+")), 2) for pair in expected} == expected


@pytest.mark.parametrize("rule", TriggerRule)
def test_an_early_verdict_is_the_one_that_waiting_would_give(rule):
    endings = [TaskState.SUCCESS, TaskState.FAILED, TaskState.SKIPPED, TaskState.UPSTREAM_FAILED]
    for known in combinations_with_replacement(endings, 2):
        finals = {verdict(rule, Counter([*known, last]), 3) for last in endings}
        assert None not in finals
        assert (early := verdict(rule, Counter(known), 3)) is None or finals == {early}
