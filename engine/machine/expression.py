"""A course's own hash function, such as `(2*k + 1) % 4`. It is parsed, and never run as code."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from simpleeval import SimpleEval

from engine.common.errors import JoinlabError

MAX_LENGTH = 120
MAX_DEGREE = 8
MAX_BUCKETS = 1_000_000

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitOr: operator.mod,  # stands for the word "mod", which binds last, as it does on paper
}
_HELP = (
    "A hash is mixed, mod, multiplicative, cryptographic, poor, or arithmetic on k and whole "
    "numbers with + - * // % ** and mod, such as (2*k + 1) % 4. Put ; between levels."
)


@dataclass(frozen=True)
class Expression:
    text: str
    tree: ast.expr

    @property
    def modulus(self) -> int | None:
        """The number of buckets that the expression itself asks for, by ending in `% 4`."""
        match self.tree:
            case ast.BinOp(op=ast.Mod() | ast.BitOr(), right=ast.Constant(value=int(modulus))):
                return modulus
        return None

    def evaluate(self, k: Any, n: int) -> Any:
        """`k` may be a whole array of keys."""
        names = {"k": k, "n": n}
        try:
            return SimpleEval(_OPERATORS, {}, names).eval(self.text, self.tree)
        except ZeroDivisionError:
            raise JoinlabError(f"The hash {self.text!r} divides by zero for some key.") from None
        finally:
            names.clear()  # an evaluator refers to itself, so it would keep the keys in memory

    def filled_in(self, k: str, n: int) -> str:
        shown = f"({k})" if k.startswith("-") else k
        return re.sub(r"\b[kn]\b", lambda name: shown if name[0] == "k" else str(n), self.text)


@lru_cache(64)
def parse_levels(text: str) -> tuple[Expression, ...]:
    return tuple(_parse(level) for level in text.strip().rstrip(";").split(";"))


def _parse(typed: str) -> Expression:
    text = re.sub(r"^h\d*(\(k(ey)?\))?\s*=", "", " ".join(typed.lower().split())).strip()
    text = re.sub(r"(?<=[\d)])\s*(?=[k(])", "*", text.replace("key", "k"))  # 2k is 2*k
    text = text.translate(str.maketrans({"×": "*", "·": "*", "−": "-"}))
    problem = JoinlabError(f"{typed.strip()[:MAX_LENGTH]!r} is not a hash function. {_HELP}")
    source = text.replace("mod", "|")
    if len(text) > MAX_LENGTH or "|" in text or not re.fullmatch(r"[0-9kn+\-*/%|() ]+", source):
        raise problem
    try:
        tree = ast.parse(re.sub(r"(?<=\d)(?=n)", "*", source).strip(), mode="eval").body
        degree = _degree(tree)
    except (SyntaxError, ValueError):
        raise problem from None
    if degree > MAX_DEGREE:
        raise JoinlabError(f"The hash {text!r} is too steep: keep to degree {MAX_DEGREE} or less.")
    expression = Expression(text, tree)
    if expression.modulus is not None and not 1 <= expression.modulus <= MAX_BUCKETS:
        raise JoinlabError(f"The hash {text!r} must end in a modulus from 1 to {MAX_BUCKETS:,}.")
    return expression


def _degree(node: ast.expr) -> float:
    """How fast the value can grow, which also proves that every node is plain arithmetic."""
    match node:
        case ast.Name(id="k" | "n"):
            return 1
        case ast.Constant(value=int(value)):
            return value.bit_length() / 64
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _degree(operand)
        case ast.BinOp(op=ast.Pow(), left=base, right=ast.Constant(value=int(exponent))):
            return max(_degree(base), 1 / 64) * min(max(exponent, 1), 1000)
        case ast.BinOp(op=ast.Mult(), left=left, right=right):
            return _degree(left) + _degree(right)
        case ast.BinOp(op=op, left=left, right=right) if type(op) in _OPERATORS.keys() - {ast.Pow}:
            return max(_degree(left), _degree(right))
    raise ValueError
