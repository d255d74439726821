"""Airflow's settings, policies and arguments are honoured, or refused by name."""

import os
from datetime import timedelta
from unittest import mock

import pytest

from scheduler.actions.airflow_setup import refuse_unsupported
from scheduler.common.errors import Invalid, UserError
from scheduler.common.project import Project, read_settings
from scheduler.compat.configuration import conf

# What Airflow 2 writes into a new file, of the settings that minisched looks at.
STOCK = """
[core]
dags_folder = /opt/airflow/dags
default_timezone = utc
executor = SequentialExecutor
default_impersonation =
default_task_execution_timeout =
xcom_backend = airflow.models.xcom.BaseXCom
task_runner = StandardTaskRunner
[logging]
log_format = [%%(asctime)s] %%(message)s
[smtp]
smtp_host = localhost
# smtp_user =
[secrets]
backend =
[scheduler]
create_cron_data_intervals = True
create_delta_data_intervals = True
"""


def refusal(home, files=(), **environment):
    for name, text in dict(files).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with mock.patch.dict(os.environ, environment):
        try:
            refuse_unsupported(Project(home, read_settings(home)))
        except UserError as error:
            return str(error)
    return ""


@pytest.mark.parametrize(
    "command",
    [
        "scheduler --until-idle",
        "worker",
        "dags check",
        "dags test d",
        "tasks test d t",
        "backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-01 --wait",
    ],
)
def test_no_command_runs_a_task_as_the_wrong_user(local, command):
    local.bash_dag("touch ran", dag="is_paused_upon_creation=False")
    local.env["AIRFLOW__CORE__DEFAULT_IMPERSONATION"] = "nobody"
    done = local.call(command)
    assert done.status == 1 and "AIRFLOW__CORE__DEFAULT_IMPERSONATION is 'nobody'" in done.err
    assert not (local.home / "ran").exists() and local.rows("backfill list") == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CORE__DEFAULT_TIMEZONE", "Europe/Berlin"),
        ("CORE__DEFAULT_IMPERSONATION_CMD", "echo nobody"),
        ("SMTP__SMTP_PASSWORD_SECRET", "mail"),
        ("SECRETS__BACKEND_KWARGS_CMD", "cat kwargs.json"),
        ("CORE__EXECUTOR", "LocalExecutor,KubernetesExecutor"),
        ("SCHEDULER__USE_JOB_SCHEDULE", "False"),
        ("SCHEDULER__CREATE_DELTA_DATA_INTERVALS", "False"),
        ("CORE__DEFAULT_TASK_RETRIES", "twice"),
    ],
)
def test_a_setting_is_refused_by_the_name_that_it_was_given(tmp_path, name, value):
    assert f"AIRFLOW__{name} is" in refusal(tmp_path, **{f"AIRFLOW__{name}": value})
    section, key = name.lower().split("__")
    text = f"\ufeff[{section}]\r\n{key} = {value}\r\n"
    assert f"[{section}] {key} in" in refusal(tmp_path, {"etc/a.cfg": text}, AIRFLOW_CONFIG="etc/a.cfg")


def test_a_stock_file_passes_and_the_environment_wins_over_a_file(tmp_path):
    assert refusal(tmp_path, {"airflow.cfg": STOCK}) == "" == read_settings(tmp_path).smtp_host
    assert not refusal(tmp_path, AIRFLOW__SCHEDULER__CREATE_CRON_DATA_INTERVALS="false")
    assert "only in the environment" in refusal(tmp_path, {"airflow.cfg": "[core]\nsensitive_var_conn_names = pin"})
    files = {"other/airflow.cfg": "[core]\ndefault_timezone = system"}
    assert "default_timezone" in refusal(tmp_path, files, AIRFLOW_HOME=str(tmp_path / "other"))
    assert not refusal(tmp_path, AIRFLOW_HOME=str(tmp_path / "other"), AIRFLOW__CORE__DEFAULT_TIMEZONE="UTC")


@pytest.mark.parametrize(("content", "words"), [(STOCK.encode("utf-16"), "UTF-8"), (b"[a]\nhunter2", "airflow.cfg:2")])
def test_a_file_that_cannot_be_read_is_named(tmp_path, content, words):
    assert words in (found := refusal(tmp_path, {"airflow.cfg": content})) and "hunter2" not in found


@pytest.mark.parametrize(
    ("file", "source", "named"),
    [
        ("config/airflow_local_settings.py", "def task_policy(task): ...", "task_policy"),
        ("plugins/airflow_local_settings.py", "from rules import check as dag_policy", "dag_policy"),
        ("dags/airflow_local_settings.py", "from rules import *", "import *"),
        ("plugins/a/rules.py", "@hookimpl\ndef task_instance_mutation_hook(ti): ...", "task_instance_mutation_hook"),
        ("a-1.dist-info/entry_points.txt", "[airflow.policy]\n_ = acme.rules", "acme.rules"),
        ("config/airflow_local_settings.py", "STATE_COLORS = {}  # no task_policy", None),
        ("plugins/helpers.py", "def task_policy(task): ...", None),
    ],
)
def test_policies_are_refused_wherever_airflow_finds_them(tmp_path, monkeypatch, file, source, named):
    monkeypatch.syspath_prepend(tmp_path)
    found = refusal(tmp_path, {file: source, "a-1.dist-info/METADATA": "Name: a"})
    assert named in found if named else not found


def test_default_retries_and_catchup_reach_a_file_that_was_read_without_them(local):
    local.bash_dag("echo {{ ds }} >> ran; false", dag="end_date=datetime(2026, 1, 2), is_paused_upon_creation=False")
    local.ok("dags list")
    (local.home / "airflow.cfg").write_text("[core]\ndefault_task_retries = 1\ndefault_task_retry_delay = 0")
    local.env["AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT"] = "True"
    assert "2 runs are now due" in local.ok("dags unpause d").err
    local.until_idle()
    assert sorted(local.lines("ran")) == ["2026-01-01"] * 2 + ["2026-01-02"] * 2


def test_airflows_defaults_fill_only_what_is_left_unsaid(inline, monkeypatch):
    (inline.home / "airflow.cfg").write_text("""
        [core]
        default_task_retries = 2
        default_task_execution_timeout = 60
        max_active_runs_per_dag = 1
        dag_concurrency = 3
        max_consecutive_failed_dag_runs_per_dag = 4
        max_map_length = 1
        parallelism = 5
        [scheduler]
        catchup_by_default = f
        create_cron_data_intervals = False
        [sensors]
        default_timeout = 7
        [operators]
        default_queue = slow
    """)
    monkeypatch.setenv("MINISCHED_PARALLELISM", "6")
    settings = read_settings(inline.home)
    assert (settings.parallelism, settings.create_cron_data_intervals) == (6, False)
    inline.set(defaults=settings.defaults, airflow2_defaults=True)
    spec = inline.spec("""
        with DAG("d", schedule="@daily", start_date=START):
            PythonSensor(task_id="silent", python_callable=lambda: True)
            two = PythonOperator(task_id="own", python_callable=lambda: [1, 2], retries=0, execution_timeout=None)
            task(lambda x: x, task_id="t").expand(x=two.output)
    """)
    assert (spec.catchup, spec.max_active_runs, spec.max_active_tasks, spec.max_consecutive_failures) == (0, 1, 3, 4)
    tasks = {name: (task.retries, task.timeout, task.queue) for name, task in spec.tasks.items()}
    assert tasks == {"silent": (2, 60, "slow"), "own": (0, None, "slow"), "t": (2, 60, "slow")}
    sensor = inline.dags["d"].get_task("silent")
    assert (sensor.timeout, sensor.retry_delay) == (7, timedelta(minutes=5))
    assert inline.run()["t"] == "failed" and "max_map_length" in inline.reason()


def test_conf_reads_the_file_and_never_passes_over_a_command(inline):
    (inline.home / "airflow.cfg").write_text("[acme]\nshare = 5%%\ntoken_cmd = cat token\n[core]\nplugins_folder = /x")
    assert (conf.get("acme", "share"), conf.get("core", "plugins_folder")) == ("5%", str(inline.home / "plugins"))
    with pytest.raises(Invalid, match="token_cmd"):
        conf.get("acme", "token", fallback="")


OPERATORS = """
class Own(EmptyOperator):
    def __init__(self, user=None, retry_policy=None, **kwargs):
        super().__init__(**kwargs)
        self.run_as_user, self.retry_policy, self.executor = user, retry_policy, map
with DAG("d") as dag:
    """


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("EmptyOperator(task_id='t').run_as_user = 'nobody'", "run_as_user"),
        ("EmptyOperator(task_id='t').executor_config = {'pod': 1}", "executor_config"),
        ("EmptyOperator(task_id='t').executor = 'KubernetesExecutor'", "executor"),
        ("Own(task_id='t', user='nobody')", "run_as_user"),
        ("Own(task_id='t', default_args={'run_as_user': 'nobody'})", "run_as_user"),
        ("Own.partial(task_id='t', run_as_user='nobody').expand(user=[None])", "run_as_user"),
        ("Own.partial(task_id='t').expand(user=[None]).run_as_user = 'nobody'", "run_as_user"),
        ("Own.partial(task_id='t').expand_kwargs([{'run_as_user': 'nobody'}])", "run_as_user"),
        ("task(lambda: 1, task_id='t').override(run_as_user='nobody')()", "run_as_user"),
        ("dag.timetable = CronTriggerTimetable('@daily', timezone='UTC')", "timetable"),
    ],
)
def test_a_refused_argument_is_refused_however_it_is_given(inline, source, name):
    with pytest.raises(Invalid, match=f"has {name}="):
        inline.spec(OPERATORS + source)


def test_an_operator_keeps_attributes_of_its_own_but_a_mapped_copy_gets_no_other_user(inline):
    source = "Own(task_id='a', retry_policy=3); Own.partial(task_id='t').expand(user=[None, 'nobody'])"
    assert inline.run(OPERATORS + source) == {"a": "success", "t[0]": "success", "t[1]": "failed"}


def test_a_task_is_not_tried_from_a_file_that_has_come_to_set_a_user(local):
    local.bash_dag("touch ran")
    local.ok("dags list")
    with (local.home / "dags/d.py").open("a") as file:
        file.write(".run_as_user = 'nobody'")
    done = local.call("tasks test d t")
    assert done.status == 1 and "run_as_user" in done.err and not (local.home / "ran").exists()
