"""A lesson's Markdown as HTML, with its figures filled in. Raw HTML and images stay text."""

import re
from html import escape

from markdown_it import MarkdownIt

from engine.common.errors import JoinlabError
from lessons.reading.figures import Facts, Figure, Notation, evaluate, written
from lessons.reading.source import Text, at

MARKDOWN = MarkdownIt("js-default").disable("image")

_FIGURE = re.compile(r"\{\{(.*?)(\}\}|\Z)", re.DOTALL)
# Stands in for a figure while Markdown is read, so that neither can disturb the other.
_SLOT = re.compile("\ue000([0-9]+)\ue001")


def as_html(text: Text, facts: Facts) -> str:
    marked, figures = _take_figures(text, facts)
    html = _SLOT.sub(lambda slot: figure_html(figures[int(slot[1])]), MARKDOWN.render(marked))
    # What scrolls sideways on a phone must be reachable by keyboard too.
    return re.sub("<(pre|table)>", r'<\1 tabindex="0">', html)


def as_plain(text: Text, facts: Facts) -> str:
    marked, figures = _take_figures(text, facts)
    return " ".join(_SLOT.sub(lambda slot: written(figures[int(slot[1])]), marked).split())


def figure_html(figure: Figure) -> str:
    html = escape(written(figure))
    if isinstance(figure, Notation):
        letters = re.sub(r"(?<![&#\w])[A-Za-z]\w*", r"<var>\g<0></var>", html)
        return re.sub(r"_(\w)", r"<sub>\1</sub>", letters)
    return html


def _take_figures(text: Text, facts: Facts) -> tuple[str, list[Figure]]:
    figures: list[Figure] = []

    def take(found: re.Match[str]) -> str:
        with at(text.line + found.string.count("\n", 0, found.start())):
            if not found[2]:
                raise JoinlabError("This {{ has no }} to close it.")
            figures.append(evaluate(found[1], facts))
        return f"\ue000{len(figures) - 1}\ue001"

    return _FIGURE.sub(take, text.replace("\ue000", "")), figures
