"""Airflow's module paths."""

import sys

import pytest

from scheduler.compat import airflow


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("from airflow.sdk import PartitionedAssetTimetable", "partitions"),
        ("task.nonesuch(print)", "@task.nonesuch"),
        ("from airflow.models import DagModel", "database models"),
        ("with DAG('x'): EmptyOperator(task_id='t', outlets=['x'])", "outlets="),
    ],
)
def test_what_is_not_supported_is_named(inline, source, words):
    with pytest.raises(Exception) as raised:
        inline.load(source)
    message = airflow.explain(raised.value) or str(raised.value)
    assert words in message
    assert "docs/airflow.md" in message


@pytest.fixture
def site_packages(inline, tmp_path, monkeypatch):
    """Install Airflow itself, which must not be imported, and a provider `acme` with the module given."""

    def install(source):
        for path, text in {
            "__init__.py": "raise SystemExit('Airflow was imported')",
            "models/__init__.py": "raise SystemExit('Airflow was imported')",
            "jobs/job.py": "Job = None",
            "providers/acme/__init__.py": "",
            "providers/acme/hooks.py": source,
            "providers/standard/operators/bash.py": "BashOperator = None",
        }.items():
            (file := tmp_path / "site/airflow" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        monkeypatch.setattr(sys, "path", [str(tmp_path / "site"), *sys.path])

    return install


def explanation(inline, source):
    with pytest.raises(ImportError) as raised:
        inline.load(source)
    return airflow.explain(raised.value)


def test_a_provider_is_imported_from_beside_an_airflow_that_is_not(inline, site_packages):
    site_packages(
        "from airflow.models import BaseOperator\nfrom airflow.providers.standard.operators.bash import BashOperator"
    )
    inline.load("""
        from airflow.providers.acme import hooks
        note([hooks.BaseOperator is BaseOperator, hooks.BashOperator is BashOperator])
        with DAG("d"): pass
    """)
    assert inline.notes == [[True, True]]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import airflow.jobs.job", "providers-acme needs a part of Airflow: minisched doesn't support airflow.jobs"),
        ("from airflow.providers.common.compat.sdk import SecretCache", "compat.sdk.SecretCache"),
        ("import nonesuch", "acme.hooks needs the module 'nonesuch'"),
    ],
)
def test_what_a_provider_needs_and_lacks_is_named(inline, site_packages, source, words):
    site_packages(source)
    assert words in explanation(inline, "import airflow.providers.acme.hooks")


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("from airflow.providers.oracle.hooks.oracle import OracleHook", "oracle"),
        ("from airflow.providers.microsoft.azure.hooks.wasb import WasbHook", "microsoft-azure"),
        ("from airflow.providers.mysql.operators.mysql import MySqlOperator", "mysql"),
        ("from airflow.providers.smtp.hooks.smtp import SmtpHook", "smtp"),
        ("from airflow.hooks.mssql_hook import MsSqlHook", "microsoft-mssql"),
    ],
)
def test_a_provider_that_is_not_installed_is_named(inline, source, package):
    assert f"`pip install apache-airflow-providers-{package}`" in explanation(inline, source)


def test_a_name_that_an_installed_provider_lacks_is_not_blamed_on_minisched(inline):
    message = explanation(inline, "from airflow.providers.sqlite.hooks.sqlite import Nonesuch")
    assert "apache-airflow-providers-sqlite" in message
    assert "has no airflow.providers.sqlite.hooks.sqlite.Nonesuch" in message


def test_a_session_on_airflows_database_fails_the_task(inline):
    inline.run("""
        from airflow.utils.session import provide_session
        with DAG("d"): PythonOperator(task_id="t", python_callable=provide_session(lambda session=None: 1))
    """)
    assert "Airflow's database, which minisched doesn't have" in inline.reason()
