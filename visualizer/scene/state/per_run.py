"""Remembering what is worked out from a whole run, from one window of it to the next."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from engine.runs.run import Run

T = TypeVar("T")


def per_run(work: Callable[[Run], T]) -> Callable[[Run], T]:
    """Work something out once for a run, and keep it only as long as the run."""
    known: WeakKeyDictionary[Run, T] = WeakKeyDictionary()

    @wraps(work)
    def recall(run: Run) -> T:
        if run not in known:
            known[run] = work(run)
        return known[run]

    return recall
