"""Laying out and drawing pages: with a chip per row if there is room, and as fill levels if not."""

from dataclasses import dataclass, replace

from engine.common.rounding import ceil_div
from engine.common.words import clipped
from engine.tables.table import SIDES
from visualizer.scene.drawing.shapes import (
    LETTER,
    PAGES,
    ROWS,
    Box,
    Point,
    Shape,
    box,
    letters_in,
)
from visualizer.scene.state.labels import Labels

CHIP_HEIGHT, PADDING, GAP, FONT = 25, 3, 4, 15
SCALES = (1.0, 0.9, 0.8)  # below the last, keys could not be read from the back of a room
MOST_CELLS = 150


@dataclass(frozen=True)
class Grid:
    """Places for `count` pages. In a coarse grid, a cell may stand for several."""

    area: Box
    count: int
    columns: int
    width: float  # of a cell
    height: float
    gap: float
    scale: float = 0  # of the chips; 0 for a coarse grid
    per_cell: int = 1
    margin: float = 0  # left of each cell, for its label

    @property
    def used_height(self) -> float:
        return ceil_div(self.count, self.per_cell * self.columns) * (self.height + self.gap)

    def cell(self, page: int) -> Box:
        line, column = divmod(page // self.per_cell, self.columns)
        x = self.area.x + column * (self.margin + self.width + self.gap) + self.margin
        return Box(x, self.area.y + line * (self.height + self.gap), self.width, self.height)


class Pages:
    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.chip_width = max(26, labels.key_length * FONT * LETTER + 8)

    def width(self, slots: int) -> float:
        return slots * (self.chip_width + 2) - 2 + 2 * PADDING

    def detailed(
        self, area: Box, count: int, slots: int, scale: float, margin: float = 0
    ) -> Grid | None:
        """A grid with room for every row, as wide as the area allows. It may be too tall."""
        width = self.width(slots) * scale
        height, gap = (CHIP_HEIGHT + 2 * PADDING) * scale, GAP * scale
        columns = int((area.width + gap) // (margin + width + gap))
        if columns < 1:
            return None
        return Grid(area, count, columns, width, height, gap, scale, 1, margin)

    def grid(self, area: Box, count: int, slots: int, margin: float = 0) -> Grid:
        """The most detailed grid that fits the area, in as few columns as will do."""
        for scale in SCALES:
            if widest := self.detailed(area, count, slots, scale, margin):
                lines = int((area.height + widest.gap) // (widest.height + widest.gap))
                if lines * widest.columns >= count:
                    return replace(widest, columns=max(ceil_div(count, max(lines, 1)), 1))
        return coarse(area, count)

    def slot(self, grid: Grid, page: int, slot: int) -> Box:
        """Where a row's chip goes. In a coarse grid it lies over the page's cell."""
        cell, scale = grid.cell(page), grid.scale
        if not scale:
            return cell.around(self.chip_width * 0.9, CHIP_HEIGHT * 0.9)
        x = cell.x + (PADDING + slot * (self.chip_width + 2)) * scale
        return Box(x, cell.y + PADDING * scale, self.chip_width * scale, CHIP_HEIGHT * scale)

    def chip(
        self,
        at: Box,
        side: int,
        row: int,
        style: str,
        layer: int = ROWS,
        comes_from: Point | None = None,
    ) -> Shape:
        side, row = self.labels.resolve(side, row)
        size = FONT * at.height / CHIP_HEIGHT
        room = max(letters_in(at.width - 2, size), 2)
        shown = self.labels.short_key(side, row, room)
        if room < 4 and self.labels.key(side, row) == "NULL":
            shown = "∅"
        style = f"chip {SIDES[side]} {style}"
        return box(layer, style, at, shown, size, self.labels.values(side, row), comes_from)


def coarse(area: Box, count: int) -> Grid:
    """Cells as large as the area allows, up to the size of a small page."""
    most = max(min(MOST_CELLS, int(area.width * area.height // 130)), 1)
    per_cell = ceil_div(max(count, 1), most)
    cells, gap = ceil_div(max(count, 1), per_cell), 2

    def size(columns: int) -> tuple[float, float]:
        lines = ceil_div(cells, columns)
        return min(area.width / columns - gap, 76), min(area.height / lines - gap, 30)

    columns = max(range(1, min(cells, 30) + 1), key=lambda n: min(size(n)[0] / 1.4, size(n)[1]))
    return Grid(area, count, columns, *size(columns), gap, per_cell=per_cell)


def level(cell: Box, share: float, style: str) -> list[Shape]:
    """A cell's fill, from the left."""
    filled = cell._replace(width=max(cell.width * min(share, 1), 1))
    return [box(ROWS, f"level {style}", filled)] if share else []


def outline(cell: Box, style: str = "", hover: str = "") -> Shape:
    return box(PAGES, f"page {style}".strip(), cell, hover=hover)


def words(cell: Box, content: str) -> Shape:
    """Text in place of chips, for a page that holds no rows."""
    return box(ROWS, "words", cell, clipped(content, letters_in(cell.width + 6, 13)), hover=content)
