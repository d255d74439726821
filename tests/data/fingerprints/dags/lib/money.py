from .units import CENTS, rounded


def to_dollars(cents):
    return rounded(cents / CENTS)


def to_euros(cents):
    return cents / 110
