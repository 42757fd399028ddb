"""What each frame of memory holds, and which frame holds a row."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import NOTHING, Ints
from engine.machine.storage import File


@dataclass(frozen=True, eq=False, slots=True)
class Frame:
    input: int
    rows: Ints
    file: int  # that its rows came from, or are bound for
    page: int


class Frames(dict[int, Frame]):
    """By number. An empty frame has no entry."""

    def __init__(self, inputs: tuple[File, ...]) -> None:
        # For each row, the frame that it was last read into, and the one that it was last put in.
        self._last_seen = [np.zeros((2, len(file)), np.int32) for file in inputs]

    def fill(self, number: int, frame: Frame, *, by_insert: bool = False) -> None:
        self[number] = frame
        self._last_seen[frame.input][int(by_insert), frame.rows] = number

    def insert(self, number: int, slot: int, added: Frame) -> None:
        """Put rows in from this slot on. Slot 0 starts a new page."""
        rows = np.concatenate([self[number].rows[:slot] if slot else NOTHING, added.rows])
        self.fill(number, Frame(added.input, rows, added.file, added.page), by_insert=True)

    def find(self, side: int, row: int, hint: int, outside: int) -> tuple[int, int] | None:
        """A row's frame and slot. Frame `hint` is tried first, and frame `outside` not at all."""
        for number in (hint, *self._last_seen[side][:, row].tolist()):
            frame = self.get(number)
            if frame and number != outside and frame.input == side:
                slot = int((frame.rows == row).argmax()) if len(frame.rows) else None
                if slot is not None and frame.rows[slot] == row:
                    return number, slot
        return None
