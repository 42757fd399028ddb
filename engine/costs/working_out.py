"""A problem as a person gives it, who may give more sizes than are needed, or too few."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from engine.common.errors import JoinlabError
from engine.common.options import option_name
from engine.common.words import counted, in_a_list
from engine.costs.answer import Cost, Line
from engine.costs.formulas import FORMULAS
from engine.costs.problem import Problem
from engine.costs.quantities import LARGEST
from engine.costs.solver import attempt, solve

_NEVER_SPARE = ("algorithm", "book", "build")
_ABOUT_A_SIZE = re.compile("Rows|Pages|Bytes|Frames|Distinct")


@dataclass(frozen=True)
class SizesAlone:
    """The pages and rows that follow from a problem that says too little for its I/O."""

    result_rows: int | None
    working: list[Line]
    reason: str  # why there is no I/O
    unused: list[str]

    @property
    def io(self) -> int:
        raise JoinlabError(self.reason)

    @property
    def sentence(self) -> str:
        if self.result_rows is None:
            return "These sizes follow from what is given."
        return f"The result has an estimated {counted(self.result_rows, 'row')}."

    def to_json(self) -> dict[str, Any]:
        known = {"io": None, "reason": self.reason, "result_rows": self.result_rows}
        return known | {"unused": self.unused, "working": list(map(str, self.working))}


def work_out(problem: Problem) -> Cost | SizesAlone:
    """Like `solve`, but it names the options that were not used, and may give sizes alone."""
    answer = attempt(problem)
    if isinstance(answer, Cost):
        answer.unused = unused_by([answer])
        answer.working.extend(_remark(answer.unused))
        return answer
    if size := _sizes_alone(problem, str(answer)):
        return size
    raise answer


def unused_by(answers: Iterable[Cost]) -> list[str]:
    """The options that none of these answers to one problem makes any use of."""
    first, *others = answers
    given = (name for name in first.problem.given() if name not in _NEVER_SPARE)
    spare = (name for name in given if all(_is_unused(each, name) for each in (first, *others)))
    return list(map(option_name, spare))


def say_unused(names: list[str], label: Callable[[str], str] = str, by: str = "") -> str:
    """A sentence, or nothing if there are no such options."""
    advice = " Only the three-way join has a third table." * ("t-pages" in names)
    return f"Given, but not used{by}: {in_a_list([*map(label, names)])}.{advice}" if names else ""


def _remark(unused: list[str]) -> list[Line]:
    return [Line(say_unused(unused), "", "")] if unused else []


def _is_unused(answer: Cost, name: str) -> bool:
    """Whether the working is the same without this option. Trying it works for any formula."""
    problem = answer.problem
    value = getattr(problem, name)

    def working(value: object) -> list[Line] | None:
        try:
            return solve(problem.changed(**{name: value})).working
        except JoinlabError:
            return None

    if working(None) != answer.working:
        return False
    if type(value) not in (int, float):
        return bool(value) and value != Problem.model_fields[name].default
    # A number that repeats its default, or agrees with other sizes, is still used. In that case
    # a slightly different number changes the working, or is refused.
    nearby = (value + 1, value - 1) if isinstance(value, int) else (value * 1.01, value * 0.99)
    workings = list(filter(None, map(working, nearby)))
    return bool(workings) and all(each == answer.working for each in workings)


def _sizes_alone(problem: Problem, reason: str) -> SizesAlone | None:
    """Make up whatever is missing, solve that, and keep the lines that do not depend on it."""
    made_up: dict[str, Any] = {} if problem.has_memory else {"memory": 10**6}
    pageless = [name for name in "RS" if not _gives_pages(problem, name)]
    for name in pageless:
        stated, side = problem.about(name), name.lower()
        is_missing = stated.rows is None and not stated.bytes
        made_up |= {f"{side}_pages": 1} if is_missing else {f"{side}_rows_per_page": LARGEST}
    answer = attempt(problem.changed(**made_up, algorithm="page-nested-loop", write_result=None))
    if not made_up or not isinstance(answer, Cost):
        return None
    lines = [line for line in answer.working if _ABOUT_A_SIZE.match(line.label)]
    if pageless:
        unknown = re.compile(f"(Pages|page|row) of ({'|'.join(pageless)}|the result)")
        lines = [line for line in lines if not unknown.search(line.label)]
    given = problem.given()
    is_join = problem.algorithm in FORMULAS and FORMULAS[problem.algorithm].inputs == 2
    # With an algorithm, or with a memory and two inputs, it is clearly the I/O that is wanted.
    wants_io = "algorithm" in given or not made_up.keys() & {"memory", "s_pages"}
    if not is_join or (answer.result_rows is None and (wants_io or not lines)):
        return None
    unused = [name for name in unused_by([answer]) if name.replace("-", "_") in given]
    return SizesAlone(answer.result_rows, lines + _remark(unused), reason, unused)


def _gives_pages(problem: Problem, name: str) -> bool:
    stated = problem.about(name)
    in_bytes = problem.page_bytes and (stated.bytes or stated.row_bytes)
    return stated.pages is not None or bool(stated.rows_per_page or in_bytes)
