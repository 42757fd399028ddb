"""What the studies work out from runs is kept in one cache, whose size is in bytes."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

from engine.common.limits import MAX_FIGURES_BYTES
from engine.runs.scenario import Scenario
from engine.runs.weighing import table_bytes

Work = TypeVar("Work", bound=Callable[..., Any])

FIGURES: LRUCache[Hashable, tuple[Any, int]] = LRUCache(MAX_FIGURES_BYTES, itemgetter(1))
_figuring = Condition()  # visitors who ask for the same figures wait for one answer


def remembered(size: Callable[[Any], int]) -> Callable[[Work], Work]:
    """`size` gives the bytes of one of the function's results."""

    def decorate(work: Work) -> Work:
        @cached(FIGURES, key=lambda *given: (work, *given), condition=_figuring)
        def weighed(*given: Any) -> tuple[Any, int]:
            tables = sum(table_bytes(each.inputs) for each in given if isinstance(each, Scenario))
            return (result := work(*given)), size(result) + tables

        return cast(Work, lambda *given: weighed(*given)[0])

    return decorate
