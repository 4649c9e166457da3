"""Host memory, from the kernel's resident high-water mark."""

from __future__ import annotations

import ctypes
from pathlib import Path

_STATUS = Path("/proc/self/status")
_CLEAR_REFS = Path("/proc/self/clear_refs")
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None)


def _status_bytes(field: bytes) -> int | None:
    try:
        return int(_STATUS.read_bytes().split(field)[1].split(None, 1)[0]) * 1024
    except (OSError, IndexError):
        return None


def resident_bytes() -> int | None:
    return _status_bytes(b"VmRSS:")


def trim_heap() -> None:
    if _trim_heap:
        _trim_heap(0)


class MemoryWindow:
    """Peak resident size since `open`. Where the kernel cannot tell, the supervisor samples instead."""

    def __init__(self) -> None:
        self._was_reset = False
        self._earlier_peak = 0

    def open(self) -> None:
        self._earlier_peak = self.process_peak() or 0
        try:
            _CLEAR_REFS.write_bytes(b"5")
        except OSError:
            self._was_reset = False
        else:
            # Some sandboxes accept the write and ignore it.
            peak, resident = _status_bytes(b"VmHWM:"), resident_bytes()
            self._was_reset = peak is not None and resident is not None and peak <= resident + 2**23

    def peak(self) -> int | None:
        return _status_bytes(b"VmHWM:") if self._was_reset else None

    def process_peak(self) -> int | None:
        peak = _status_bytes(b"VmHWM:")
        return None if peak is None else max(peak, self._earlier_peak)
