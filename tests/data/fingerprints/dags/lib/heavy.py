"""Only tasks import this, so reading the DAG file must not."""

import not_installed_here

from lib.deep import LEVELS

LIMITS = {"rows": 5}
LIMITS["rows"] += 1
REGISTRY = {}


def register(function):
    REGISTRY[function.__name__] = function
    return function


@register
def one():
    return "one"


def crunch():
    return not_installed_here.crunch(LEVELS, LIMITS)


def spare():
    return "spare"


if __name__ == "__main__":
    print(crunch(), "by hand")
