"""What a file declares that is accepted, but changed or doubtful."""

from datetime import timedelta

import pytest

from scheduler.common.errors import Invalid
from tests.support.sim import at

EMPTY = "EmptyOperator(task_id='t')"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (f"with DAG('d', schedule_interval='@daily', start_date=START): {EMPTY}", "has no catchup"),
        (f"import airflow.operators.dummy\nwith DAG('d', start_date=START): {EMPTY}", "has no schedule"),
        (
            f"with DAG('d', params={{'a': 1}}, default_args={{'params': {{'a': 2}}}}): {EMPTY}",
            "in both params and default_args",
        ),
        (
            "import pendulum\nwith DAG('d', schedule='@daily'): EmptyOperator(task_id='t', start_date=pendulum.datetime(2026, 1, 1, tz='Asia/Tokyo'))",
            "Airflow would read it in UTC",
        ),
        (
            "with DAG('d'): ExternalTaskSensor(task_id='t', external_dag_id='e', allowed_states=['succes'])",
            "Did you mean",
        ),
        (f"with DAG('d'), TaskGroup('g', default_args={{'retires': 1}}): {EMPTY}", "Did you mean 'retries'"),
    ],
)
def test_it_gets_a_warning(inline, source, words):
    [warning] = inline.spec(source).warnings
    assert words in warning


def test_a_file_with_no_mark_of_airflow_2_gets_none(inline):
    assert not inline.spec(f"with DAG('d', schedule='@daily', start_date=START): {EMPTY}").warnings


def test_the_setting_gives_airflow_2s_defaults(inline):
    inline.set(airflow2_defaults=True)
    spec = inline.spec(f"import airflow.operators.dummy\nwith DAG('d', start_date=START): {EMPTY}")
    assert (spec.catchup, spec.schedule.seconds, spec.warnings) == (True, timedelta(days=1).total_seconds(), ())


def test_a_task_with_a_later_end_than_default_args_runs_on(inline):
    spec = inline.spec(
        f"with DAG('d', default_args={{'end_date': START}}): {EMPTY}; EmptyOperator(task_id='u', end_date='2027-01-01')"
    )
    assert (spec.end_date, spec.tasks["t"].end_date) == (at("2027-01-01"), at("2026-01-01"))


@pytest.mark.parametrize(
    "statement",
    [
        "dag.is_paused_upon_creation = 'true'",
        "dag.dag_id = 5",
        "dag.catchup_window = 'x'",
        "dag.end_date = 3",
        "t.task_id = 'u'",
        "t.is_teardown = 'yes'",
    ],
)
def test_an_attribute_that_is_set_afterwards_is_checked_too(inline, statement):
    with pytest.raises(Invalid):
        inline.spec(f"with DAG('d') as dag: t = {EMPTY}\n{statement}")


AIRFLOW_3 = """
from airflow.sdk import DAG
with DAG("d", schedule="@daily", start_date=START):
    BashOperator(task_id="t", bash_command="echo {{ ds }} {{ data_interval_end | ds }}")
"""


def test_an_airflow_3_file_is_told_to_choose_its_windows(inline):
    [warning] = inline.spec(AIRFLOW_3).warnings
    assert "create_cron_data_intervals" in warning


@pytest.mark.parametrize(("choice", "window"), [(True, "2026-01-01 2026-01-02"), (False, "2026-01-01 2026-01-01")])
def test_the_setting_chooses_an_airflow_3_files_windows(inline, choice, window):
    inline.set(create_cron_data_intervals=choice)
    assert not inline.spec(AIRFLOW_3).warnings
    inline.run()
    assert inline.returned() == window


def test_what_a_provider_imports_says_nothing_of_the_files_age(inline):
    source = f"import airflow.providers.sqlite.hooks.sqlite\nwith DAG('d', schedule='@daily'): {EMPTY}"
    assert not inline.spec(source).warnings
    assert inline.spec(f"import airflow.sdk\n{source}").warnings
