"""The memory panel during an exchange: a lane for each worker, with the network across them."""

from collections.abc import Iterator
from dataclasses import replace

from engine.common.words import counted
from engine.machine.storage import Lease
from engine.tables.table import SIDES
from engine.trace.events import Action
from visualizer.scene.drawing.memory import BUBBLE_WIDTH, MemoryView
from visualizer.scene.drawing.pages import Grid, outline
from visualizer.scene.drawing.shapes import MARKS, PANELS, Shape, box, text, wire
from visualizer.scene.drawing.stays import Piece
from visualizer.scene.state.labels import COLOURS

SENDS = frozenset({Action.SEND})
HEADINGS, FOOT, TALLEST = 52, 84, 58
NAME_WIDTH, FRAME_WIDTH = 72, 104


class LanesView(MemoryView):
    """The state numbers the workers' frames in one series: worker w's are 2w and 2w + 1."""

    def arrange(self) -> None:
        run, leases = self._state.run, self._state.segment.leases
        workers, inner = run.scenario.workers, self.area.inset(8, HEADINGS, FOOT)
        height = min(inner.height / workers, TALLEST)
        self._lanes = [
            inner._replace(y=inner.y + n * height, height=height - 2) for n in range(workers)
        ]
        self._columns = inner.x + NAME_WIDTH, inner.right[0] - FRAME_WIDTH
        self.bubble = self.area.below(self.area.height - FOOT).around(BUBBLE_WIDTH, FOOT)
        self.grids, slots = {}, run.inputs.disk.rows_per_page[leases[0].input]
        frame_height = min(height - 3, 32)
        for worker, lane in enumerate(self._lanes):
            for nth, (lease, x) in enumerate(zip(leases, self._columns, strict=True)):
                room = lane._replace(x=x, width=FRAME_WIDTH).around(FRAME_WIDTH, frame_height)
                frame = worker * len(leases) + nth
                own = replace(lease, frames=range(frame, frame + 1))
                self.grids[own] = self.pages.grid(room, 1, slots)

    def pieces(self) -> Iterator[Piece]:
        yield from super().pieces()
        yield "lanes", self._state.origin, self._backdrop

    def traffic(self) -> Shape:
        sent = self._state.run.trace.series.count_before(SENDS, self._state.step + 1)
        return text(f"{counted(sent, 'row')} sent", self.area.x + 12, self.bubble.centre[1], "name")

    def row_move(self) -> list[Shape]:
        """The row in hand. One that is sent flies across the network to its receiver's lane."""
        state, event = self._state, self._state.event
        inputs = (n for n, f in state.frames.items() if n % 2 == 0 and event.row in f.rows)
        if not (source := self.find(event.input, event.row, next(inputs))):
            return []
        at, start, tone, shapes = source[0], None, "plain", []
        if event.bucket >= 0 and (batch := state.segment.batch):
            tone = state.labels.tone(batch.files[event.input][event.bucket])
        if state.action is Action.SEND:
            grid, nth = self.place(2 * event.bucket + 1)
            x, y = grid.area.x - at.width - 14, grid.cell(nth).centre[1] - at.height / 2
            start, at = at[:2], at._replace(x=x, y=y)
            shapes.append(wire(source[0].right, at.left, f"path {tone}"))
        elif state.action is Action.BUFFER and (
            stored := self.find(event.input, event.row, event.frame)
        ):
            shapes.append(wire(at.right, stored[0].left, f"path {tone}"))
            stays_home = abs(at.y - stored[0].y) < 1
            start, at = at[:2] if stays_home else (stored[0].x - 40, stored[0].y), stored[0]
        shapes.append(self.pages.chip(at, event.input, event.row, f"{tone} active", MARKS, start))
        return shapes

    def title(self) -> str:
        scenario = self._state.run.scenario
        return f"{counted(scenario.workers, 'worker')}, with {scenario.memory:,} frames each"

    def _outlines(self, lease: Lease, grid: Grid) -> list[Shape]:
        worker, frame = divmod(lease.frames.start, 2)
        return [outline(grid.cell(0), hover=f"worker {worker}, frame {frame}")]

    def _backdrop(self) -> list[Shape]:
        side, top = SIDES[self._state.segment.leases[0].input], self.area.y + HEADINGS - 11
        left, right = self._columns
        shapes = [
            text(f"its page of {side}", left, top),
            text("network", (left + FRAME_WIDTH + right) / 2, top, "caption heading"),
            text("received", right, top),
        ]
        for worker, lane in enumerate(self._lanes):
            tone = f"c{worker}" if 1 < len(self._lanes) <= len(COLOURS) else ""
            shapes.append(box(PANELS, "panel", lane._replace(width=NAME_WIDTH + FRAME_WIDTH)))
            shapes.append(box(PANELS, "panel", lane._replace(x=right - 6, width=FRAME_WIDTH + 6)))
            size = min(14, lane.height + 1)
            shapes.append(
                text(f"worker {worker}", lane.x + 5, lane.centre[1], f"name {tone}", size)
            )
        return shapes
