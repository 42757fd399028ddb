"""The player's files, for the app to serve and for an export to carry."""

from pathlib import Path

from plotly.offline import get_plotlyjs

ASSETS = Path(__file__).with_name("assets")


def plotly_script() -> bytes:
    return str(get_plotlyjs()).encode()
