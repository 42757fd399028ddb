"""A residual predicate, such as `R.price < S.budget`: part of the join's ON, beside the key."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.common.arrays import Ints, Mask
from engine.common.errors import JoinlabError
from engine.tables.keys import encode_keys
from engine.tables.ordering import check_order
from engine.tables.table import SIDES, Table

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_FORM = re.compile(r"\s*(\"[^\"]*\"|.+?)\s*(<=|>=|<>|!=|==|[=<>≠≤≥])\s*(\S.*?)\s*", re.DOTALL)


@dataclass(frozen=True)
class Predicate:
    """A pair passes if R's value <operator> S's value. A row whose value is -1 never passes."""

    text: str
    operator: str
    values: tuple[Ints, Ints]
    columns: dict[int, str]  # by input: the column that it tests
    # What one comparison cannot say, such as an OR across both inputs. Given rows of R and of S
    # that have passed the comparison, it says which of those pairs pass in the end.
    rest: Callable[[Ints, Ints], Mask] | None = None


def parse_predicate(text: str, tables: Sequence[Table]) -> Predicate:
    form = _FORM.fullmatch(text)
    if not form:
        raise JoinlabError(
            f"where cannot be {text[:60]!r}: give a column, one of {' '.join(OPERATORS)}, and a "
            "value or a column, such as R.price < S.budget."
        )
    sign, operand = _SPELLINGS.get(form[2], form[2]), form[3]
    side, column = _column(form[1], tables)
    quoted = re.fullmatch(r"'(.*)'", operand, re.DOTALL)
    if quoted or re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", operand):
        other_side, other = side, pd.Series([quoted[1] if quoted else operand])
    else:
        other_side, other = _column(operand, tables, " Put text in single quotes.")
    if sign not in ("=", "!="):
        check_order(text.strip()[:60], *(([column], [other]) if quoted else ([column, other], [])))
    keys = encode_keys([column.to_frame("v"), other.to_frame("v")], [("v", "v")])
    ranks = np.append(keys.ranks, -1)  # NULL's code is -1, and so is its rank
    mine, theirs = ranks[keys.codes[0]], ranks[keys.codes[1]]
    if side != other_side:
        in_order = (sign, (mine, theirs)) if side == 0 else (MIRRORED[sign], (theirs, mine))
        return Predicate(
            text.strip(), *in_order, {side: str(column.name), other_side: str(other.name)}
        )
    passes = OPERATORS[sign](mine, theirs) & (mine >= 0) & (theirs >= 0)
    own, always = passes.astype(np.int64) - 1, np.zeros(len(tables[1 - side]), np.int64)
    values = (own, always) if side == 0 else (always, own)
    return Predicate(text.strip(), "=", values, {side: str(column.name)})


def _column(typed: str, tables: Sequence[Table], hint: str = "") -> tuple[int, "pd.Series[Any]"]:
    found, name = [], typed.strip('"')
    for side, table in enumerate(tables):
        prefixes = (f"{SIDES[side]}.", ("left.", "right.")[side], f"{table.name}.", "")
        for prefix in prefixes:
            if name.casefold().startswith(prefix.casefold()):
                try:
                    column = table.frame[table.column(name[len(prefix) :].strip('"'))]
                except JoinlabError:
                    continue
                if prefix and prefix == prefixes[0]:
                    return side, column
                found.append((side, column))
                break
    if len(found) > 1:
        raise JoinlabError(f"Both tables have a column {name!r}: write R.{name} or S.{name}.")
    if not found:
        known = [f"{SIDES[i]}.{name}" for i, table in enumerate(tables) for name in table.frame]
        why = "".join(table.why_missing(name.split(".", 1)[-1]) for table in tables) or hint
        raise JoinlabError(f"There is no column {name[:60]!r}. Use {', '.join(known[:40])}.{why}")
    return found[0]
