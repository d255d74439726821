"""What a task gets, and what becomes of what it returns or raises."""

import pytest

from scheduler.actions import upkeep
from tests.support.sim import at


def returns(inline, function, options="", dag="", header="", conf=None):
    inline.run(
        f"{header}\nwith DAG('d', {dag}): PythonOperator(task_id='t', python_callable={function}, {options})", conf
    )
    return inline.returned()


def test_a_task_that_is_mapped_over_fails_if_it_returns_nothing(inline):
    states = inline.run(
        "with DAG('d'): task(task_id='each')(lambda x: x).expand(x=task(task_id='forgot')(lambda: None)())"
    )
    assert states == {"forgot": "failed", "each": "upstream_failed"}


def test_a_copy_fails_if_its_list_has_grown_since_the_task_was_expanded(inline):
    source = "with DAG('d'): task(task_id='t')(lambda x: 1 / x).expand(x={})"
    inline.run(source.format([1, 0]))
    inline.load(source.format([1, 2, 3]))
    inline.sim.clear(only_failed=True)
    inline.drain()
    assert "now has 3 items" in inline.reason("t[1]")


def test_a_result_that_was_cleaned_away_is_not_read_as_none(inline):
    inline.run("with DAG('d'): task(task_id='t')(lambda x: x)(task(task_id='a')(lambda: 1)())")
    upkeep.clean(inline.sim.ws, at("2030-01-01"), dry_run=False)
    inline.sim.clear(task_regex="t")
    inline.drain()
    assert "removed by `db clean`" in inline.reason()


@pytest.mark.parametrize(
    ("call", "got"), [("f()", "prod"), ("f('own')", "own"), ("f(env='own')", "own"), ("f.expand(n=[1])", "prod")]
)
def test_default_args_reach_a_task_functions_parameters(inline, call, got):
    inline.run(
        f"f = task(task_id='t')(lambda env='dev', n=0: env)\nwith DAG('d', default_args={{'env': 'prod'}}): {call}"
    )
    assert inline.returned() == got


@pytest.mark.parametrize(
    "making",
    [
        "task(task_id='t')(lambda prev_data_interval_end_success=None: note(prev_data_interval_end_success))()",
        "task(task_id='t')(lambda **context: note(context.get('prev_data_interval_end_success')))()",
        "task(task_id='t')(lambda: note(get_current_context()['prev_data_interval_end_success']))()",
        "task(task_id='t')(lambda end: note(end or None))('{{ prev_data_interval_end_success or \"\" }}')",
    ],
)
def test_the_last_successful_window_is_known(inline, making):
    inline.run(f"with DAG('d', schedule='@daily'): {making}")
    inline.run(date="2026-01-05")
    assert inline.notes == [None, "2026-01-02T00:00:00+00:00"]


def test_a_task_that_raises_the_timeout_is_retried(inline):
    inline.run("""
        from airflow.exceptions import AirflowTaskTimeout
        def late(): raise AirflowTaskTimeout("too slow")
        with DAG("d"): task(task_id="t", retries=1)(late)()
    """)
    assert (inline.tasks()["t"]["try_number"], inline.reason()) == (2, "too slow")


@pytest.mark.parametrize(
    ("body", "state", "reason"),
    [
        ("sys.stdout = sys.stderr = None", "success", None),
        (
            "raise type('Odd', (Exception,), {'__str__': lambda self: 1 / 0})()",
            "failed",
            "Odd: (its message can't be printed)",
        ),
        (
            "raise AirflowRescheduleException('soon')",
            "failed",
            "TypeError: a task is rescheduled for a datetime, not for 'soon'",
        ),
    ],
)
def test_a_task_that_misbehaves_ends_with_the_true_cause(inline, body, state, reason):
    source = f"from airflow.exceptions import AirflowRescheduleException\ndef f(): {body}\nwith DAG('d'): task(task_id='t')(f)()"
    assert (inline.run(source), inline.reason()) == ({"t": state}, reason)


def test_a_callback_sees_op_kwargs(inline):
    returns(
        inline,
        "lambda table: 1",
        "op_kwargs={'table': 't1'}, on_success_callback=lambda context: note(context['table'])",
    )
    assert inline.notes == ["t1"]


def test_op_kwargs_that_the_function_does_not_take_are_left_out(inline):
    assert returns(inline, "lambda a: a", "op_kwargs={'a': 1, 'b': 2}") == 1


def test_a_dags_callback_has_its_tasks_key(inline):
    returns(inline, "lambda: 1", dag="on_success_callback=lambda context: note(context['task_instance_key_str'])")
    assert inline.notes == ["d__t__20260101"]


def test_the_owner_is_in_the_environment(inline):
    assert returns(inline, "lambda: os.environ['AIRFLOW_CTX_DAG_OWNER']", "owner='ada'") == "ada"


def test_an_empty_operator_runs_its_hook(inline):
    inline.run("with DAG('d'): EmptyOperator(task_id='t', pre_execute=lambda context: note('ran'))")
    assert inline.notes == ["ran"]


def test_hooks_run_in_airflows_order(inline):
    inline.run("""
        class Hooked(BaseOperator):
            def pre_execute(self, context): note("pre method")
            def execute(self, context): return [1]
            def post_execute(self, context, result): result.append(2)
        with DAG("d"):
            Hooked(task_id="t", pre_execute=lambda c: note("pre"), on_execute_callback=lambda c: note("callback"), post_execute=lambda c, result: note(result))
    """)
    assert (inline.notes, inline.returned()) == (["pre", "pre method", "callback", [1]], [1, 2])


def test_the_methods_that_a_subclass_overrides_are_called(inline):
    inline.run("""
        class Shell(BashOperator):
            def get_env(self, context): return {"WORD": "own"}
        class Call(PythonOperator):
            def execute_callable(self): return super().execute_callable() + "!"
            def render_template_fields(self, context, jinja_env=None): self.op_args = ["set"]
        with DAG("d"):
            Shell(task_id="shell", bash_command="echo $WORD")
            Call(task_id="call", python_callable=str)
    """)
    assert (inline.returned("shell"), inline.returned("call")) == ("own", "set!")


def test_a_shell_is_found_whatever_path_the_task_has(inline):
    inline.run("with DAG('d'): BashOperator(task_id='t', bash_command='echo $PATH', env={'PATH': '/nowhere'})")
    assert inline.returned() == "/nowhere"


def test_a_copy_gets_what_was_set_on_the_mapped_task_afterwards(inline):
    inline.run("""
        with DAG("d"):
            mapped = BashOperator.partial(task_id="t", params={"a": 1}).expand_kwargs([{"bash_command": "exit 1", "params": {"b": 2}}])
            mapped.on_failure_callback = lambda context: note(context["params"])
    """)
    assert inline.notes == [{"a": 1, "b": 2}]


def test_a_mapped_subclass_keeps_its_own_defaults(inline):
    spec = inline.spec("""
        class Patient(BaseOperator):
            def __init__(self, x, retries=3, **kwargs): super().__init__(retries=retries, **kwargs)
        with DAG("d"): Patient.partial(task_id="t").expand(x=[1])
    """)
    assert spec.tasks["t"].retries == 3


def test_a_tasks_params_merge_key_by_key_and_hold_the_runs_values(inline):
    source = """
        with DAG("d", params={"a": Param(1)}), TaskGroup("g", prefix_group_id=False, default_args={"params": {"b": "group", "c": "group"}}):
            task(task_id="t", params={"c": "task"})(lambda task, dag: [dict(task.params), dag.params["a"]])()
    """
    inline.run(source, {"a": 5})
    assert inline.returned() == [{"a": 5, "b": "group", "c": "task"}, 1]


@pytest.mark.parametrize("name", ["/q.sql", "my q.sql"])
def test_a_template_file_is_found_by_any_name_that_it_has(inline, name):
    (inline.home / name.lstrip("/")).write_text("select '{{ ds }}'")
    assert returns(inline, "lambda sql: sql", f"op_args=[{name!r}], templates_exts=['.sql']") == "select '2026-01-01'"


@pytest.mark.parametrize(
    ("value", "got"),
    [
        ("[namedtuple('P', 'day')('{{ ds }}')]", ("2026-01-01",)),
        ("lambda context, jinja_env: [context['ds']]", "2026-01-01"),
        ("[literal('{{ ds }}')]", "{{ ds }}"),
    ],
)
def test_what_a_templated_field_can_hold(inline, value, got):
    header = "from collections import namedtuple\nfrom airflow.sdk import literal"
    assert returns(inline, "lambda x: x", f"op_args={value}", header=header) == got


def test_enums_dataclasses_models_and_zones_pass_between_tasks(inline):
    inline.run("""
        import dataclasses, enum, pydantic, zoneinfo
        Colour = enum.Enum("Colour", {"RED": "r"})
        class Order(pydantic.BaseModel):
            count: int
        @dag
        def d():
            @dataclasses.dataclass(frozen=True)
            class Batch:
                at: datetime
            made = task(task_id="a")(lambda: [Colour.RED, Batch(datetime(2026, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Berlin"))), Order(count=2)])()
            task(task_id="t")(lambda x: [x[0], type(x[1]) is Batch, x[1].at.tzinfo.key, x[2] == Order(count=2)])(made)
        d()
    """)
    assert inline.returned() == ["r", True, "Europe/Berlin", True]


def test_a_pull_of_several_copies_keeps_the_order_asked_and_a_place_for_each(inline):
    inline.run("""
        with DAG("d"):
            task(task_id="m")(lambda x: x).expand(x=["a", None, "c"]) >> task(task_id="t")(lambda ti: ti.xcom_pull("m", map_indexes=[2, 1, 0]))()
    """)
    assert inline.returned() == ["c", None, "a"]


def test_a_pull_can_name_another_run(inline):
    inline.run(
        "with DAG('d'): task(task_id='t')(lambda ti, ds: note(ti.xcom_pull('t', run_id='manual__2026-01-01T00:00:00+00:00')) or ds)()"
    )
    inline.run(date="2026-01-02")
    assert inline.notes == [None, "2026-01-01"]


def test_a_branch_may_return_any_iterable(inline):
    states = inline.run(
        "with DAG('d'): task.branch(task_id='t')(lambda: {'a': 1}.keys())() >> [EmptyOperator(task_id=name) for name in 'ab']"
    )
    assert states == {"t": "success", "a": "success", "b": "skipped"}


def test_a_branch_skips_by_the_runs_graph_though_the_file_has_lost_an_edge(inline):
    source = "with DAG('d'): task.branch(task_id='t')(lambda: None)(){} EmptyOperator(task_id='a')"
    inline.load(source.format(" >>"))
    inline.sim.trigger("2026-01-01")
    inline.sim.step()
    inline.load(source.format(";"))
    inline.drain()
    assert inline.states()["a"] == "skipped"


def test_feature_detection_works_on_airflows_modules(inline):
    found = returns(
        inline,
        "lambda: [hasattr(airflow, 'nope'), importlib.util.find_spec('airflow.nope')]",
        header="import airflow, importlib.util",
    )
    assert found == [False, None]


def test_an_import_that_is_not_supported_is_named_in_a_task_too(inline):
    inline.run("def f(): from airflow.models import Log\nwith DAG('d'): task(task_id='t')(f)()")
    assert "minisched doesn't support airflow.models.Log" in inline.reason()


def test_a_json_connection_has_airflows_name_for_its_type(inline, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_DB", '{"conn_type": "postgresql"}')
    assert returns(inline, "lambda: Connection.get('db').conn_type") == "postgres"


def test_a_dags_failure_callback_gets_the_task_that_its_reason_names(inline):
    inline.run("""
        with DAG("d", on_failure_callback=lambda c: note([c["ti"].task_id, c["ti"].operator, c["reason"][:2]])):
            BashOperator(task_id="a", bash_command="false") >> BashOperator(task_id="b", bash_command="false", trigger_rule="all_done")
    """)
    assert inline.notes == [["a", "BashOperator", "a:"]]
