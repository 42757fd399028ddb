"""The memory panel: frames on either side of the space where the current sum is worked out."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.machine.storage import Lease
from engine.tables.table import SIDES
from visualizer.scene.drawing.pages import Grid, Pages, coarse, level, outline, words
from visualizer.scene.drawing.shapes import Box, Shape, panel, text
from visualizer.scene.drawing.stays import Piece
from visualizer.scene.drawing.table import ChainsView, in_focus
from visualizer.scene.state.frames import Frame
from visualizer.scene.state.labels import COLOURS
from visualizer.scene.state.machine_state import State

CAPTION, LINE, MARGIN = 19, 35, 16
LEFT_WIDTH, BUBBLE_WIDTH = 116, 138
FILTER_HEIGHT, POOL_HEIGHT = 46, 92


class MemoryView:
    def __init__(self, state: State, pages: Pages, area: Box) -> None:
        self._state, self.pages, self.area = state, pages, area
        self._tables: tuple[object, dict[int, ChainsView]] = None, {}  # what they show, and views

    def arrange(self) -> None:
        """Lay out the frames of the segment that has just begun."""
        segment = self._state.segment
        below = FILTER_HEIGHT if segment.filter else POOL_HEIGHT if segment.pool else 4
        inner = self.area.inset(10, 32, below)
        left = inner._replace(width=LEFT_WIDTH)
        middle = Box(inner.x + LEFT_WIDTH, inner.y, BUBBLE_WIDTH + 26, inner.height)
        self.bubble = middle.around(BUBBLE_WIDTH, 84)._replace(x=middle.x + 4)
        right = Box(middle.right[0], inner.y, inner.right[0] - middle.right[0], inner.height)
        self.filter = Box(inner.x, inner.y + inner.height, inner.width, FILTER_HEIGHT)
        leases = [lease for lease in segment.leases if lease.frames and lease.role != "pool"]
        runs = [lease for lease in leases if lease.role == "merge"]
        on_right = [x for x in leases if x.role in ("buffer", "block", "group", "index")]
        on_right = runs[1:] + on_right
        on_left = sorted((x for x in leases if x not in on_right), key=lambda x: x.role == "output")
        self.grids: dict[Lease, Grid] = {}
        self.chains = right
        if segment.table and on_right:
            share = min(sum(CAPTION + LINE * len(x.frames) for x in on_right), right.height * 0.45)
            self.chains = right._replace(height=right.height - share - 4)
            right = right.below(right.height - share)
        self._stack(on_left, left)
        self._stack(on_right, right)
        if segment.pool:
            self._stack([segment.leases[-1]], self.filter._replace(height=POOL_HEIGHT - 2))

    def place(self, frame: int) -> tuple[Grid, int]:
        lease = next(lease for lease in self.grids if frame in lease.frames)
        return self.grids[lease], frame - lease.frames.start

    def find(
        self, side: int, row: int, hint: int = -1, *, outside: int = -1
    ) -> tuple[Box, Frame] | None:
        """Where a row is drawn, and the frame that holds it."""
        if not (found := self._state.frames.find(side, row, hint, outside)):
            return None
        number, slot = found
        return self.pages.slot(*self.place(number), slot), self._state.frames[number]

    def tone(self, frame: Frame) -> str:
        if self._state.segment.pool and not 0 <= frame.file < len(self._state.run.inputs.files):
            return self._partition_tone(frame.input, int(frame.rows[0]))
        if frame.file >= 0:
            return self._state.labels.tone(self._state.files[frame.file])
        return "c0" if self._partition_0_is_resident() else "c2"

    def tables(self) -> dict[int, ChainsView]:
        """Each input's hash table, one above the other."""
        state, views = self._state, {}
        shows = state.chains, [(c, c.inserted, in_focus(state, c)) for c in state.tables.values()]
        if self._tables[0] == shows:
            return self._tables[1]
        for nth, (side, chains) in enumerate(state.tables.items()):
            height = self.chains.height / len(state.tables)
            area = self.chains._replace(y=self.chains.y + nth * height, height=height)
            tone = partial(self._partition_tone if state.segment.pool else self._table_tone, side)
            views[side] = ChainsView(state, chains, self.pages, area, tone)
        self._tables = shows, views
        return views

    def _table_tone(self, side: int, row: int) -> str:
        lease = next(lease for lease in self.grids if lease.role == "table")
        frame = self._state.frames.get(lease.frames[0])
        return self.tone(frame) if frame else "plain"

    def _partition_tone(self, side: int, row: int) -> str:
        """A row's partition's colour. If partitions are many, those on disk are left plain."""
        segment, labels = self._state.segment, self._state.labels
        assert segment.pool and segment.batch and segment.batch.hash
        files = segment.batch.files[side]
        part = int(segment.batch.hash(np.array([labels.code(side, row)]))[0])
        coloured = len(files) <= len(COLOURS) or segment.pool.resident[part]
        return labels.tone(files[part]) if coloured else "plain"

    def title(self) -> str:
        state, workers = self._state, self._state.segment.workers
        used = sum(len(lease.frames) for lease in self.grids)
        granted = state.run.db.memory_at(state.section)
        if state.segment.pool:
            return f"Memory: {granted:,} frames"
        whose = "Shared memory" if workers else "Memory"
        if workers and len(workers.numbers) == 1:
            whose = f"Worker {workers.numbers.start}"
        return f"{whose}: {used:,} of {granted:,} frames in use"

    def pieces(self) -> Iterator[Piece]:
        state, title = self._state, self.title()
        yield "memory", title, lambda: panel(self.area, title, "panel memory")
        for number, (lease, grid) in enumerate(self.grids.items()):
            outlines = partial(self._outlines, lease, grid)
            yield ("lease", number), (state.origin, self._evicted()), outlines
            if grid.scale:
                rows = partial(self._rows, lease, grid)
                yield ("rows", number), (state.origin, state.changes), rows
            else:
                yield from self._levels(lease, grid)

    def _stack(self, leases: list[Lease], column: Box) -> None:
        """Share a column's height: small leases get what they need, and large ones the rest."""
        heights, spare = {}, column.height
        for index, lease in enumerate(sorted(leases, key=lambda lease: len(lease.frames))):
            needed = CAPTION + LINE * len(lease.frames)
            heights[lease] = min(needed, spare / (len(leases) - index))
            spare -= heights[lease]
        gap = spare / (len(leases) + 1)
        top = column.y + gap
        for lease in leases:
            area = Box(column.x, top, column.width, heights[lease]).below(CAPTION)
            slots = self._state.run.inputs.disk.rows_per_page[lease.input]
            margin = MARGIN if lease.frames.stop <= 10 else MARGIN + 7
            grid = self.pages.grid(area, len(lease.frames), slots, margin)
            if not grid.scale and area.x < self.bubble.x and lease.role != "pool":
                grid = coarse(area._replace(width=area.width - 24), grid.count)  # room for a wire
            self.grids[lease] = grid
            top += heights[lease] + gap

    def _evicted(self) -> bool:
        return self._partition_0_is_resident() and self._state.chains is None

    def _partition_0_is_resident(self) -> bool:
        batch = self._state.segment.batch
        return batch is not None and batch.kept == "partition 0"

    def _outlines(self, lease: Lease, grid: Grid) -> list[Shape]:
        side, batch = SIDES[lease.input], self._state.segment.batch
        operator = self._state.run.scenario.operator
        caption = {
            "input": f"input: {side}",
            "output": "output",
            "table": f"{'entries' if operator and operator.groups else 'build side'}: {side}",
            "block": f"pages of {side}",
            "buffer": "output buffers" if len(lease.frames) > 1 else "output buffer",
            "merge": f"runs of {side}" if len(lease.frames) > 1 else f"sorted {side}",
            "group": "group of equal keys",
            "index": "index page",
            "pool": "frames shared by the partitions",
        }[lease.role]
        pool, workers = self._state.segment.pool, self._state.segment.workers
        if lease.role == "table" and self._evicted():
            caption = f"now {side}0's buffer"
        if lease.role == "input" and workers and len(workers.numbers) > 1:
            caption = f"{side}, by worker"
        withdrawn = set(pool.withdrawn if pool else ())
        if not grid.scale and len(lease.frames) > 1:
            caption = f"{caption} ({len(lease.frames) - len(withdrawn):,})"
        shapes = [text(caption, grid.area.x, grid.area.y - 10)]
        files = batch.files[lease.input] if batch and batch.hash and lease.role == "buffer" else []
        burst = self._state.run.scenario.buffer_pages
        files = files[len(files) - len(lease.frames) // burst :]
        for nth in range(0, len(lease.frames), grid.per_cell):
            cell, frame = grid.cell(nth), lease.frames[nth]
            if frame in withdrawn:
                gone = "removed" if cell.width > 48 else "×"
                shapes.append(text(gone, *cell.centre, "caption heading"))
                continue
            file = files[nth // burst] if files else None
            tone = self._state.labels.tone(file) if file is not None and grid.scale else ""
            hover = f"frame {frame:,}" + (f", for {file.name}" if file is not None else "")
            shapes.append(outline(cell, tone, hover))
            if grid.scale:
                shapes.append(text(str(frame), cell.x - 4, cell.centre[1], "caption end", 12))
            if file is not None and grid.scale and grid.columns == 1:
                shapes.append(
                    text(file.name, cell.right[0] + 6, cell.centre[1], f"name {tone}", 14)
                )
            if lease.role == "output":
                shapes.append(words(cell, "→ result"))
        return shapes

    def _rows(self, lease: Lease, grid: Grid) -> list[Shape]:
        state, shapes = self._state, []
        for nth, number in enumerate(lease.frames):
            if not (frame := state.frames.get(number)):
                continue
            file = state.files[frame.file]
            if frame.file >= 0 and file.captions:
                shapes.append(words(grid.cell(nth), file.captions[frame.page]))
            passing = lease.role in ("input", "merge", "block") and file.sealed <= state.section
            for slot, row in enumerate(frame.rows.tolist()):
                done = " done" if passing and state.settled[frame.input][row] else ""
                at = self.pages.slot(grid, nth, slot)
                shapes.append(self.pages.chip(at, frame.input, row, self.tone(frame) + done))
        return shapes

    def _levels(self, lease: Lease, grid: Grid) -> Iterator[Piece]:
        """A piece for each cell, so that a step redraws only the one that it changes."""
        frames, sizes = self._state.frames, self._state.run.inputs.disk.rows_per_page

        def draw(nth: int, held: list[Frame | None]) -> list[Shape]:
            filled = [frame for frame in held if frame]
            share = sum(len(frame.rows) / sizes[frame.input] or 1 for frame in filled) / len(held)
            return level(grid.cell(nth), share, self.tone(filled[0])) if filled else []

        everything = list(map(frames.get, lease.frames))
        for nth in range(0, len(everything), grid.per_cell):
            held = everything[nth : nth + grid.per_cell]
            yield lease.frames[nth], (self._state.origin, held), partial(draw, nth, held)
