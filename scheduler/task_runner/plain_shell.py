"""Tells whether a task is a plain shell command: one whose attempt can leave no trace in the process that runs it."""

from functools import cache

import jinja2
import jinja2.meta

from scheduler.sdk.definitions import params
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution import macros
from scheduler.sdk.execution.instances import PAST_NAMES
from scheduler.sdk.operators.bash import BashOperator

# With these names, a template could change something for the next attempt, or fetch a secret.
_UNSAFE_NAMES = {"dag", "task", "ti", "task_instance", "var", "conn", *PAST_NAMES}
_PARSER = jinja2.Environment()


@cache
def is_plain_shell(task: BaseOperator) -> bool:
    if type(task) is not BashOperator or not task.dag:
        return False
    if task.mapped_over or task.feeds_a_mapping:
        return False
    return not _runs_users_python(task, task.dag) and _has_plain_templates(task, task.dag)


def _runs_users_python(task: BashOperator, dag: DAG) -> bool:
    replaced_attributes = vars(task).keys() & {"execute", "get_env", "template_fields"}
    hooks = task.output_processor, task.pre_execute_hook, task.post_execute_hook
    return any([replaced_attributes, task.on_execute_callback, task.on_success_callback, *hooks, has_own_jinja(dag)])


def has_own_jinja(dag: DAG) -> bool:
    return any(
        [dag.template_undefined, dag.user_defined_macros, dag.user_defined_filters, dag.jinja_environment_kwargs]
    )


def _has_plain_templates(task: BashOperator, dag: DAG) -> bool:
    env = task.env or {}
    if type(env) is not dict:
        return False
    unsafe_names = set(_UNSAFE_NAMES)
    param_values = params.values(dag.params | task.params).values()
    if not all(isinstance(value, str | int | float | None) for value in param_values):
        unsafe_names.add("params")  # A template could change a list or a dict.
    for text in (task.bash_command, task.cwd or "", *env.values()):
        if type(text) is not str or text.endswith(tuple(task.template_ext)) or may_use(text, unsafe_names):
            return False
    return True


def may_use(template: str, names: set[str]) -> bool:
    """A template that is broken, or that loads another, may use any name."""
    try:
        tree = _PARSER.parse(template)
    except jinja2.TemplateError:
        return True
    if list(jinja2.meta.find_referenced_templates(tree)):
        return True
    if any(_is_plugins_macro(node) for node in tree.find_all(jinja2.nodes.Getattr)):
        return True
    return any(node.name in names for node in tree.find_all(jinja2.nodes.Name))


def _is_plugins_macro(node: jinja2.nodes.Getattr) -> bool:
    return isinstance(node.node, jinja2.nodes.Name) and node.node.name == "macros" and node.attr not in vars(macros)
