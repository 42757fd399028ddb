"""When the server collects garbage.

A scene's parts refer to each other and to their run, so only a collection frees its arrays.
Streamlit would collect after every request, which takes a quarter of a busy server's time, so
config.toml switches that off.
"""

import gc
from time import monotonic

INTERVAL = 2  # seconds
_due = 0.0


def collect_if_due() -> None:
    global _due
    if monotonic() > _due:
        _due = monotonic() + INTERVAL
        gc.collect()


def spare_libraries() -> None:
    """Call after large imports. Later collections pass over everything that is alive now."""
    gc.collect()
    gc.freeze()
