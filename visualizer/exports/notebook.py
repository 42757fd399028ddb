"""The player in a notebook's cell. A `Run` shows itself this way."""

from dataclasses import dataclass
from html import escape

from engine.runs.run import Run
from visualizer.exports import captions
from visualizer.exports.offline import player_html
from visualizer.exports.steps import PLAYER


@dataclass(frozen=True)
class Replay:
    run: Run
    steps: range

    def _repr_html_(self) -> str:
        # A frame of its own keeps each player's keys and styles from the notebook's, and back.
        return (
            f'<iframe title="{escape(captions.heading(self.run))}" sandbox="allow-scripts" '
            'allow="fullscreen *" style="width: 100%; height: 660px; border: 0" '
            f'srcdoc="{escape(player_html(self.run, self.steps))}"></iframe>'
        )


def replay(run: Run, steps: str | None = None) -> Replay:
    """As a cell's value, the player over `steps`, such as "1000-3000"."""
    return Replay(run, PLAYER.choose(run, steps))
