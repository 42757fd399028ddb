"""Which of several runs on the same data was cheapest, and why."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.algorithms import ALGORITHMS
from engine.storage import SIDES
from engine.studies.points import Point


def ranked(points: Iterable[Point]) -> list[Point]:
    """Least I/O first. Comparisons, then hashes, settle a tie."""
    return sorted(points, key=lambda p: (p.io, p.counts["compare"], p.counts["hash"]))


def verdict(points: Sequence[Point]) -> str:
    best, *others = ranked(points)
    if not others:
        return f"{best.title} takes {best.io:,} I/Os: it {_work(best)}."
    sentences = [f"{best.title} is cheapest, at {best.io:,} I/Os: it {_work(best)}."]
    if tied := [point for point in others if point.io == best.io]:
        sentences.append(_tie(best, tied))
    if dearer := next((point for point in others if point.io > best.io), None):
        sentences.append(
            f"Next is {dearer.title}, with {dearer.io - best.io:,} more: it {_work(dearer)}."
        )
    return " ".join(sentences)


def against_formula(point: Point) -> str:
    return f"{point.io:,} I/Os measured = {point.formula_io:,} by formula{causes(point.report)}."


def causes(report: Mapping[str, Any]) -> str:
    """The differences in a run's or a chain's JSON, as terms to add to the formula."""
    return "".join(
        f" {'+' if each['io'] > 0 else '−'} {abs(each['io']):,} ({each['cause']})"
        for each in report["differences"]
    )


def widest_gap(points: Sequence[Point]) -> str:
    """Why the point that lies furthest from its line is there."""
    point = max(points, key=lambda p: abs(p.io - p.formula_io) / max(p.formula_io, 1))
    if point.io == point.formula_io:
        return "Every run lands exactly on its formula."
    r, s = point.pages
    where = f"{point.title} on {r:,} and {s:,} pages in {point.scenario.memory:,} frames"
    return f"Furthest from its line is {where}: {against_formula(point)}"


def _tie(best: Point, tied: list[Point]) -> str:
    names = ", ".join(point.title for point in tied)
    sentence = f"{names} {'ties' if len(tied) == 1 else 'tie'} on I/O"
    most = tied[-1]
    if most.counts["compare"] > best.counts["compare"]:
        who = "but" if len(tied) == 1 else f"but {most.title}"
        sentence += (
            f", {who} makes {most.counts['compare']:,} comparisons "
            f"against {best.counts['compare']:,}"
        )
    return sentence + "."


def _work(point: Point) -> str:
    """What the run spent its I/O on, from its own counts."""
    pages, build, probe = sum(point.pages), SIDES[point.build], SIDES[1 - point.build]
    if 0 < pages <= point.written < 1.25 * pages:
        return f"writes both inputs once, {point.written:,} pages, and reads them back"
    if point.written >= pages > 0:
        times = f"{point.written / pages:.1f} times the inputs"
        return f"writes {point.written:,} pages to read back, {times}"
    if point.written:
        resident = ALGORITHMS[point.scenario.algorithm].keeps_resident
        because = f"keeps part of {build} in memory, so it " if resident else ""
        return f"{because}writes only {point.written:,} of the {pages:,} pages to read back"
    if point.problem.algorithm == "index-nested-loop":
        return f"fetches from {probe} only what {point.counts['probe']:,} index lookups lead to"
    if point.io <= pages:
        return "reads no page twice and writes nothing"
    scans = (point.io - point.pages[point.build]) / max(point.pages[1 - point.build], 1)
    return f"writes nothing, and scans {probe} {scans:,.0f} times"
