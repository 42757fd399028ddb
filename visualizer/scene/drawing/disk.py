"""The two disk panels: the inputs, and the files that the run writes."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from engine.common.words import clipped, counted
from engine.machine.storage import File
from visualizer.scene.drawing.pages import SCALES, Grid, Pages, coarse, level, outline, words
from visualizer.scene.drawing.shapes import Box, Shape, letters_in, panel, text
from visualizer.scene.drawing.stays import Piece
from visualizer.scene.state.labels import short_name
from visualizer.scene.state.machine_state import State

MOST_GROUPS = 3
MOST_DETAILED = 14


class DiskView:
    def __init__(self, state: State, pages: Pages, inputs: Box, written: Box | None) -> None:
        self._state, self._pages, self._inputs, self._written = state, pages, inputs, written
        first = len(state.run.inputs.files)
        self._temporary = state.files[first:]
        self._born, self._retired = state.catalog.born[first:], state.catalog.retired[first:]
        self._input_grids = {}
        for side, file in enumerate(state.run.inputs.files):
            share = (inputs.width - 14) / len(state.run.inputs.files)
            area = Box(inputs.x + 9 + side * share, inputs.y + 66, share - 4, inputs.height - 68)
            grid = pages.grid(area, file.pages, file.rows_per_page)
            if grid.per_cell > 1:  # leave a line to say so
                grid = coarse(area.inset(0, 0, 18), file.pages)
            self._input_grids[file] = grid

    def arrange(self) -> None:
        """Lay the files out for the segment that has just begun."""
        self._grids: dict[File, Grid] = dict(self._input_grids)
        self._groups: list[tuple[list[File], Grid]] = []
        if not self._written:
            return
        section, area = self._state.section, self._written.inset(8, 36, 4)
        born = (self._born <= section) & (self._retired > 0)
        live = born & (self._retired > section)
        for shown, scales in ((born, SCALES[:2]), (live, SCALES)):
            if shown.sum() <= MOST_DETAILED:
                files = [self._temporary[n] for n in np.flatnonzero(shown)]
                # A smaller file on one line reads better than a larger one on two.
                tries = [(scales[0], False), (scales[1], False), *((s, True) for s in scales)]
                if any(self._lay_lines(files, area, scale, wrap) for scale, wrap in tries):
                    return
        self._lay_groups([self._temporary[n] for n in np.flatnonzero(live)], area)

    def place(self, file: File, page: int) -> tuple[Grid, int] | None:
        if file in self._grids:
            return self._grids[file], page
        for files, grid in self._groups:
            if files[0].batch is file.batch and files[0].input == file.input:
                return grid, max(file.part, 0)
        return None

    def pieces(self) -> Iterator[Piece]:
        state = self._state
        yield "disk", None, self._panels
        for file, grid in self._grids.items():
            done = file.retired <= state.section
            pages = int(state.pages_on_disk([file])[0])
            seen = (grid, done, state.last_read.get(file.number), pages)
            yield file, seen, partial(self._file, file, *seen)
        for number, (files, grid) in enumerate(self._groups):
            key: Hashable = (state.origin, state.io if files[0].sealed > state.section else 0)
            yield ("group", number), key, partial(self._group, files, grid)

    def _lay_lines(self, files: list[File], area: Box, scale: float, wrap: bool) -> bool:
        """A line or more for each file, with the parts of a pair together."""

        def order(file: File) -> tuple[int, int, int]:
            batch = file.batch
            return (batch.born, file.part, file.input) if batch else (0, 0, 0)

        names = [short_name(file) for file in files]
        margin, grids, top = max(map(len, names), default=0) * 8.2 + 5, {}, 0.0
        for file in sorted(files, key=order):
            line = Box(area.x + margin, area.y + top, area.width - margin, area.height - top)
            slots = 2 if file.captions else file.rows_per_page
            grid = self._pages.detailed(line, max(file.pages, 1), slots, scale)
            if grid is None or grid.used_height > line.height + grid.gap:
                return False
            if grid.columns < file.pages and not wrap:
                return False
            grids[file], top = grid, top + grid.used_height + (2 if len(files) < 9 else -2)
        self._grids |= grids
        return True

    def _lay_groups(self, live: list[File], area: Box) -> None:
        """A grid for each of the latest passes, with a cell for each file."""
        found = [next(files) for _, files in groupby(live, lambda file: (file.batch, file.input))]
        latest = found[-MOST_GROUPS:]
        height = area.height / max(len(latest), 2)
        for number, first in enumerate(latest):
            room = Box(area.x, area.y + number * height, area.width, height - 4).below(18)
            if first.batch:
                files = first.batch.files[first.input]
                self._groups.append((files, coarse(room, len(files))))
            else:
                self._grids[first] = coarse(room, first.pages)

    def _panels(self) -> list[Shape]:
        shapes = panel(self._inputs, "Disk: inputs")
        for file, grid in self._input_grids.items():
            name, x = self._state.run.inputs.tables[file.input].name, grid.area.x
            name = name if name == file.name else f"{file.name}: {name}"
            shapes.append(text(clipped(name, letters_in(grid.area.width + 12, 13)), x, 41, "name"))
            shapes.append(text(counted(file.pages, "page"), x, 56))
            if grid.per_cell > 1:
                shapes.append(
                    text(f"{grid.per_cell:,} per cell", x, self._inputs.height - 9, size=12)
                )
        if self._written:
            batch = self._temporary[0].batch
            shapes += panel(self._written, f"Disk: {f'{batch.kind}s' if batch else 'index'}")
        return shapes

    def _file(
        self, file: File, grid: Grid, done: bool, last_read: int | None, pages: int
    ) -> list[Shape]:
        tone, shapes = self._state.labels.tone(file), []
        if self._written and file not in self._input_grids:
            y = grid.cell(0).centre[1] if grid.scale else grid.area.y - 9
            style = f"name {tone} done" if done else f"name {tone}"
            shapes.append(text(short_name(file), self._written.x + 8, y, style, 14))
        # Pages behind a scan are dimmed. An index and the file under it are read in any order.
        scanned = self._state.segment.task != "lookup" or file.input == self._state.run.inputs.build
        for page in range(0, pages, grid.per_cell):
            cell, last = grid.cell(page), min(page + grid.per_cell, pages) - 1
            read = done or (scanned and last_read is not None and last <= last_read)
            style = f"{tone} done" if read else tone
            where = f"page {page:,}" if last == page else f"pages {page:,} to {last:,}"
            shapes.append(outline(cell, hover=f"{file.name}, {where}"))
            if not grid.scale:
                shapes += level(cell, 1, style)
            elif file.captions:
                shapes.append(words(cell, file.captions[page]))
            else:
                for slot, row in enumerate(file.page(page).tolist()):
                    at = self._pages.slot(grid, page, slot)
                    shapes.append(self._pages.chip(at, file.input, row, style))
        return shapes

    def _group(self, files: list[File], grid: Grid) -> list[Shape]:
        state, size = self._state, grid.per_cell
        written = state.pages_on_disk(files)
        names = files[0].name + (f" to {short_name(files[-1])}" if len(files) > 1 else "")
        caption = f"{clipped(names, 27)}: {counted(int(written.sum()), 'page')}"
        shapes = [text(caption, grid.area.x, grid.area.y - 10)]
        cells, final = range(0, len(files), size), state.catalog.pages[files[0].number :]
        fullest = int(np.add.reduceat(final[: len(files)], cells).max()) or 1
        for n, pages in zip(cells, np.add.reduceat(written, cells).tolist(), strict=True):
            cell, file = grid.cell(n), files[n]
            more = f" and {size - 1} more" if size > 1 else ""
            shapes.append(outline(cell, hover=f"{file.name}{more}: {counted(pages, 'page')}"))
            done = " done" if file.retired <= state.section else ""
            shapes += level(cell, pages / fullest, self._state.labels.tone(file) + done)
            if cell.width > 50:
                shapes.append(text(f"{pages:,}", *cell.centre, "count"))
        return shapes
