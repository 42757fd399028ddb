"""The text of `where` as a condition. A column's name needs no quotes, even if it has spaces."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from engine.common import limits
from engine.common.errors import JoinlabError
from engine.tables.cells import column_text
from engine.tables.conditions import Column, Comparison, Condition, Constant, number, simple_tests
from engine.tables.table import SIDES, Table, folded

_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
# In these patterns *+ never gives back what it has taken, so no text makes them slow.
_QUOTED_NAME = r'"(?:[^"]|"")*+"'
_ONE_COMPARISON = re.compile(
    rf"({_QUOTED_NAME}|.[^=<>!≠≤≥]*+(?:!(?!=)[^=<>!≠≤≥]*+)*+)\s*+(<=|>=|<>|!=|==|[=<>≠≤≥])(.+)",
    re.DOTALL,
)
_BARE_TIME = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{1,5}(:\d\d){1,2}"
_LONGEST_UNQUOTED = 100  # every name is tried at every place in the text
_KEYWORDS = ("and", "or", "not", "in", "between", "is", "null")


def parse_where(text: str, tables: Sequence[Table]) -> Condition:
    if len(text) > limits.MAX_WHERE_CHARACTERS:
        raise JoinlabError(f"where can have {limits.MAX_WHERE_CHARACTERS:,} characters at most.")
    with suppress(JoinlabError):
        if comparison := _one_comparison(text.strip(), tables):
            return comparison
    from engine.tables.sql_conditions import parse_condition  # sqlglot is slow to load

    condition = parse_condition(_as_sql(text, tables), partial(_column, tables=tables))
    if len(list(simple_tests(condition))) > limits.MAX_WHERE_TESTS:
        raise JoinlabError(
            f"where can make {limits.MAX_WHERE_TESTS} comparisons at most. A list after IN is one."
        )
    return condition


def _one_comparison(text: str, tables: Sequence[Table]) -> Comparison | None:
    """A column against a value or a column. Here any name will do, even `2024` or `in`."""
    if not (form := _ONE_COMPARISON.fullmatch(text)):
        return None
    left, sign, right = _column(form[1], tables), _SPELLINGS.get(form[2], form[2]), form[3].strip()
    if re.fullmatch(r"'(?:[^']|''|\b'\b)*+'", right):  # the ' in O'Brien cannot be the end
        return Comparison(left, sign, Constant(right[1:-1].replace("''", "'")))
    if right[:1] == right[-1:] == "'":  # nor can that of a value which the column holds
        cells = column_text(tables[left.table].frame[left.name])
        if cells.index(right[1:-1]).as_py() >= 0:
            return Comparison(left, sign, Constant(right[1:-1]))
    return Comparison(left, sign, number(right) or _column(right, tables))


def _as_sql(text: str, tables: Sequence[Table]) -> str:
    """Each column's name is put in double quotes with its prefix, and each sign spelled as SQL."""
    within = folded(text)
    names = {name for table in tables for name in table.columns if folded(name) in within}
    names = {name for name in names if len(name) <= _LONGEST_UNQUOTED}
    bare = {name for name in names if re.search(r"[^\W\d]", name) and not number(name)}
    bare -= {name for name in names if folded(name) in _KEYWORDS}
    prefix = _any_of({p for side, table in enumerate(tables) for p in _prefixes(side, table)})
    name = rf"{prefix}(?:{_QUOTED_NAME}|{_any_of(names)}(?!\w)|\w++)|{_any_of(bare)}(?![\w.])"

    def respell(found: re.Match[str]) -> str:
        if found["time"]:
            raise JoinlabError(f"In where, put a date or a time in single quotes: '{found[0]}'.")
        if found["name"]:
            return '"' + found[0].replace('"', '""') + '"'
        return _SPELLINGS.get(found[0], found[0])

    pieces = rf"'[^']*+'|{_QUOTED_NAME}|(?<![\w.])(?:(?P<name>{name})|(?P<time>{_BARE_TIME}))|[≠≤≥]"
    return re.sub(pieces, respell, text, flags=re.IGNORECASE)


def _any_of(names: set[str]) -> str:
    """A pattern for the longest of these names that fits, with any spaces between its words."""
    longest_first = sorted(filter(str.strip, names), key=len, reverse=True)
    patterns = (r"\s++".join(map(re.escape, name.split())) for name in longest_first)
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _prefixes(side: int, table: Table) -> tuple[str, ...]:
    return f"{SIDES[side]}.", ("left.", "right.")[side], f"{table.name}."


def _column(typed: str, tables: Sequence[Table]) -> Column:
    found, name = [], _unquoted(typed)
    for side, table in enumerate(tables):
        for nth, prefix in enumerate([*_prefixes(side, table), ""]):
            if not name.casefold().startswith(prefix.casefold()):
                continue
            if len(columns := table.columns_named(_unquoted(name[len(prefix) :]))) == 1:
                if nth == 0:  # R and S mean the inputs, whatever the tables are called
                    return Column(side, columns[0])
                found.append(Column(side, columns[0]))
                break
    if len(found) > 1:
        raise JoinlabError(f"Both tables have a column {name!r}: write R.{name} or S.{name}.")
    if not found:
        known = [f"{SIDES[i]}.{name}" for i, table in enumerate(tables) for name in table.columns]
        # A name with no prefix that a cell holds is a value, and no sign of a wrong header.
        why = "".join(t.why_missing(name.split(".", 1)[-1], in_cells="." in name) for t in tables)
        if "." not in name or not why:
            why = f" Put text in single quotes, as in '{name[:60]}'.{why}"
        raise JoinlabError(f"There is no column {name[:60]!r}. Use {', '.join(known[:40])}.{why}")
    return found[0]


def _unquoted(name: str) -> str:
    name = name.strip()
    return name[1:-1].replace('""', '"') if re.fullmatch(_QUOTED_NAME, name) else name
