import gzip
from pathlib import Path

from visualizer.app.player import mounting


def test_plotly_is_served_unwrapped_with_its_licence_even_after_its_copy_is_cleared():
    def copy():
        [file] = Path(mounting._packed_plotly().name).iterdir()
        return file

    copy().unlink()
    script = gzip.decompress(copy().read_bytes())
    assert b"MIT license" in script[:200] and b"factory" not in script[:500]
    assert script.rstrip().endswith(b"window.Plotly = Plotly;")
