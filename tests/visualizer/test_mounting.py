import gzip
from pathlib import Path

from plotly.offline import get_plotlyjs

from visualizer.app.player import mounting


def test_plotly_is_served_unchanged_even_after_its_copy_is_cleared():
    def copy():
        [file] = Path(mounting._packed_plotly().name).iterdir()
        return file

    copy().unlink()
    assert gzip.decompress(copy().read_bytes()) == get_plotlyjs().encode()
