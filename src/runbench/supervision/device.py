"""The GPU as NVML sees it from outside the worker."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import pynvml


def gpu_name() -> str | None:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return str(pynvml.nvmlDeviceGetName(pynvml.nvmlDeviceGetHandleByIndex(0)))
    return None


def device_bytes(uuid: str, pids: Collection[int]) -> int | None:
    """Context and cache included. By UUID, since NVML's numbering ignores CUDA_VISIBLE_DEVICES."""
    with suppress(pynvml.NVMLError):
        processes = pynvml.nvmlDeviceGetComputeRunningProcesses(pynvml.nvmlDeviceGetHandleByUUID(uuid))
        return sum(process.usedGpuMemory or 0 for process in processes if process.pid in pids) or None
    return None
