"""Which of several runs on the same data was cheapest, and why."""

from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import Any

from engine.common.words import term
from engine.studies.points import Point, by_algorithm
from engine.tables.table import SIDES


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
    """The differences in a run's or a join tree's JSON, as terms to add to the formula."""
    return "".join(term(each["io"], each["cause"]) for each in report["differences"])


def growth(points: Sequence[Point]) -> str:
    """What a sweep of sizes shows: how the I/O grew over about its last tenfold."""
    grown = []
    for group in by_algorithm(points).values():
        last = max(group, key=lambda point: sum(point.pages))
        first = min(group, key=lambda point: abs(log(10 * sum(point.pages) / sum(last.pages))))
        grown.append((last.io / max(first.io, 1), sum(first.pages), sum(last.pages), last.title))
    span = max((each[1:3] for each in grown), key=lambda sizes: sizes[1])
    least, *others = sorted(each for each in grown if each[1:3] == span)
    sentence = (
        f"From {span[0]:,} to {span[1]:,} pages the inputs grow {span[1] / span[0]:,.1f} times. "
        f"The I/O of {least[3]} grows {least[0]:,.1f} times"
    )
    return sentence + "".join(f", and of {o[3]} {o[0]:,.1f} times" for o in others[-1:]) + "."


def ends_of_memory(points: Sequence[Point]) -> str:
    """What a sweep of memories shows: who wins with the least, and with the most."""
    memories = [point.scenario.memory for point in points]
    sentences = []
    for memory in sorted({min(memories), max(memories)}):
        runs = ranked(point for point in points if point.scenario.memory == memory)
        best = [point.title for point in runs if point.io == runs[0].io]
        takes = f"{' and '.join(best)} take{'s' * (len(best) == 1)} {runs[0].io:,} I/Os"
        worst = f", against {runs[-1].io:,} for {runs[-1].title}" * (len(best) < len(runs))
        sentences.append(f"In {memory:,} frames, {takes}{worst}.")
    return " ".join(sentences)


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
        resident = point.scenario.definition.keeps_resident
        because = f"keeps part of {build} in memory, so it " if resident else ""
        return f"{because}writes only {point.written:,} of the {pages:,} pages to read back"
    if point.scenario.definition.formula.indexed:
        return f"fetches from {probe} only what {point.counts['probe']:,} index lookups lead to"
    if point.io <= pages:
        return "reads no page twice and writes nothing"
    scans = (point.io - point.pages[point.build]) / max(point.pages[1 - point.build], 1)
    return f"writes nothing, and scans {probe} {scans:,.0f} times"
