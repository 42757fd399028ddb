"""The stage's vocabulary: boxes, text and wires, on a canvas of fixed size."""

from typing import NamedTuple

WIDTH, HEIGHT = 1044, 350
LETTER = 0.56  # a generous average letter width, as a share of the font size
PANELS, PAGES, ROWS, MARKS = range(4)  # layers, from the back

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def left(self) -> Point:
        return self.x, self.y + self.height / 2

    @property
    def right(self) -> Point:
        return self.x + self.width, self.y + self.height / 2

    def inset(self, sides: float, top: float, bottom: float) -> "Box":
        return Box(self.x + sides, self.y + top, self.width - 2 * sides, self.height - top - bottom)

    def below(self, top: float) -> "Box":
        return self.inset(0, top, 0)

    def around(self, width: float, height: float) -> "Box":
        """A box of this size with the same centre."""
        return Box(self.centre[0] - width / 2, self.centre[1] - height / 2, width, height)


class Shape(NamedTuple):
    """Sent to the player as a list, in this order."""

    kind: str  # box, text or wire
    layer: int
    style: str  # CSS classes
    x: float
    y: float
    width: float = 0
    height: float = 0
    text: str = ""  # for a wire, its path
    size: float = 13
    hover: str = ""
    comes_from: Point | None = None  # it flies in from there


def box(
    layer: int,
    style: str,
    at: Box,
    text: str = "",
    size: float = 13,
    hover: str = "",
    comes_from: Point | None = None,
) -> Shape:
    x, y, width, height = at
    place = round(x, 1), round(y, 1), round(width, 1), round(height, 1)
    return Shape("box", layer, style, *place, text, round(size, 1), hover, comes_from)


def text(content: str, x: float, y: float, style: str = "caption", size: float = 13) -> Shape:
    """`y` is the middle of the line."""
    return Shape("text", MARKS, style, round(x, 1), round(y, 1), text=content, size=round(size, 1))


def wire(start: Point, end: Point, style: str) -> Shape:
    (x1, y1), (x2, y2), middle = start, end, (start[0] + end[0]) / 2
    path = f"M{x1:.0f} {y1:.0f}C{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
    return Shape("wire", PAGES, style, 0, 0, text=path)


def panel(at: Box, title: str, style: str = "panel") -> list[Shape]:
    return [box(PANELS, style, at), text(title, at.x + 10, at.y + 18, "title", 16)]


def letters_in(width: float, size: float) -> int:
    return int(width / (size * LETTER))
