"""Text from conf, XComs and variables is never run as a template."""

import pytest

ECHO = """
    import shlex
    with DAG("d"):
        @task.bash
        def t(dag_run):
            return {prefix!r} + shlex.quote(dag_run.conf["v"])
        t()
"""
HOSTILE = [
    "{{ var.value.api_token }}",
    '{{ "\'" }}; touch pwned; echo {{ "\'" }}',
    "issue {#12",
    "it's {% raw %}",
    "{{ 1 }}\r\nx",
]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize(("prefix", "shown"), [("printf %q ", ""), ("printf %q {{ ds }}", "2026-01-01")])
def test_conf_stays_text_beside_the_authors_own_template(inline, monkeypatch, text, prefix, shown):
    monkeypatch.setenv("AIRFLOW_VAR_API_TOKEN", "hunter2")
    quoted = __import__("subprocess").run(
        ["bash", "-c", 'printf %q "$0"', shown + text], capture_output=True, text=True
    )
    assert inline.run(ECHO.format(prefix=prefix), {"v": text}) == {"t": "success"}
    assert inline.returned() == quoted.stdout


def test_an_xcom_argument_stays_text(inline):
    inline.run("""
        with DAG("d"):
            task.bash(task_id="t")(lambda name: f"echo {{{{ ds }}}} '{name}'")(task(task_id="a")(lambda: "{" * 2 + " 6 * 7 }}")())
    """)
    assert inline.returned() == "2026-01-01 {{ 6 * 7 }}"


def test_a_variable_stays_text(inline, monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_NAME", "{{ 6 * 7 }}")
    inline.run("""with DAG("d"): task.bash(task_id="t")(lambda: f"echo '{Variable.get('name')}'")()""")
    assert inline.returned() == "{{ 6 * 7 }}"


def test_two_values_cannot_make_a_tag_between_them(inline):
    source = """with DAG("d"): task.bash(task_id="t")(lambda params: "echo '" + params["a"] + params["b"] + "'")()"""
    inline.run(source, {"a": "x{", "b": "{ 6 * 7 }}"})
    assert inline.returned() == "x{{ 6 * 7 }}"


@pytest.mark.parametrize(
    ("command", "text"), [("'echo {{ ds }} ' + params['v']", "{{ ds }}"), ("'echo ' + params['v'].lower()", "{{ DS }}")]
)
def test_where_the_two_cannot_be_told_apart_the_task_fails_and_says_why(inline, command, text):
    assert inline.run(f"with DAG('d'): task.bash(task_id='t')(lambda params: {command})()", {"v": text}) == {
        "t": "failed"
    }
    assert "can't be told whether" in inline.reason()


def test_a_plain_field_is_the_authors_even_if_conf_has_the_same_text(inline):
    inline.run("with DAG('d'): BashOperator(task_id='t', bash_command='echo {{ ds }}')", {"v": "{{ ds }}"})
    assert inline.returned() == "2026-01-01"


@pytest.mark.parametrize(("prefix", "shown"), [("file ", "file "), ("{{ ds }} ", "2026-01-01 ")])
def test_an_item_that_a_mapped_operator_builds_into_a_field_stays_text(inline, prefix, shown):
    inline.run(f"""
        class Line(BaseOperator):
            template_fields = ("line",)
            def __init__(self, name, **kwargs):
                super().__init__(**kwargs)
                self.line = {prefix!r} + name
            def execute(self, context):
                return self.line
        with DAG("d"):
            Line.partial(task_id="t").expand(name=task(task_id="names")(lambda: ["{{{{ 6 * 7 }}}}.csv"])())
    """)
    assert inline.returned() == shown + "{{ 6 * 7 }}.csv"


def test_a_field_that_an_operator_renders_a_second_time_stays_text(inline):
    source = """
        class Twice(BashOperator):
            def execute(self, context):
                return self.render_template(self.bash_command, context)
        with DAG("d"): Twice(task_id="t", bash_command="{{ params.v }}")
    """
    inline.run(source, {"v": "{{ 6 * 7 }}"})
    assert inline.returned() == "{{ 6 * 7 }}"
