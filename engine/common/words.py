"""Turns of phrase that messages, narration and reports share."""

from collections.abc import Collection
from difflib import get_close_matches

from engine.common.errors import JoinlabError


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(length - 1, 0)] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown(what: str, name: str, known: Collection[str]) -> JoinlabError:
    """Offers the names that are spelled most like this one, or else all of them."""
    nearest = get_close_matches(name, list(known)) or list(known)
    advice = f" Try: {', '.join(nearest)}." if nearest else ""
    return JoinlabError(f"There is no {what} {name[:40]!r}.{advice}")


def term(amount: int, cause: str = "") -> str:
    """To follow a figure: " + 2 (part-filled pages)"."""
    return f" {'+' if amount > 0 else '−'} {abs(amount):,}" + (f" ({cause})" if cause else "")
