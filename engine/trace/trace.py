"""The whole record of a run."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from engine.common.arrays import Ints
from engine.common.errors import JoinlabError
from engine.common.limits import MAX_EVENTS
from engine.machine.storage import Disk
from engine.tables.table import SIDES
from engine.trace.events import ALL, IO, KIND_OF, KINDS, Action, Actions, among, concatenate
from engine.trace.recording import Entry, Phase, counted
from engine.trace.segment import Segment


class Trace:
    def __init__(self, entries: list[Entry], disk: Disk) -> None:
        self.entries, self.series = entries, counted(entries)
        self.files, self.batches = disk.files, disk.batches
        self.counts = {
            kind: sum(self.series.counts.get(action, 0) for action in actions)
            for kind, actions in KINDS.items()
        }

    def __len__(self) -> int:
        return len(self.series)

    def step_of(self, tick: int) -> int:
        """The first step of an entry."""
        return int(self.series.running(ALL)[tick])

    def tick_at(self, step: int) -> int:
        return int(self.series.running(ALL).searchsorted(step, "right")) - 1

    def segments(self) -> Iterator[tuple[int, Segment]]:
        """Each entry that is one segment, with its first step."""
        for tick in range(len(self.entries)):
            if isinstance(part := self.series.part(tick), Segment):
                yield self.step_of(tick), part

    @cached_property
    def phases(self) -> list[tuple[int, Phase]]:
        """Each phase, with its first step."""
        starts = self.series.running(ALL).tolist()
        stretches = groupby(self._entry_phases.items(), itemgetter(1))
        return [(starts[next(ticks)[0]], phase) for phase, ticks in stretches]

    @cached_property
    def phase_starts(self) -> Ints:
        return np.array([start for start, _ in self.phases], np.int64)

    def phase_at(self, step: int) -> Phase:
        return self.phases[int(self.phase_starts.searchsorted(step, "right")) - 1][1]

    def by_stage(self, actions: Actions) -> dict[str, int]:
        totals: dict[str, int] = {}
        each = np.diff(self.series.running(actions)).tolist()
        for tick, phase in self._entry_phases.items():
            totals[phase.stage] = totals.get(phase.stage, 0) + each[tick]
        return totals

    def seek(self, actions: Actions, step: int, skip: int = 1) -> int | None:
        """The step of the `skip`th such event after `step`, or before it if `skip` is negative."""
        passed = self.series.count_before(actions, step + (skip > 0))
        nth = passed + skip - (skip > 0)
        return self.series.position(actions, nth) if 0 <= nth < self.series.count(actions) else None

    def to_frame(self, start: int | None = None, stop: int | None = None) -> pd.DataFrame:
        """A row per event, indexed by step. `start` and `stop` slice as they do a list."""
        steps = range(len(self))[start:stop]
        if len(steps) > MAX_EVENTS:
            raise JoinlabError(
                f"That is {len(steps):,} events. Ask for at most {MAX_EVENTS:,} at a time, "
                f"such as to_frame(0, {MAX_EVENTS})."
            )
        blocks = list(self.series.blocks(steps.start, steps.stop))
        events = concatenate([block for _, _, block in blocks])
        index = pd.RangeIndex(steps.start, steps.start + len(steps), name="step")
        reasons = {
            first + int(offset): segment.note
            for first, segment, block in blocks
            for offset in np.flatnonzero(among(block, frozenset({Action.DECIDE})))
        }
        phase = self.phase_starts.searchsorted(index.to_numpy(), "right") - 1
        columns = {
            "kind": _names([KIND_OF[action] for action in Action], events["action"] - 1),
            "action": _names([action.name.lower() for action in Action], events["action"] - 1),
            "phase": _names([phase.name for _, phase in self.phases], phase),
            "input": _names(list(SIDES), events["input"]),
            "file": _names([file.name for file in self.files], events["file"]),
            **{
                name: pd.arrays.IntegerArray(events[name].copy(), events[name] < 0)
                for name in ("page", "frame", "row", "other", "bucket", "worker")
            },
            "reason": pd.Series(reasons, dtype="str").reindex(index),
        }
        return pd.DataFrame(columns, index=index)

    @cached_property
    def seeks(self) -> int | None:
        """Page moves that are not the next page of the file just used. None if too many to list."""
        runs = []
        for entry, moves in zip(self.entries, np.diff(self.series.running(IO)), strict=True):
            if entry.page_runs:
                runs.append(entry.page_runs())
            elif moves:
                if moves > MAX_EVENTS or not isinstance(entry.part, Segment):
                    return None
                events = entry.part.only(IO, 0, len(entry.part))
                runs.append((events["file"], events["page"], events["page"]))
        if not runs:
            return 0
        file, first, last = (np.concatenate(column) for column in zip(*runs, strict=True))
        follows = (file[1:] == file[:-1]) & (first[1:] == last[:-1] + 1)
        return len(file) - int(follows.sum())

    @cached_property
    def _entry_phases(self) -> dict[int, Phase]:
        """By tick, for the entries that have events."""
        ticks = np.flatnonzero(np.diff(self.series.running(ALL))).tolist()
        own = [self.entries[tick].phase for tick in ticks]
        phase, phases = next(filter(None, reversed(own)), Phase("Plan")), []
        for named in reversed(own):
            phases.append(phase := named or phase)
        return dict(zip(ticks, reversed(phases), strict=True))


def _names(names: list[str], codes: Ints) -> "pd.api.extensions.ExtensionArray":
    return pd.array(names, dtype="str").take(codes, allow_fill=True)
