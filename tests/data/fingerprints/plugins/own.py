from airflow.plugins_manager import AirflowPlugin


def today():
    return "today"


class Own(AirflowPlugin):
    name = "own"
    macros = (today,)
