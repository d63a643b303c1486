"""Fitting the interpreter and its libraries to a small server that lives for long."""

import ctypes
import gc
import os
import platform
import sys

# The indexes are many small, lasting objects, which frequent collections walk again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A call lets go of the interpreter at each query and array, and waits this long to get it back.
_SECONDS_BETWEEN_THREADS = 0.0002
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def tune() -> None:
    """Before numpy is imported, and before any thread starts."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SECONDS_BETWEEN_THREADS)
    # Its threads spin after each product, on the core that the embedding model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":  # Or each thread keeps the most that it ever used.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
