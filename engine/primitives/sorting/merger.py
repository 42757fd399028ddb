"""Several sorted runs read at once, each through its own frames, in the order of their merge."""

from functools import cached_property

import numpy as np

from engine.common.arrays import Ints, cut, sorted_within, spread, starts_of
from engine.machine.storage import File
from engine.primitives.selecting import reaching, stored_place
from engine.primitives.sorting.tournament import Tournament, leaf_number
from engine.trace.events import Action
from engine.trace.statements import Fields, Statement, in_order, once


class Merger:
    """Merges sorted runs, `fan_in` at a time. A position is a place in that merged order."""

    def __init__(
        self,
        side: int,
        sorted_runs: list[File],
        places: Ints,
        frames: range,
        burst: int,
        fan_in: int,
    ) -> None:
        """`places` gives the place in key order of each row of each run, end to end."""
        self.side, self._frames, self._burst, self._fan_in = side, frames, burst, fan_in
        self._size = sorted_runs[0].stored.rows_per_page if sorted_runs else 1
        # A table that is stored sorted is its own one run, and may be selected from on the way.
        self._selected = next((file for file in sorted_runs if file.origin), None)
        self._numbers = np.array([file.number for file in sorted_runs], np.int64)
        lengths = np.array([len(file) for file in sorted_runs], np.int64)
        places = _never_falling(places, lengths)
        self._starts = starts_of(lengths)
        group, nth = np.divmod(np.arange(len(sorted_runs)), fan_in)  # of each run
        self.sizes = np.bincount(group, lengths).astype(np.int64)  # each group's rows
        leaves = min(fan_in, len(sorted_runs))
        rows = np.concatenate([np.empty(0, np.int32), *(file.rows for file in sorted_runs)])
        leaf = leaf_number(group, nth, leaves).repeat(lengths)
        # With the runs' rows laid end to end: where each position's row is, and the reverse.
        order: Ints = np.arange(len(places), dtype=np.int32)
        position = order
        if len(sorted_runs) > 1:
            in_turn, order = order, sorted_within(self.sizes, places)
            position = np.empty_like(in_turn)
            position[order] = in_turn
            rows, leaf = rows.take(order), leaf.take(order)
        self._stored_at, self._stored_places = order, places
        self.rows: Ints = rows
        self.tournament = Tournament(side, rows, leaf, leaves)

        # A run's next pages are read as soon as the last row of those before them is taken.
        source, page = spread(np.array([file.stored.pages for file in sorted_runs], np.int64))
        rows_before = page // burst * burst * self._size
        if (selected := self._selected) is not None:
            kept = selected.passed(np.arange(1, len(selected) + 1))
            rows_before = kept.searchsorted(rows_before, "right")
        first = rows_before == 0
        self._opening = source[first], page[first]
        trigger = position[(self._starts[source] + rows_before - 1)[~first]]
        in_time = np.argsort(trigger, kind="stable")
        self.refill_after = trigger[in_time]
        self.refill_source, self.refill_page = source[~first][in_time], page[~first][in_time]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> Ints:
        """The place in key order of the row at each position."""
        return self._stored_places.take(self._stored_at).astype(np.intp)

    def place(self, positions: Ints) -> Fields:
        if self._selected is not None:
            return stored_place(self._selected, self._frames, positions)
        stored_at = self._stored_at[positions]
        source = self._starts.searchsorted(stored_at, "right") - 1
        page, slot = np.divmod(stored_at - self._starts[source], self._size)
        return {**self.page(source, page), "row": self.rows[positions], "slot": slot}

    def page(self, source: Ints, page: Ints) -> Fields:
        frame = self._frames.start + source % self._fan_in * self._burst + page % self._burst
        return {"input": self.side, "file": self._numbers[source], "page": page, "frame": frame}

    def opening(self, at: Ints) -> list[Statement]:
        """At turn `at[g]`, read the start of each run of group g, and find its first row."""
        if self._selected is not None:
            return [reaching(self._selected, self._frames, np.zeros(1, np.int64), at)]
        source, page = self._opening
        reads = once(
            Action.READ, at[source // self._fan_in], lambda i: self.page(source[i], page[i])
        )
        return [reads, self.tournament.opening(at)]

    def advancing(self, at: Ints, order: Ints | None = None) -> list[Statement]:
        """Move past the row at position i, at turn `at[i]`: refill its run, and find the next."""
        if self._selected is not None:
            scan = reaching(self._selected, self._frames, np.arange(len(at)) + 1, at)
            return [scan if order is None else in_order(scan, order)]
        replays = self.tournament.replays(at)
        after = self.refill_after[self.refill_after < len(at)]

        def columns(which: Ints) -> Fields:
            fields = self.page(self.refill_source[which], self.refill_page[which])
            return fields if order is None else {**fields, "order": order[after[which]]}

        return [
            once(Action.READ, at[after], columns),
            replays if order is None else in_order(replays, order),
        ]


def _never_falling(places: Ints, lengths: Ints) -> Ints:
    """A cursor only moves forward. So if a row is out of order in its run, a merge takes it along
    with the largest key that the run has shown so far."""
    [falls] = (places[1:] < places[:-1]).nonzero()
    if np.isin(falls + 1, starts_of(lengths)).all():  # only from one run to the next
        return places
    highest = np.empty_like(places)
    for run, own in zip(cut(places, lengths), cut(highest, lengths), strict=True):
        np.maximum.accumulate(run, out=own)
    return highest
