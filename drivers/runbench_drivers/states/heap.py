"""Keeps mapped memory behind every allocation, for a library that reads past the end of its arrays."""

from __future__ import annotations

import ctypes
from functools import cache

_M_MMAP_MAX = -4  # mallopt's name for the number of allocations that may get a mapping of their own
_FENCE_BYTES = 64 * 2**20  # larger than any gap in the heap so far, so that it lands at the top


@cache
def fence_heap(room_bytes: int) -> bool:
    """Whether it could, which takes glibc. The room is only address space until it is used, and the fence never is."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "gnu_get_libc_version") or not libc.mallopt(_M_MMAP_MAX, 0):
        return False
    libc.malloc.restype = ctypes.c_void_p
    room = libc.malloc(ctypes.c_size_t(room_bytes))
    fence = libc.malloc(ctypes.c_size_t(_FENCE_BYTES))
    libc.free(ctypes.c_void_p(room))
    return bool(room and fence and fence > room)
