"""The whole stage at one step: disk, memory and the result."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from engine.common.words import clipped, counted
from engine.trace.events import EMITS, Action
from visualizer.scene.drawing.disk import DiskView
from visualizer.scene.drawing.lanes import LanesView
from visualizer.scene.drawing.memory import MemoryView
from visualizer.scene.drawing.pages import CHIP_HEIGHT, SCALES, Pages
from visualizer.scene.drawing.shapes import (
    HEIGHT,
    MARKS,
    WIDTH,
    Box,
    Shape,
    box,
    letters_in,
    panel,
    text,
)
from visualizer.scene.drawing.spotlight import spotlight
from visualizer.scene.drawing.stays import Piece
from visualizer.scene.drawing.table import filter_bits
from visualizer.scene.narration.operators import aggregates_of
from visualizer.scene.state.machine_state import State

GAP, RESULT_LINE = 8, 28
# The widths of the panels (inputs, memory, any written files, result), by the number of inputs
# and whether the run writes files.
WIDTHS = {
    (1, False): (120, 480, 420),
    (1, True): (116, 440, 264, 200),
    (2, False): (220, 500, 308),
    (2, True): (164, 440, 300, 116),
    (3, False): (260, 480, 288),
    (3, True): (224, 420, 266, 110),
}


class Stage:
    def __init__(self, state: State) -> None:
        self._state, self._labels, self._pages = state, state.labels, Pages(state.labels)
        count, operator = len(state.run.inputs.files), state.run.scenario.operator
        self._groups = bool(operator and operator.groups)  # a result row is then a single key
        self._chips = 1 if self._groups else count
        widths = list(WIDTHS[count, len(state.files) > count])
        if count == 3:  # three long keys in a row need more than a narrow result panel has
            extra = max(int(3 * self._pages.chip_width) + 20 - widths[-1], 0)
            widths[-2:] = widths[-2] - extra, widths[-1] + extra
        # A few wide pages take room from the written files, rather than hide their rows.
        files = state.run.inputs.files
        page = self._pages.width(max(file.rows_per_page for file in files)) * SCALES[-1]
        needed = count * (page + 6) + 14
        if widths[0] < needed <= widths[0] + 76 and max(file.pages for file in files) <= 10:
            widths[0], widths[2] = int(needed), widths[2] - int(needed) + widths[0]
        inputs, memory, *written, self._result = _columns(tuple(widths))
        self._disk = DiskView(state, self._pages, inputs, written[0] if written else None)
        self._views = [view(state, self._pages, memory) for view in (MemoryView, LanesView)]
        self._origin = -1
        self._result_rows: dict[int, list[int]] = {}
        self._values = cache(self._result_values)
        self._memory_pieces: tuple[object, list[Piece]] = (None, [])

    def pieces(self) -> Iterator[Piece]:
        state, workers = self._state, self._state.segment.workers
        memory = self._memory = self._views[bool(workers and workers.exchanges)]
        if state.origin != self._origin:
            self._origin = state.origin
            self._disk.arrange()
            memory.arrange()
        yield from self._disk.pieces()
        if self._memory_pieces[0] != (state.origin, state.changes):
            self._memory_pieces = (state.origin, state.changes), list(memory.pieces())
        yield from self._memory_pieces[1]
        tables = memory.tables()
        for side, table in tables.items():
            yield ("chains", side), table, partial(list, table.shapes)
        chains = tables[state.chains.table.input] if state.chains else None
        if chains and Action.MARK in state.segment.counts:
            yield "marks", state.step, partial(self._marks, chains.entries)
        if state.segment.filter:
            yield "filter", state.step, partial(filter_bits, state, memory.filter)
        yield "result", state.emitted, self._results
        yield "spotlight", state.step, partial(spotlight, state, self._disk, memory, chains)
        if state.action in EMITS:
            yield "emitted", state.step, self._newest_result

    def _marks(self, entries: dict[int, Box]) -> list[Shape]:
        """A tick on each entry in view that the other input of a set operator has found."""
        state = self._state
        marks = state.segment.only(frozenset({Action.MARK}), 0, state.step + 1 - state.origin)
        marked = np.intersect1d(marks["other"], list(entries)).tolist()
        corners = (entries[row] for row in marked)
        return [
            box(MARKS, "bucket set", Box(at.right[0] - 7, at.y + 12, 14, 14), "✓", 11, "marked")
            for at in corners
        ]

    def _results(self) -> list[Shape]:
        """The latest rows of the result."""
        area, shapes = self._result, panel(self._result, "Result")
        shapes.append(text(counted(self._state.emitted, "row"), area.x + 10, area.y + 38))
        for nth in self._shown_results():
            line = self._result_line(nth)
            shapes += self._result_chips(nth)
            x = line.x + self._chips * (line.width + 3) + 3
            room = letters_in(area.right[0] - x + 12, 13)
            if room > 5:
                shapes.append(text(clipped(self._values(nth), room), x, line.centre[1], "values"))
        return shapes

    def _result_row(self, nth: int) -> list[int]:
        if nth not in self._result_rows:  # the rows after it are about to be asked for too
            rows = self._state.run.emitted(nth, self._state.emitted)
            self._result_rows |= enumerate(np.transpose(rows).tolist(), nth)
        return self._result_rows[nth]

    def _result_values(self, nth: int) -> str:
        run, rows = self._state.run, self._result_row(nth)
        if self._groups:
            return aggregates_of(run, rows[0]) if "aggregate" in run.algorithm.options else ""
        return " · ".join(self._labels.others(s, row) for s, row in enumerate(rows) if row >= 0)

    def _newest_result(self) -> list[Shape]:
        start = self._memory.bubble.centre
        return [
            shape._replace(layer=MARKS, style=f"{shape.style} active", comes_from=start)
            for shape in self._result_chips(self._state.emitted - 1)
        ]

    def _shown_results(self) -> range:
        room = int((self._result.height - 54) // RESULT_LINE)
        return range(max(self._state.emitted - room, 0), self._state.emitted)

    def _result_line(self, nth: int) -> Box:
        y = self._result.y + 50 + (nth - self._shown_results().start) * RESULT_LINE
        width = min(self._pages.chip_width, (self._result.width - 20) / max(self._chips, 2))
        return Box(self._result.x + 10, y, width * 0.92, CHIP_HEIGHT * 0.92)

    def _result_chips(self, nth: int) -> list[Shape]:
        line, shapes = self._result_line(nth), list[Shape]()
        for side, row in enumerate(self._result_row(nth)):
            at = line._replace(x=line.x + len(shapes) * (line.width + 3))
            if row >= 0:
                tone = self._labels.tone(self._state.files[side])
                shapes.append(self._pages.chip(at, side, row, tone))
            elif self._state.run.db.matcher.emits_pairs and not self._groups:
                shapes.append(box(MARKS, "words", at, "–", hover="padded with NULLs"))
        return shapes


def _columns(widths: tuple[int, ...]) -> list[Box]:
    scale = (WIDTH - 2 - GAP * (len(widths) - 1)) / sum(widths)
    starts = [1 + sum(widths[:n]) * scale + n * GAP for n in range(len(widths))]
    return [Box(x, 1, width * scale, HEIGHT - 2) for x, width in zip(starts, widths, strict=True)]
