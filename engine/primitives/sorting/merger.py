"""Several sorted runs read at once, each through its own frames, in the order of their merge."""

import numpy as np

from engine.common.arrays import Ints, spread, starts_of
from engine.machine.storage import File
from engine.primitives.sorting.tournament import Tournament, sorted_within
from engine.trace.events import Action
from engine.trace.statements import Fields, Statement, once


class RunReader:
    """Merges `runs`, `fan_in` at a time. A position is a place in that merged order."""

    def __init__(
        self, side: int, runs: list[File], places: Ints, frames: range, burst: int, fan_in: int
    ) -> None:
        """`places` gives the place in key order of each row of each run, end to end."""
        self.side, self._frames, self._burst, self._fan_in = side, frames, burst, fan_in
        self._size = runs[0].rows_per_page if runs else 1
        self._numbers = np.array([run.number for run in runs], np.int64)
        lengths = np.array([len(run) for run in runs], np.int64)
        self._starts = starts_of(lengths)
        self.rows: Ints = np.concatenate([np.empty(0, np.int32), *(run.rows for run in runs)])
        self.run: Ints = np.arange(len(runs)).repeat(lengths)
        self.group: Ints = (np.arange(len(runs)) // fan_in).repeat(lengths)
        # A cursor only moves forward. Should a row be out of order, it is taken along with the
        # largest key that its run has shown so far, just as a merge would take it.
        apart = self.run * (int(places.max(initial=0)) + 1)
        places = np.maximum.accumulate(places + apart) - apart
        self.places: Ints = places
        self._stored_at: Ints = np.arange(len(places))  # among the runs' rows, end to end
        position = self._stored_at.copy()
        if len(runs) > 1:
            order = sorted_within(self.group, places, int(places.max(initial=0)) + 1)
            position[order], self._stored_at = self._stored_at, order
            self.rows, self.places, self.run = (
                a.take(order) for a in (self.rows, places, self.run)
            )
        self.tournament = Tournament(
            side, self.rows, self.group, self.run - self.group * fan_in, min(fan_in, len(runs))
        )

        # A run's next pages are read as soon as the last row of those before them is taken.
        run, page = spread(np.array([run.pages for run in runs], np.int64))
        rows_before = page // burst * burst * self._size
        first = rows_before == 0
        self._opening = run[first], page[first]
        trigger = position[(self._starts[run] + rows_before - 1)[~first]]
        in_time = np.argsort(trigger, kind="stable")
        self.refill_after = trigger[in_time]
        self.refill_run, self.refill_page = run[~first][in_time], page[~first][in_time]

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, positions: Ints) -> Fields:
        page, slot = np.divmod(
            self._stored_at[positions] - self._starts[self.run[positions]], self._size
        )
        return {**self.page(self.run[positions], page), "row": self.rows[positions], "slot": slot}

    def page(self, run: Ints, page: Ints) -> Fields:
        frame = self._frames.start + run % self._fan_in * self._burst + page % self._burst
        return {"input": self.side, "file": self._numbers[run], "page": page, "frame": frame}

    def opening(self, at: Ints) -> list[Statement]:
        """At turn `at[g]`, read the start of each run of group g, and find its first row."""
        run, page = self._opening
        reads = once(Action.READ, at[run // self._fan_in], lambda i: self.page(run[i], page[i]))
        return [reads, self.tournament.opening(at)]

    def advancing(self, at: Ints, order: Ints | None = None) -> list[Statement]:
        """Move past the row at position i, at turn `at[i]`: refill its run, and find the next."""
        after = self.refill_after[self.refill_after < len(at)]

        def columns(which: Ints) -> Fields:
            fields = self.page(self.refill_run[which], self.refill_page[which])
            return fields if order is None else {**fields, "order": order[after[which]]}

        return [once(Action.READ, at[after], columns), self.tournament.replays(at, order)]
