"""Keeping an idle server small."""

import ctypes
import gc
from contextlib import suppress

TRIM_INTERVAL = 60
"""Seconds. A full collection stops every thread for a moment, so it cannot follow each run and chore."""
_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """glibc gives threads heaps of their own, and never trims the ends of those."""
    with suppress(AttributeError):  # Another C library.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """glibc holds on to what indexing a large repository has freed, unless it is asked."""
    gc.collect()
    with suppress(AttributeError):  # Another C library.
        ctypes.CDLL(None).malloc_trim(0)
