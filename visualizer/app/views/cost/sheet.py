"""The answer as HTML: its heading, its working and the books side by side."""

from html import escape
from typing import Any

from engine.common.words import in_a_list, with_subscripts
from engine.costs import Cost
from engine.costs.answer import Line, duration
from engine.costs.backwards import Found
from engine.costs.books import BOOKS
from engine.costs.comparing import Entry
from engine.costs.sheet import Sheet
from engine.costs.working_out import SizesAlone, say_unused
from visualizer.app.views.cost.wording import for_page, label_of


def price(answer: Cost) -> str:
    return f"{answer.io:,}" if answer.ms is None else duration(answer.ms)


def heading(answer: Cost, found: str = "") -> str:
    """`found` follows the title, to name a memory or a size that a question has found."""
    counts = [f"{answer.reads:,} reads", f"{answer.writes:,} writes"]
    if answer.sheet.shows_seeks:
        counts.append(f"{answer.seeks:,} seeks")
    if answer.ms is not None:
        counts.append(duration(answer.ms))
    source = f"{answer.sheet.book.short_title}'s formula"
    if answer.derived:
        source = "Derived formula"
    if answer.extras:
        source += " for the algorithm alone"
    title = f"{answer.title}{found}{_sides(answer.sheet)}"
    return (
        f"<div class='cost-heading'><h2>{title}: {answer.io:,} I/Os</h2>"
        f"<span>{' · '.join(counts)}</span>"
        f"<p>{source}: <b>{with_subscripts(answer.symbolic)}</b> "
        f"<span>where {with_subscripts(answer.legend)}</span></p>"
        + (f"<p><span>{escape(answer.note)}</span></p>" if answer.derived else "")
        + _unused(answer.unused)
        + "</div>"
    )


def _sides(sheet: Sheet) -> str:
    """Say which input is which, if that is not the usual choice. It is easily left set."""
    if sheet.formula.indexed:
        return f", index on {sheet.probe.name}"
    if sheet.formula.has_sides and sheet.build.pages > sheet.probe.pages:
        return f", with {sheet.build.name} as the {sheet.role} input"
    return ""


def working(answer: Cost) -> str:
    return working_table(answer.working[: -1 if answer.unused else None])


def working_table(lines: list[Line]) -> str:
    rows = []
    for label, expression, result in lines:
        equals = " = " if expression and result else ""
        cells = f"<th colspan='2'>{escape(label)}</th>"
        if expression or result:
            worked = f"{escape(expression)}{equals}<b>{escape(result)}</b>"
            cells = f"<th>{escape(label)}</th><td>{worked}</td>"
        rows.append(f"<tr class='{'total' if label == 'Total I/O' else ''}'>{cells}</tr>")
    return f"<table class='cost-working' aria-label='Working'>{''.join(rows)}</table>"


def books(entries: list[Entry], chosen: str) -> str:
    """Side by side, the chosen book and those that differ from it. The others get a sentence."""
    agreeing = [entry.title for entry in entries if not entry.reason and entry.name != chosen]
    if len(agreeing) == len(entries) - 1:
        return "<div class='cost-books'><p>Every book gives this answer.</p></div>"
    cells = []
    for name, title, answer, reason in (e for e in entries if e.title not in agreeing):
        figure = f"{answer.io:,}" if answer else "none"
        derived = " <span>derived</span>" if answer and answer.derived else ""
        said = reason if answer else for_page(reason)
        cells.append(
            f"<li class='{'chosen' if name == chosen else ''}'>{title}<br><b>{figure}</b>{derived}"
            f"<p>{escape(said[:1].upper() + said[1:])}</p></li>"
        )
    rest = ""
    if agreeing:
        verb = "agrees" if len(agreeing) == 1 else "agree"
        rest = f"<p>{in_a_list(agreeing)} {verb} with {BOOKS[chosen].short_title}.</p>"
    return f"<div class='cost-books'><h3>The books differ</h3><ul>{''.join(cells)}</ul>{rest}</div>"


def reply(found: Found[Any]) -> str:
    evidence = "".join(f"<p>{escape(for_page(line))}</p>" for line in found.evidence)
    return f"<div class='cost-reply' role='status'><b>{escape(found.sentence)}</b>{evidence}</div>"


def sizes_alone(size: SizesAlone) -> str:
    lines = [*map(str, size.working[: -1 if size.unused else None])]
    return reply(Found(size.result_rows, size.sentence, lines)) + _unused(size.unused)


def _unused(names: list[str]) -> str:
    """The working's last line says this too, but with the command's names for the fields."""
    sentence = say_unused(names, label_of, " in this working")  # the list beside it may use them
    return f"<p class='cost-unused'>{escape(sentence)}</p>" if names else ""
