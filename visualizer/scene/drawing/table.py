"""The hash table's chains and the filter's bits. Large ones show the part that is in use."""

from collections.abc import Callable

import numpy as np

from engine.common.words import counted
from engine.tables.table import SIDES
from engine.trace.events import Action
from visualizer.scene.drawing.pages import CHIP_HEIGHT, Pages
from visualizer.scene.drawing.shapes import PAGES, ROWS, Box, Shape, box, text, wire
from visualizer.scene.state.chains import Chains
from visualizer.scene.state.machine_state import State

A = Action
ON_BUCKET = {A.HASH_BUILD, A.HASH_PROBE, A.CHAIN, A.PROBE, A.MATCH, A.REJECT, A.COLLISION, A.EMIT}
ON_BUCKET |= {A.FOLD, A.MARK, A.DROP_DUPLICATE}
ON_BIT = {A.SET_BIT, A.TEST_BIT, A.DROP_FILTERED}
LINK, CAPTION, BIT = 8, 22, 19


def in_focus(state: State, chains: Chains) -> tuple[int, int]:
    """The bucket to show, and the entry of its chain if that may be too long to show whole."""
    if state.action not in ON_BUCKET or state.event.bucket < 0:
        return -1, -1
    if chains.lengths[state.event.bucket] < 2:
        return state.event.bucket, -1
    return state.event.bucket, state.entry if state.action is A.CHAIN else state.event.other


class ChainsView:
    """One picture of a table. `heads` and `entries` say where its buckets and rows are drawn."""

    def __init__(
        self, state: State, chains: Chains, pages: Pages, area: Box, tone: Callable[[int], str]
    ) -> None:
        self.tone = tone
        self.heads: dict[int, Box] = {}
        self.entries: dict[int, Box] = {}
        table, size = chains.table, chains.table.hash.buckets
        active, wanted = in_focus(state, chains)
        scale = 1.0 if size * (CHIP_HEIGHT + 6) <= area.height - CAPTION else 0.85
        scale = min(scale, 0.8) if pages.chip_width > 45 else scale  # so that two fit on a chain
        line = (CHIP_HEIGHT + 6) * scale
        shown = _window(size, int((area.height - CAPTION) // line), max(active, 0))
        top = area.y + (area.height - CAPTION - len(shown) * line) / 2 + CAPTION
        caption, part = f"hash table, by {table.hash.name}", f"{len(shown)} of {size:,}"
        if len(shown) < size:
            caption = f"{part} buckets"
        if len(state.tables) > 1:
            name = f"{SIDES[table.input]}'s table"
            caption = f"{name}: {part}" if len(shown) < size else f"{name}, by {table.hash.name}"
            active = active if chains is state.chains else -1
        self.shapes = [text(caption, area.x, top - 12)]
        head_width = max(len(str(size - 1)) * 8 + 8, 22)
        step = pages.chip_width * scale + LINK
        room = max(int((area.width - head_width - 8) // step), 1)  # and a margin for "+2"
        for nth, bucket in enumerate(shown):
            head = Box(area.x, top + nth * line, head_width, CHIP_HEIGHT * scale)
            self.heads[bucket] = head
            self.shapes.append(box(ROWS, "bucket" + " lit" * (bucket == active), head, str(bucket)))
            chain, focus = chains.chain(bucket), 0
            if bucket == active and len(chain) > room:
                focus = int(np.argmax(chain == wanted))
            visible = _window(len(chain), room, focus)
            end = head.right
            for place, row in enumerate(chain[visible.start : visible.stop].tolist()):
                at = head._replace(x=head.right[0] + LINK + place * step, width=step - LINK)
                self.entries[row] = at
                self.shapes.append(wire(end, at.left, "link"))
                self.shapes.append(pages.chip(at, table.input, row, tone(row)))
                end = at.right
            if hidden := len(chain) - len(visible):
                self.shapes.append(
                    text(f"+{hidden}" if hidden < 100 else "…", end[0] + 2, end[1], size=12)
                )


def filter_bits(state: State, area: Box) -> list[Shape]:
    active = state.event.bucket if state.action in ON_BIT else -1
    shown = _window(len(state.bits), int(area.width // BIT), max(active, 0))
    part = "" if len(shown) == len(state.bits) else f", showing {shown[0]:,} to {shown[-1]:,}"
    shapes = [text(f"filter: {counted(len(state.bits), 'bit')}{part}", area.x, area.y + 9)]
    for nth, bit in enumerate(shown):
        value = int(state.bits[bit])
        style = "bucket" + " set" * value + " lit" * (bit == active)
        at = Box(area.x + nth * BIT, area.y + 19, BIT - 1, 21)
        shapes.append(box(PAGES, style, at, str(value), hover=f"bit {bit:,}"))
    return shapes


def _window(count: int, room: int, focus: int) -> range:
    """The screenful of range(count) that has `focus` in it."""
    room = max(room, 1)
    start = max(min(focus // room * room, count - room), 0)
    return range(start, min(start + room, count))
