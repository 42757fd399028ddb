"""Rounding to whole units, exactly. It imports no numpy, so that the formulas can use it too."""

from fractions import Fraction
from typing import Any, overload


@overload
def ceil_div(amount: int | Fraction, size: int | Fraction) -> int: ...
@overload
def ceil_div(amount: Any, size: int) -> Any: ...
def ceil_div(amount: Any, size: Any) -> Any:
    """Round a number, or each number of an array, up to whole units of `size`."""
    return -(-amount // size)


def nearest(value: int | Fraction) -> int:
    """Halves go up, as they do by hand."""
    return (2 * value + 1) // 2
