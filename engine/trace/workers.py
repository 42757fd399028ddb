"""Which workers do a segment's work."""

from dataclasses import dataclass

import numpy as np

from engine.trace.events import Action, Events, among

RECEIVING = frozenset({Action.BUFFER, Action.SPILL, Action.FLUSH})


@dataclass(frozen=True)
class Workers:
    """Pages are dealt to the workers in turn, and a row is handled by the one that read it."""

    numbers: range
    # In an exchange each worker has its own copy of the leased frames, and receives rows there.
    exchanges: bool = False

    def sign(self, events: Events) -> None:
        dealt = self.numbers.start + np.maximum(events["page"], 0) % len(self.numbers)
        receives = among(events, RECEIVING) & self.exchanges
        events["worker"] = np.where(receives, events["bucket"], dealt)
