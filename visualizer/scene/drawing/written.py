"""The panel of the files that a run writes: partitions, sorted runs or an index."""

from collections.abc import Hashable, Iterator
from functools import partial
from math import inf

import numpy as np

from engine.common.rounding import ceil_div
from engine.common.words import counted, ordinal
from engine.machine.storage import Batch, File
from engine.tables.table import SIDES
from visualizer.scene.drawing.disk import CRAMPED, DiskView
from visualizer.scene.drawing.layout import LOOKS, Canvas, Look
from visualizer.scene.drawing.pages import Grid, Pages, coarse, level, outline, strip
from visualizer.scene.drawing.racks import pass_heading, racks_of
from visualizer.scene.drawing.shapes import (
    PANELS,
    Box,
    Shape,
    box,
    panel,
    path,
    shortened,
    text,
    width_of,
)
from visualizer.scene.drawing.shelves import INDENT, LINE, Rack, Shelving
from visualizer.scene.drawing.stays import Piece
from visualizer.scene.state.labels import file_noun, short_name
from visualizer.scene.state.machine_state import State

MOST_FILES, MOST_SLOTS = 400, 900  # with more, no canvas has room for every key
MOST_LENGTH = 0.62  # of the canvas
TITLES = {"partition": "partitions", "sorted": "sorted runs", "result": "result"}
HEAP_HEIGHT = 36  # the least for a pass's coarse grid and its caption


class WrittenView(DiskView):
    appetite = 0.4

    def __init__(self, state: State, pages: Pages) -> None:
        super().__init__(state, pages)
        first = len(state.run.inputs.files)
        self._files = state.files[first:]
        self._born, self._retired = state.catalog.born[first:], state.catalog.retired[first:]
        self._slots = state.catalog.pages[first:] * max(state.run.inputs.disk.rows_per_page)

    def take_stock(self) -> Hashable:
        """Look at the files that exist now. Returns what their layout depends on."""
        section, labels = self._state.section, self._state.labels
        born = np.flatnonzero(self._born <= section)
        self._live = born[self._retired[born] > section]
        self._newest = int(born[-1]) if len(born) else -1
        self._whole: list[Rack] = []
        self._pruned: list[Rack] = []
        if 0 < len(born) <= MOST_FILES and self._slots[self._live].sum() <= MOST_SLOTS:
            files = [self._files[number] for number in born]
            self._whole, self._pruned = racks_of(files, labels), racks_of(files, labels, section)
        on_show = [cell for rack in self._pruned[-1:] for s in rack.shelves for cell in s.cells]
        return self._newest, sum(map(len, on_show)), tuple(self._coarse_batches())

    @property
    def is_empty(self) -> bool:
        return self._newest < 0

    def need(self, canvas: Canvas, look: Look) -> float:
        least = 190 if canvas.across else 90
        length = self._least(self._whole, canvas, look, MOST_LENGTH)
        if length == inf and not self._state.is_small:
            if self._least(self._pruned, canvas, LOOKS[-1], MOST_LENGTH) == inf:  # coarse
                return canvas.length * 0.27
            length = self._least(self._pruned, canvas, look, MOST_LENGTH)
        return max(length, least)

    def arrange(self, area: Box) -> None:
        self._area = area
        self._heaps: list[tuple[list[File], Grid]] = []
        cramped = CRAMPED if self._state.is_small else []
        self._shelving = (
            self._shelved(self._whole, area, LOOKS)
            or self._shelved(self._pruned, area, LOOKS)
            or self._shelved(self._whole, area, cramped[:1])
            or self._shelved(self._pruned, area, cramped)
        )
        self._grids = self._shelving.grids if self._shelving else {}
        if not self._shelving:
            self._heap(area.inside)

    def place(self, file: File, page: int) -> tuple[Grid, int] | None:
        for files, grid in self._heaps:
            if files[0].batch is file.batch and files[0].input == file.input:
                return grid, max(file.part, 0)
        return super().place(file, page)

    def pieces(self) -> Iterator[Piece]:
        state = self._state
        yield "written", self._area, self._panel
        if self._shelving:
            written = state.io if state.segment.batch else 0
            yield "shelves", (state.origin, written), partial(self._shelves, self._shelving)
        yield from self._file_pieces()
        for number, (files, grid) in enumerate(self._heaps):
            key: Hashable = (state.origin, state.io if files[0].sealed > state.section else 0)
            yield ("heap", number), key, partial(self._heaped, files, grid)

    def _coarse_batches(self) -> list[Batch]:
        """The passes to show coarsely: the last few, or the first split and the one in hand."""
        newest = self._files[self._live[-1] if len(self._live) else self._newest].batch
        if not newest or self.is_empty:
            return []
        batches = self._state.run.trace.batches
        is_split = newest.kind == "partition" and len(next(iter(newest.files.values()))) > 1
        if is_split or newest.kind == "result":
            return list(dict.fromkeys([batches[0], newest]))
        return batches[: batches.index(newest) + 1][-8 if newest.kind == "sorted" else -2 :]

    def _heap(self, area: Box) -> None:
        """Where keys do not fit, each input of a pass is a "heap": a grid with a cell per file."""
        heaps = [files for batch in self._coarse_batches() for files in batch.files.values()]
        if not heaps:  # an index or a selection, with a cell for each page
            file = self._files[self._newest]
            self._grids = {file: coarse(area, file.pages)}
            return
        heaps = [[file for file in files if file.born <= self._state.section] for files in heaps]
        heaps = [files for files in heaps if files]
        batch = heaps[0][0].batch if heaps else None
        is_sorted = bool(batch and batch.kind == "sorted")
        columns = len(batch.files) if batch and area.width > 1.6 * area.height else 1
        heaps = heaps[-max(int(area.height // HEAP_HEIGHT), 1) * columns :]
        lines = area.cut(
            [1]
            * max(ceil_div(len(heaps), columns), 2 // columns, 4 * is_sorted * (area.height > 250)),
            across=False,
            gap=4,
        )
        places = [place for line in lines for place in line.cut([1] * columns, across=True)]
        for files, place in zip(heaps, places, strict=False):
            grid = (strip if is_sorted else coarse)(place.below(LINE), len(files))
            self._heaps.append((files, grid))

    def _panel(self) -> list[Shape]:
        if batches := [file.batch for file in self._files if file.batch]:
            own_title = next((batch.title for batch in batches if batch.title), "")
            title = own_title or TITLES[batches[0].kind]
        else:
            title = "index" if self._files[-1].captions else "selected rows"
        return panel(self._area, f"Disk: {title}")

    def _shelves(self, shelving: Shelving) -> list[Shape]:
        """All but the pages: labels, the branches of the tree, and a box round each sorted run."""
        rack, size, shapes = shelving.rack, shelving.size, list[Shape]()
        sides = sorted({file.input for file in shelving.grids})
        for block in shelving.headers * bool(rack.header):
            for side, at in zip(sides, block, strict=False):
                shapes.append(text(SIDES[side], at.x + 2, at.y + size / 2, "name", size))
        indent, above = INDENT * size / 14, dict[int, Box]()  # the last shelf at each depth
        for shelf, at in zip(rack.shelves, shelving.boxes, strict=True):
            files = [file for cell in shelf.cells for file in cell]
            middle = self._grids[files[0]].cell(0).centre[1] if files else at.centre[1]
            x = at.x + shelf.depth * indent
            if shelf.label:
                shapes.append(text(shelf.label, x, middle, f"name {shelf.tone}", size))
            if shelf.depth and not shelf.follows:
                parent = above.get(shelf.depth - 1)
                top = parent.y + size / 2 + 2 if parent and parent.x == at.x else at.y
                branch = f"M{x - indent + 3:.0f} {top:.0f}V{middle:.0f}H{x - 2:.0f}"
                shapes.append(path(branch, f"branch {shelf.tone}"))
            if not shelf.follows and not shelf.depth and at.y > shelving.boxes[0].y + 1:
                shapes.append(
                    path(f"M{at.x:.0f} {at.y - shelving.gap / 2 - 1:.0f}h{at.width:.0f}", "rule")
                )
            above[shelf.depth] = at._replace(y=middle)
            if shelf.heading:
                shapes += self._pass(shelf.heading, files, at, size)
            elif files and self._is_resident(files[0]):
                start = self._grids[files[0]].cell(0).x
                shapes.append(text("kept in memory", start, middle, "caption", size))
        return shapes

    def _pass(self, heading: str, files: list[File], at: Box, size: float) -> list[Shape]:
        if files[0].batch and files[0].batch.kind == "sorted":
            heading = pass_heading(files, self._state.section)
        shapes = [text(shortened(heading, at.width, size), at.x, at.y + size / 2, size=size)]
        for file in files:
            if file.batch and (pages := int(self._state.pages_on_disk([file])[0])):
                around = self._grids[file].extent(pages).inset(-3, -3, -3)
                shapes.append(box(PANELS, "run", around, hover=file.name))
        return shapes

    def _is_resident(self, file: File) -> bool:
        """Whether a partition has nothing on disk because its rows stay in memory."""
        state, batch = self._state, file.batch
        assert batch
        parts = [files[file.part] for files in batch.files.values()]
        if any(state.pages_on_disk([part])[0] for part in parts):
            return False
        if state.segment.pool and state.segment.batch is batch:
            return bool(state.segment.pool.resident[file.part])
        return file.part == 0 and (bool(batch.resident_frames) or batch.kept == "partition 0")

    def _heaped(self, files: list[File], grid: Grid) -> list[Shape]:
        state, size, batch = self._state, grid.per_cell, files[0].batch
        written = state.pages_on_disk(files)
        caption = files[0].name + (f" to {short_name(files[-1])}" if len(files) > 1 else "")
        so_far = counted(int(written.sum()), "page")
        if width_of(f"{caption}: {so_far}") > grid.area.width + 8:
            what = "pass" if batch and file_noun(batch) == "file" else "split"
            caption = f"{SIDES[files[0].input]}, {ordinal(files[0].level)} {what}"
        caption += f": {so_far}"
        if batch and batch.kind == "sorted":
            caption = pass_heading(files, state.section)
        shapes = [text(shortened(caption, grid.area.width + 8), grid.area.x, grid.area.y - 10)]
        cells, final = range(0, len(files), size), state.catalog.pages[files[0].number :]
        fullest = int(np.add.reduceat(final[: len(files)], cells).max()) or 1
        for n, pages in zip(cells, np.add.reduceat(written, cells).tolist(), strict=True):
            cell, file, count = grid.cell(n), files[n], counted(pages, "page")
            more = f" and {size - 1} more" if size > 1 else ""
            shapes.append(outline(cell, hover=f"{file.name}{more}: {count}"))
            tone = state.labels.tone(file) if size == 1 else "plain"
            shapes += level(cell, pages / fullest, tone + " done" * (file.retired <= state.section))
            if pages and cell.height > 16 and (label := _pages_label(pages, fullest, cell.width)):
                shapes.append(text(label, *cell.centre, "count"))
        return shapes


def _pages_label(pages: int, fullest: int, width: float) -> str:
    """In words that the fullest cell has room for, or none. A bare number would be a key."""
    if width > width_of(counted(fullest, "page")) + 6:
        return counted(pages, "page")
    return f"{pages:,} p." if width > width_of(f"{fullest:,} p.") + 6 else ""
