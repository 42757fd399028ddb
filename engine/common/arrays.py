"""The few array idioms that every primitive uses."""

from dataclasses import dataclass
from functools import cached_property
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


def kept(values: Ints, positions: Ints) -> Ints:
    """The values at these rising positions. Often that is all of them, and nothing is copied."""
    return values if len(positions) == len(values) else values.take(positions)


def cut(values: NDArray[Any], lengths: Ints) -> list[NDArray[Any]]:
    """Consecutive stretches of `values`, one of each length."""
    return [values[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]


def spread(lengths: Ints) -> tuple[Ints, Ints]:
    """For lengths [2, 0, 1], the owners [0, 0, 2] and the offsets [0, 1, 0]."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) - starts_of(lengths).take(owner)


def stable_order(values: Ints, bound: int) -> Ints:
    """The stable sort order of values in range(bound), several times sooner than argsort."""
    if bound <= 1 << 16:  # numpy radix-sorts 8 and 16 bit integers
        return values.astype(np.uint8 if bound <= 1 << 8 else np.uint16).argsort(kind="stable")
    shift = len(values).bit_length()
    if bound << shift >= 1 << 63:
        return np.argsort(values, kind="stable")
    # A value and its position make one integer, and numpy sorts plain integers very quickly.
    packed: Ints = np.left_shift(values, shift, dtype=np.int64)
    packed |= np.arange(len(values), dtype=np.int32)
    packed.sort()
    packed &= (1 << shift) - 1
    return packed


def sorted_within(lengths: Ints, values: Ints) -> Ints:
    """The stable order that sorts each stretch of `values`, one of each length, by itself."""
    bound = int(values.max(initial=0)) + 1
    order = np.empty(len(values), np.int64)
    # One at a time is the quicker way, since a stretch then stays in the processor's cache.
    for start, end in pairwise([0, *lengths.cumsum().tolist()]):
        np.add(stable_order(values[start:end], bound), start, out=order[start:end])
    return order


@dataclass(frozen=True, eq=False)
class Shares:
    """How some rows are shared out among parts, such as the files that one pass writes."""

    order: Ints  # the first part's rows, then the second's, and so on
    sizes: Ints  # the number of rows in each part

    @classmethod
    def dealt(cls, part: Ints, parts: int) -> "Shares":
        """Row i goes to `part[i]`."""
        return cls(stable_order(part, parts), np.bincount(part, minlength=parts))

    @classmethod
    def in_turn(cls, sizes: Ints) -> "Shares":
        """Each part is filled before the next is begun."""
        return cls(np.arange(sizes.sum()), sizes)

    def of(self, values: Ints) -> list[Ints]:
        return cut(values.take(self.order), self.sizes)

    @cached_property
    def destinations(self) -> tuple[Ints, Ints]:
        """Each row's part, and its place in that part."""
        part, place = np.empty((2, len(self.order)), np.int64)
        part[self.order], place[self.order] = spread(self.sizes)
        return part, place


def places_in_parts(part: Ints, parts: int) -> Ints:
    """For each row, how many before it are in its part."""
    return Shares.dealt(part, parts).destinations[1]


def deal(values: Ints, part: Ints, parts: int) -> list[Ints]:
    """The values of each part, in their own order."""
    return Shares.dealt(part, parts).of(values)


def group_starts(values: Ints, bound: int) -> Ints:
    """For each number up to `bound`, where its equals start among these sorted values."""
    return np.append(0, np.bincount(values, minlength=bound).cumsum())
