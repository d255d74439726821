"""Gives a forked attempt the random numbers of a fresh interpreter: its own, unless its file has set a seed."""

import random
import sys
from functools import wraps
from typing import Any


class Seeds:
    """It is made before the file is loaded."""

    def __init__(self) -> None:
        self._is_seeded = False
        self._state: tuple[Any, ...] | None = None
        real_seed = random.seed

        @wraps(real_seed)
        def seed(a: Any = None, version: int = 2) -> None:
            self._is_seeded = a is not None
            real_seed(a, version)

        random.seed = seed

    def note_loaded(self) -> None:
        self._state = random.getstate() if self._is_seeded else None

    def give_to_fork(self) -> None:
        """Python seeds `random` anew in every fork, and NumPy seeds nothing."""
        if self._state:
            random.setstate(self._state)
        numpy_random = sys.modules.get("numpy.random")
        if numpy_random and numpy_random.mtrand._rand._bit_generator._seed_seq is not None:  # `seed(n)` clears that.
            numpy_random.seed()
