"""What an algorithm runs in: the disk, the pool, the hash functions and the growing trace."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import Ints
from engine.costs import Plan
from engine.costs.books import BOOKS
from engine.costs.budget import Budget
from engine.machine.hashing import Hashes
from engine.machine.inputs import Inputs
from engine.machine.matching import Matcher
from engine.machine.settings import Settings
from engine.machine.storage import BufferPool, File, Wish
from engine.trace.events import Action
from engine.trace.ledger import Ledger, Moment
from engine.trace.recording import Deferred, Entry, PageRuns, Phase
from engine.trace.segment import Segment
from engine.trace.series import Part
from engine.trace.statements import Statement, once
from engine.trace.trace import Trace
from engine.trace.workers import Workers

if TYPE_CHECKING:
    from engine.primitives.bit_filter import BitFilter
    from engine.primitives.hashing.exchange import HotKeys

RowPairs = tuple[Ints, ...]  # rows of R, of S and of any T; -1 stands for no row


class Database:
    def __init__(self, settings: Settings, inputs: Inputs, budget: Budget, plan: Plan) -> None:
        self.settings, self.inputs, self.budget, self.plan = settings, inputs, budget, plan
        self.book = BOOKS[settings.book]
        self.disk = inputs.disk
        self.pool = BufferPool(budget.memory)
        self.hashes = Hashes(inputs.keys, settings.hash, settings.seed, settings.reuse_hash)
        self.matcher = Matcher(
            inputs.keys.codes, inputs.keys.distinct, inputs.predicate, settings.how
        )
        self.ledger = Ledger(plan, inputs.files)
        self.filter: BitFilter | None = None
        self.crew: Workers | None = None  # the workers at work now, in a parallel join
        self.hot_keys: HotKeys | None = None
        self.entries: list[Entry] = []
        self.results: list[Callable[[], RowPairs]] = []
        self.tick = 0  # of the next entry
        self.memory_from = [(0, budget.memory)]  # a tick, and the frames granted from then on
        self._just_decided = False

    def memory_at(self, tick: int) -> int:
        return next(frames for start, frames in reversed(self.memory_from) if start <= tick)

    def codes(self, file: File) -> Ints:
        """The key of each row of a file, as a code. NULL is -1."""
        return self.matcher.codes[file.input].take(file.rows)

    def fits(self, file: File) -> bool:
        return file.pages <= self.budget.room

    def now(self, action: Action | None = None) -> Moment:
        """The next such action; with none, the next entry, or the decision that has led to it."""
        return Moment(self.tick - (self._just_decided and action is None), action)

    @property
    def output(self) -> Wish:
        """The frames that the book keeps back for the result."""
        return "output", self.budget.output, -1

    def record(
        self,
        part: Part | Deferred,
        phase: Phase | None,
        *,
        wrote: Iterable[File] = (),
        finished: Iterable[File] = (),
        page_runs: Callable[[], PageRuns] | None = None,
    ) -> None:
        self._just_decided = False
        if isinstance(part, Segment):
            part.crew, self._just_decided = self.crew, part.counts.keys() == {Action.DECIDE}
        self.entries.append(Entry(part, phase, self.crew, page_runs))
        self.tick += 1
        for file in wrote:
            file.sealed = self.tick
        for file in finished:
            file.retired = self.tick

    def decide(
        self, task: str, reason: str, about: File | None = None, phase: Phase | None = None
    ) -> None:
        """Record a decision. `task` picks its line of pseudocode."""
        segment = Segment(task, {Action.DECIDE: 1}, lambda: [decision(0, about)], note=reason)
        self.record(segment, phase)

    def yield_pairs(self, side: int, rows: Ints, others: Ints) -> None:
        """Note that these rows were joined with those. The pairs are listed only on request."""
        if self.matcher.emits_pairs:
            matcher = self.matcher
            self.results.append(lambda: _in_order(side, *matcher.pairs(side, rows, others)))

    def yield_alone(self, side: int, rows: Ints) -> None:
        if len(rows):
            self.results.append(lambda: _in_order(side, rows, np.full(len(rows), -1)))

    def finish(self) -> tuple[Trace, list[Callable[[], RowPairs]]]:
        """Hand over the trace and the result's parts. They refer to this, so it lets go of them."""
        record = Trace(self.entries, self.disk), self.results
        del self.entries, self.results
        return record


def decision(item: int, about: File | None) -> Statement:
    fields = {"input": about.input, "file": about.number} if about is not None else {}
    return once(Action.DECIDE, np.array([item]), lambda _: dict(fields))


def _in_order(side: int, rows: Ints, others: Ints) -> RowPairs:
    return (others, rows) if side else (rows, others)
