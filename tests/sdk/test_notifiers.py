"""Notifiers, and the methods by which a provider's class takes part in rendering."""

NOTIFIER = """
class Tell(BaseNotifier):
    template_fields = ("text",)
    def __init__(self, text):
        super().__init__()
        self.text = text
    def notify(self, context): note(self.text)
"""
CONF = {"word": "{{ 6 * 7 }}"}


def test_a_notifier_is_rendered_anew_for_each_event(inline):
    inline.run(
        NOTIFIER
        + """
tell = Tell("{{ ti.state }} {{ params.word }}")
with DAG("d"): BashOperator(task_id="t", bash_command="true", on_execute_callback=tell, on_success_callback=[tell])
""",
        conf=CONF,
    )
    assert inline.notes == ["running {{ 6 * 7 }}", "success {{ 6 * 7 }}"]


def test_conf_stays_text_in_a_notifier_that_a_callback_makes(inline):
    inline.run(
        NOTIFIER
        + """
def alert(context): Tell("{{ ds }} " + context["params"]["word"])(context)
with DAG("d"): BashOperator(task_id="t", bash_command="false", on_failure_callback=alert)
""",
        conf=CONF,
    )
    assert inline.notes == ["2026-01-01 {{ 6 * 7 }}"]


def test_an_operator_can_have_the_fields_of_foreign_objects_rendered(inline):
    inline.run("""
        from types import SimpleNamespace
        class Pod(BaseOperator):
            template_fields = ("env",)
            env = [SimpleNamespace(value="{{ ds }}")]
            def _render_nested_template_fields(self, content, context, jinja_env, seen_oids):
                self._do_render_template_fields(content, ["value"], context, jinja_env, seen_oids)
            def execute(self, context): return self.env[0].value
        with DAG("d"): Pod(task_id="t")
    """)
    assert inline.returned() == "2026-01-01"


def test_prepare_template_sees_a_files_text_before_it_is_rendered(inline):
    (inline.home / "body.json").write_text('{"day": "{{ ds }}"}')
    inline.run("""
        import json
        class Job(BaseOperator):
            template_fields, template_ext, body = ("body",), (".json",), "body.json"
            def prepare_template(self): self.body = json.loads(self.body)
            def execute(self, context): return self.body
        with DAG("d"): Job(task_id="t")
    """)
    assert inline.returned() == {"day": "2026-01-01"}
