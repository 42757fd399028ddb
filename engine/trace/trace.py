"""The whole record of a run."""

from collections.abc import Iterator, Sequence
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
from engine.trace.events import ALL, FIELD, IO, KIND_OF, KINDS, Action, Actions
from engine.trace.recording import Phase, Section, completed
from engine.trace.segment import Segment


class Trace:
    def __init__(self, sections: list[Section], disk: Disk) -> None:
        self.sections, self.series = sections, completed(sections)
        self.files, self.batches = disk.files, disk.batches
        self.counts = {
            kind: sum(self.series.counts.get(action, 0) for action in actions)
            for kind, actions in KINDS.items()
        }

    def __len__(self) -> int:
        return len(self.series)

    def step_of(self, number: int) -> int:
        """The first step of a section."""
        return int(self.series.running(ALL)[number])

    def section_at(self, step: int) -> int:
        return int(self.series.running(ALL).searchsorted(step, "right")) - 1

    def segments(self) -> Iterator[tuple[int, Segment]]:
        """Each section that is one segment, with its first step."""
        for number in range(len(self.sections)):
            if isinstance(part := self.series.part(number), Segment):
                yield self.step_of(number), part

    @cached_property
    def phases(self) -> list[tuple[int, Phase]]:
        """Each phase, with its first step."""
        starts = self.series.running(ALL).tolist()
        stretches = groupby(self._section_phases.items(), itemgetter(1))
        return [(starts[next(numbers)[0]], phase) for phase, numbers in stretches]

    @cached_property
    def phase_starts(self) -> Ints:
        return np.array([start for start, _ in self.phases], np.int64)

    def phase_at(self, step: int) -> Phase:
        return self.phases[int(self.phase_starts.searchsorted(step, "right")) - 1][1]

    def by_stage(self, actions: Actions) -> dict[str, int]:
        totals: dict[str, int] = {}
        each = np.diff(self.series.running(actions)).tolist()
        for number, phase in self._section_phases.items():
            totals[phase.stage] = totals.get(phase.stage, 0) + each[number]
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
        first, stop = steps.start, steps.start + len(steps)
        events = dict(zip(FIELD, self.series.listing(first, stop), strict=True))
        decisions = np.flatnonzero(events["action"] == Action.DECIDE)
        reasons = [self.series.locate(first + nth)[1].note for nth in decisions.tolist()]
        reason = np.full(len(steps), -1, np.int32)
        reason[decisions] = range(len(reasons))
        in_phase = np.diff(np.append(self.phase_starts, stop).clip(first, stop))
        phases = _names([phase.name for _, phase in self.phases], np.flatnonzero(in_phase))
        columns = {
            "kind": _names([None, *(KIND_OF[action] for action in Action)], events["action"]),
            "action": _names([None, *(action.name.lower() for action in Action)], events["action"]),
            "phase": phases.repeat(in_phase[in_phase > 0]),
            "input": _names(list(SIDES), events["input"]),
            "file": _names([file.name for file in self.files], events["file"]),
            **{
                name: pd.arrays.IntegerArray(events[name], events[name] < 0)
                for name in ("page", "frame", "row", "other", "bucket", "worker")
            },
            "reason": _names(reasons, reason),
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(first, stop, name="step"), copy=False)

    @cached_property
    def seeks(self) -> int | None:
        """Page moves that are not the next page of the file just used. None if too many to list."""
        transfers = []
        for section, moves in zip(self.sections, np.diff(self.series.running(IO)), strict=True):
            if section.transfers:
                transfers.append(section.transfers())
            elif moves:
                if moves > MAX_EVENTS or not isinstance(section.part, Segment):
                    return None
                events = section.part.only(IO, 0, len(section.part))
                transfers.append((events["file"], events["page"], events["page"]))
        if not transfers:
            return 0
        file, first, last = (np.concatenate(column) for column in zip(*transfers, strict=True))
        follows = (file[1:] == file[:-1]) & (first[1:] == last[:-1] + 1)
        return len(file) - int(follows.sum())

    @cached_property
    def _section_phases(self) -> dict[int, Phase]:
        """By number, for the sections that have events."""
        numbers = np.flatnonzero(np.diff(self.series.running(ALL))).tolist()
        own = [self.sections[number].phase for number in numbers]
        phase, phases = next(filter(None, reversed(own)), Phase("Plan")), []
        for named in reversed(own):
            phases.append(phase := named or phase)
        return dict(zip(numbers, reversed(phases), strict=True))


def _names(names: Sequence[str | None], numbers: Ints) -> pd.Categorical:
    """The name with each number; -1 has none. As categories, each is stored only once."""
    codes, categories = pd.factorize(pd.Index([*names, None], dtype="str"), sort=True)
    narrow = codes.astype(np.min_scalar_type(-len(categories) - 1))
    return pd.Categorical.from_codes(narrow.take(numbers), categories, validate=False)
