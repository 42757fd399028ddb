"""When the server collects garbage, and how the memory that it frees is used again.

A scene's parts refer to each other and to their run, so only a collection frees its arrays.
Streamlit would collect after every request, which takes a quarter of a busy server's time, so
config.toml switches that off.
"""

import ctypes
import gc
import platform
from functools import cache
from time import monotonic

INTERVAL = 2  # seconds
_M_ARENA_MAX = -8  # in glibc's malloc.h
_due = 0.0


@cache
def share_freed_memory() -> None:
    """Call before threads start. On Linux, what one visitor's thread frees would be no other's.

    glibc gives threads separate heaps, and each would stay as large as its largest run.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def collect_if_due() -> None:
    global _due
    if monotonic() > _due:
        _due = monotonic() + INTERVAL
        gc.collect()


def spare_libraries() -> None:
    """Call after large imports. Later collections pass over everything that is alive now."""
    gc.collect()
    gc.freeze()
