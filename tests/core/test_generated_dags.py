"""Holds minisched to what Airflow did with the generated DAGs. `python -m tests.support.generator SEED` prints one."""

from collections import Counter

from scheduler.core.model.states import TriggerRule
from tests.support import generated
from tests.support.generator import SEEDS, generate


def test_airflows_stored_results_are_for_the_dags_that_are_generated_now():
    stored = {seed: result["source"] for seed, result in generated.stored().items()}
    assert stored == {seed: generated.digest(seed) for seed in SEEDS}, "run benchmarks.parity with --write"


def test_airflow_ran_enough_dags_with_each_feature():
    ran = [seed for seed, result in generated.stored().items() if result["tasks"]]
    counts = Counter(feature for seed in ran for feature in generate(seed).features)
    rules = {f"rule {rule}" for rule in TriggerRule if rule != TriggerRule.ALL_DONE_SETUP_SUCCESS}  # a teardown's
    assert len(ran) >= 300
    assert [feature for feature in rules.union(counts) if counts[feature] < 15] == []


def test_the_generated_dags_have_the_edges_states_tries_and_xcoms_that_they_had_on_airflow(tmp_path):
    theirs = generated.stored()
    ours = generated.minisched_results(tmp_path, theirs)
    problems = generated.unexplained(ours, theirs)
    assert not problems, "\n".join(problems)
    used = {found.reason for seed in theirs for found in generated.differences(ours[seed], theirs[seed])}
    assert generated.ON_PURPOSE - used == set(), "a rule that explains nothing must go"
