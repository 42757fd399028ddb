"""Why a student got another number: each usual slip is made on purpose, to see which gives it."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from engine.common.errors import JoinlabError
from engine.common.rounding import nearest
from engine.costs.answer import Cost
from engine.costs.books import BOOKS
from engine.costs.formulas import FORMULAS
from engine.costs.passes import BY_RANGE
from engine.costs.problem import Problem
from engine.costs.sheet import Number, signed
from engine.costs.solver import solve
from engine.costs.unequal import unequal_plans


class Reason(NamedTuple):
    kind: str  # correct, misprint, other side, other plan, slip, book, algorithm, or two slips
    text: str
    io: int
    formula: str = ""
    working: tuple[str, ...] = ()


class Misprint(NamedTuple):
    algorithm: str
    pages: set[int]
    printed: int
    correct: int
    cause: str


# Answers printed in Ramakrishnan and Gehrke's slides, which their own formulas contradict.
MISPRINTS = (
    Misprint("index-nested-loop", {1000, 500}, 220_000, 221_000, "leaves out the outer scan"),
    Misprint("block-nested-loop", {1000, 500}, 15_000, 16_500, "is too low for 35 frames"),
    Misprint("external-sort", {250, 0}, 1500, 2000, "counts three passes where there are four"),
    Misprint("sort-merge", {10, 250}, 3560, 4060, "sorts 250 pages in three passes, not four"),
)


def explain(problem: Problem, got: int) -> list[Reason]:
    """Every way found to reach `got`, the likeliest first. Empty if there is none."""
    answer = solve(problem)
    if got == answer.io:
        return [Reason("correct", f"That is right: {answer.formula} = {got:,}.", got)]
    found = [reason for reason in wrong_answers(problem) if reason.io == got]
    by_books = {reason.formula for reason in found if reason.kind == "book"}
    found = [reason for reason in found if reason.kind != "slip" or reason.formula not in by_books]
    found = sorted([*_other_plans(answer, got)][:1] + found, key=_likelihood)
    return found or [reason for reason in _two_slips(answer) if reason.io == got][:3]


def wrong_answers(problem: Problem) -> list[Reason]:
    """What one slip, another book or another algorithm gives, where that is not the answer."""
    answer = solve(problem)
    reasons = list(_misprints(answer))
    for text, change in _miscounts(answer):
        total = f"{answer.io:,}{signed(change)}"
        reasons.append(Reason("slip", f"You {text}: {total}.", nearest(answer.exact + change)))
    for text, other in _misreadings(answer):
        reasons.append(_misread(answer, text, other))
    reasons += _other_books(answer)
    for name, formula in FORMULAS.items():
        other_way = None if formula.advanced else _variant(answer, algorithm=name)
        if other_way and formula.inputs == answer.sheet.formula.inputs:
            text = f"That is the cost of another algorithm. {formula.title}: {other_way.formula}."
            reasons.append(Reason("algorithm", text, other_way.io))
    wrong = [reason for reason in reasons if reason.io != answer.io and reason.io > 0]
    return sorted(wrong, key=_likelihood)


def _likelihood(reason: Reason) -> int:
    return ("misprint", "other side", "book", "other plan", "slip", "algorithm").index(reason.kind)


def other_readings(problem: Problem) -> Iterator[tuple[str, Cost]]:
    """The problem as each slip or other book would solve it, for questions beside its I/O."""
    answer = solve(problem)
    yield from ((f"You {text}.", other) for text, other in _misreadings(answer))
    for name, book in BOOKS.items():
        if other := _variant(answer, book=name):
            yield f"That is the answer by {book.short_title}, whose rule {other.convention}.", other


def _other_plans(answer: Cost, got: int) -> Iterator[Reason]:
    for io, assumption, working in unequal_plans(answer):
        if io == got:
            text = f"That is right for unequal partitions: {assumption}. Here they are equal."
            yield Reason("other plan", text, io, working=working)


def _misread(answer: Cost, text: str, other: Cost) -> Reason:
    working = other.formula_from(answer.sheet.budget.memory)
    ours, theirs = answer.sheet.build.name, other.sheet.build.name
    if ours == theirs or not _side_is_open(answer):
        return Reason("slip", f"You {text}: {working}.", other.io, working)
    why = "the cheaper" if answer.problem.build == "cheaper" else "the smaller"
    if other.sheet.build.pages == answer.sheet.build.pages and why == "the smaller":
        why = "the first"
    text = (
        f"That is right for {theirs} as the {answer.sheet.role} input: {working}. "
        f"Here {ours} was chosen, as {why}."
    )
    return Reason("other side", text, other.io, working)


def _side_is_open(answer: Cost) -> bool:
    """Whether the problem leaves it to us which input is outside, or builds."""
    return answer.problem.build in ("smaller", "cheaper")


def _misprints(answer: Cost) -> Iterator[Reason]:
    pages = {answer.sheet.build.pages, answer.sheet.probe.pages}
    for known in MISPRINTS:
        if (known.algorithm, known.pages, known.correct) == (answer.algorithm, pages, answer.io):
            text = f"Slides from Ramakrishnan print {known.printed:,}, but that {known.cause}."
            yield Reason("misprint", text, known.printed)


def _other_books(answer: Cost) -> Iterator[Reason]:
    alike: dict[tuple[int, str, str], list[str]] = {}
    for name, book in BOOKS.items():
        other = _variant(answer, book=name)
        if other and not other.derived:
            alike.setdefault((other.io, other.convention, other.formula), []).append(
                book.short_title
            )
    for (io, convention, formula), names in alike.items():
        text = f"That is the answer by {' and '.join(names)}, whose rule {convention}: {formula}."
        yield Reason("book", text, io, formula)


def _miscounts(answer: Cost) -> Iterator[tuple[str, Number]]:
    """Slips in the sum itself, and what each adds to it."""
    sheet, estimate, formula = answer.sheet, answer.estimate, answer.sheet.formula
    build, probe = sheet.build, sheet.probe
    r, s = build.pages, probe.pages
    if formula.method in ("loop", "table"):
        yield f"left out the scan of the outer input, {build.name}", -r
        yield f"added one more scan of {probe.name}", s
    if formula.outer == "block" and r % sheet.budget.room:
        scans = r // sheet.budget.room
        yield f"rounded the scans of {probe.name} down", (scans - estimate.scans[1]) * s
    if formula.outer == "row" and not formula.indexed and probe.rows is not None:
        yield f"used the rows of {probe.name} for its pages", estimate.scans[1] * (probe.rows - s)
    if formula.indexed and build.rows:
        c = estimate.numbers["c"]
        yield f"probed once per page of {build.name}, not once per row", r * c - estimate.lookups
        yield "counted one page too few in each probe", -build.rows
        yield "counted one page too many in each probe", build.rows
    if estimate.written:
        if formula.passes != BY_RANGE:
            yield from _miscounted_passes(answer)
        yield "left out writing the temporary pages, or reading them back", -estimate.written
    if formula.sorts and formula.inputs == 2 and not formula.refined:
        yield "left out the merge that follows the sorts", -r - s
    for extra in answer.extras:
        yield f"left out the line “{extra.label}”", -extra.reads - extra.writes
    if answer.writes and answer.writes != estimate.written:
        yield "counted only the reads", -answer.writes


def _miscounted_passes(answer: Cost) -> Iterator[tuple[str, Number]]:
    build, probe = answer.sheet.build, answer.sheet.probe
    of_build, of_probe = answer.estimate.passes()
    last = 2 * sum(side[-1] for side in (of_build, of_probe) if side)
    if answer.sheet.formula.sorts:
        yield "counted a sort pass too few: rounded the logarithm down, or left out the runs", -last
        yield "counted a merge pass too many", last
        if of_build and of_probe:
            for side in (build, probe):
                yield f"counted a merge pass too few in sorting {side.name}", -2 * side.pages
    elif len(of_build) > 1:
        once = 2 * (build.pages + probe.pages) - 2 * answer.estimate.written
        yield "partitioned only once, though the partitions do not then fit", once


def _misreadings(answer: Cost) -> Iterator[tuple[str, Cost]]:
    """Slips that amount to solving a slightly different problem."""
    sheet, formula = answer.sheet, answer.sheet.formula
    memory, kept = sheet.budget.memory, sheet.budget.buffer + sheet.budget.output
    other_side = "right" if sheet.build.name == "R" else "left"
    verb = "took" if _side_is_open(answer) else "swapped the inputs, with"
    changes: list[tuple[str, dict[str, Any]]] = [
        (f"{verb} {sheet.probe.name} as the {sheet.role} input", {"build": other_side}),
        ("did not round", {"rounding": "none"}),
        ("rounded each partition up to whole pages", {"rounding": "up"}),
        ("counted writing the result", {"write_result": True}),
        ("left out writing the result", {"write_result": False}),
        ("sorted an input that is already sorted", {"r_sorted": False, "s_sorted": False}),
        ("left out the fudge factor", {"fudge": None, "load_factor": None}),
        ("took the index to be clustered", {"clustered": True}),
        ("took the index to be unclustered", {"clustered": False}),
    ]
    if formula.sorts:
        changes += [
            ("merged as many runs as there are frames, with none for output", {"fan_in": memory}),
            ("merged two runs at a time", {"fan_in": 2}),
            ("made runs one page shorter than memory", {"run_pages": memory - 1}),
            ("made runs twice as long as memory", {"run_pages": 2 * memory}),
        ]
    elif formula.outer == "block":
        for used in (0, 1, 2):
            text = f"used {_frames(used)} for the block, where this book has {_frames(kept)}"
            changes.append((text, {"memory": memory + kept - used, "memory_bytes": None}))
    elif formula.method == "partition":
        for step, text in ((1, "too many"), (-1, "too few")):
            changes.append(
                (f"used one frame {text}", {"memory": memory + step, "memory_bytes": None})
            )
    for text, change in changes:
        other = _variant(answer, **change)
        if other and other.io != answer.io:
            yield text, other


def _two_slips(answer: Cost) -> Iterator[Reason]:
    def both(first: str, second: str, io: Number) -> Reason:
        return Reason("two slips", f"Perhaps two slips: you {first}, and {second}.", nearest(io))

    for (first, a), (second, b) in combinations(_miscounts(answer), 2):
        if a and b:
            yield both(first, second, answer.exact + a + b)
    starts = list(_misreadings(answer))
    for name, book in BOOKS.items():
        if (other := _variant(answer, book=name)) and other.io != answer.io:
            starts.append((f"followed {book.short_title}", other))
    for first, other in starts:
        for second, change in _miscounts(other):
            yield both(first, second, other.exact + change)
        for second, further in _misreadings(other):
            memories = [each.sheet.budget.memory for each in (answer, other, further)]
            if memories[1] in (memories[0], memories[2]):  # the frames are miscounted only once
                yield both(first, second, further.io)


def _variant(answer: Cost, **changes: Any) -> Cost | None:
    try:
        return solve(answer.problem.changed(**changes))
    except JoinlabError:
        return None


def _frames(kept: int) -> str:
    return f"memory − {kept}" if kept else "all of memory"
