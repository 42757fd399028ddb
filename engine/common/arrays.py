"""The few array idioms that every primitive uses."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

NOTHING: Ints = np.empty(0, np.int64)


def narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """Python integers as machine ones, if they all fit."""
    try:
        return numbers.astype(np.int64)
    except OverflowError:
        return numbers


def divided(numbers: Ints, size: int) -> tuple[Ints, Ints]:
    """As `divmod`. numpy divides by a constant several times faster than it takes remainders."""
    whole = numbers // size
    return whole, numbers - whole * size


def starts_of(lengths: Ints) -> Ints:
    """Where each of these lengths starts, when they are laid end to end."""
    starts: Ints = np.cumsum(lengths) - lengths
    return starts


def cut(values: Ints, lengths: Ints) -> list[Ints]:
    """Consecutive stretches of `values`, one of each length."""
    return [values[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]


def spread(lengths: Ints) -> tuple[Ints, Ints]:
    """For lengths [2, 0, 1], the owners [0, 0, 2] and the offsets [0, 1, 0]."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) - starts_of(lengths)[owner]


def stable_order(values: Ints, bound: int) -> Ints:
    """The stable sort order of values in range(bound), several times sooner than argsort."""
    if bound <= 1 << 16:  # numpy radix-sorts 8 and 16 bit integers
        return np.argsort(values.astype(np.min_scalar_type(bound - 1)), kind="stable")
    shift = len(values).bit_length()
    if bound << shift >= 1 << 63:
        return np.argsort(values, kind="stable")
    packed = values.astype(np.int64) << shift | np.arange(len(values))
    packed.sort()
    return packed & (1 << shift) - 1


def places_in_parts(part: Ints, parts: int) -> Ints:
    """For each row, how many before it are in its part."""
    order, places = stable_order(part, parts), np.empty(len(part), np.int64)
    sizes = np.bincount(part, minlength=parts)
    places[order] = np.arange(len(part)) - np.repeat(starts_of(sizes), sizes)
    return places


def deal(values: Ints, part: Ints, parts: int) -> list[Ints]:
    """The values of each part, in their own order."""
    return cut(values.take(stable_order(part, parts)), np.bincount(part, minlength=parts))


def group_bounds(places: Ints, others: Ints) -> tuple[Ints, Ints]:
    """Where each place's equals start and end among the sorted others."""
    bound = max(int(places.max(initial=0)), int(others.max(initial=0))) + 1
    starts = np.append(0, np.bincount(others, minlength=bound).cumsum())
    return starts[:-1].take(places), starts[1:].take(places)
