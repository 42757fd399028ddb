"""Every order in which a row of tables can be joined without a cross product, each really run."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from engine.common.errors import JoinlabError
from engine.common.limits import MAX_ORDERED_TABLES
from engine.plans.join_tree import JoinTree, Order
from engine.runs.memory_budget import Busy
from engine.tables.query import Query


class Tried(NamedTuple):
    """An order's figures, without its tables and traces."""

    order: Order
    report: dict[str, Any]  # `JoinTree.to_json()`; empty if it was refused
    refusal: str = ""


def orders_of(query: Query) -> list[Order]:
    """One order for each way of bracketing the tables, starting with left to right."""
    if len(query.tables) > MAX_ORDERED_TABLES:
        raise JoinlabError(
            f"Orders are compared for up to {MAX_ORDERED_TABLES} tables, and this chain has "
            f"{len(query.tables)}. Run one order at a time."
        )
    return list(_bracketings(range(1, len(query.tables))))


def try_order(query: Query, order: Order, **options: Any) -> Tried:
    try:
        return Tried(order, JoinTree(query, order, **options).to_json())
    except Busy:  # no fault of this order, so nothing to remember about it
        raise
    except JoinlabError as error:
        return Tried(order, {}, str(error))


def cheapest_first(tried: Iterable[Tried]) -> list[Tried]:
    return sorted(tried, key=lambda each: (not each.report, each.report.get("io", 0)))


def compare_orders(query: Query, **options: Any) -> list[Tried]:
    tried = cheapest_first(try_order(query, order, **options) for order in orders_of(query))
    if not tried[0].report:
        raise JoinlabError(tried[0].refusal)
    return tried


def _bracketings(joins: range) -> Iterator[Order]:
    if not joins:
        yield ()
    for last in reversed(joins):
        for left in _bracketings(range(joins.start, last)):
            for right in _bracketings(range(last + 1, joins.stop)):
                yield (*left, *right, last)
