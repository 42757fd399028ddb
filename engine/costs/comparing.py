"""One problem under every algorithm, or by every book."""

from typing import NamedTuple

from engine.common.errors import JoinlabError
from engine.costs.answer import Cost
from engine.costs.books import BOOKS
from engine.costs.formulas import FORMULAS
from engine.costs.problem import Problem
from engine.costs.solver import attempt, expense


class Entry(NamedTuple):
    name: str
    title: str
    cost: Cost | None
    reason: str  # why there is no cost, or why this book's differs


def rank(problem: Problem, *, advanced: bool = False) -> list[Entry]:
    """Every join, cheapest first; those that the problem says too little about come last."""
    entries = [
        _entry(name, formula.title, attempt(problem.changed(algorithm=name)))
        for name, formula in FORMULAS.items()
        if formula.inputs == 2 and (advanced or name == problem.algorithm or not formula.advanced)
    ]
    return sorted(entries, key=lambda entry: (0, expense(entry.cost)) if entry.cost else (1,))


def by_book(problem: Problem) -> list[Entry]:
    """Each book's answer. If some differ from the problem's book, they and it give their rule."""
    entries = [
        _entry(name, book.short_title, attempt(problem.changed(book=name)))
        for name, book in BOOKS.items()
    ]
    ios = {entry.name: entry.cost.io for entry in entries if entry.cost}
    differing = {name for name, io in ios.items() if io != ios.get(problem.book)}
    explained = differing and differing | {problem.book}
    return [
        e._replace(reason=e.cost.convention) if e.cost and e.name in explained else e
        for e in entries
    ]


def _entry(name: str, title: str, answer: Cost | JoinlabError) -> Entry:
    if isinstance(answer, Cost):
        return Entry(name, title, answer, "")
    return Entry(name, title, None, str(answer))
