CENTS = 100
UNUSED = 1


def rounded(amount):
    return round(amount, 2)
