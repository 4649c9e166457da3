"""The GPU as NVML sees it from outside the worker."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import pynvml

# CUDA gives a bare UUID, which for a MIG slice is the slice's own. NVML wants it behind the prefix of its kind.
_UUID_PREFIXES = ("GPU-", "MIG-")


def first_gpu_name() -> str | None:
    """Describes the machine. It need not be the GPU that an engine gets."""
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return str(pynvml.nvmlDeviceGetName(pynvml.nvmlDeviceGetHandleByIndex(0)))
    return None


def used_gpu_name(uuid: str | None) -> str | None:
    """The model that a driver runs on, given the UUID that it reports.

    Results with one name may stand for each other. So where the model is not known, the name says what does tell
    this device from others.
    """
    try:
        pynvml.nvmlInit()
        return _name(_handle(uuid)) if uuid else _name_without_uuid()
    except pynvml.NVMLError:
        return f"unidentified GPU {uuid}" if uuid else None


def _handle(uuid: str) -> Any:
    """By UUID, since NVML's numbering ignores CUDA_VISIBLE_DEVICES."""
    bare = uuid
    for prefix in _UUID_PREFIXES:
        bare = bare.removeprefix(prefix)
    for prefix in _UUID_PREFIXES:
        with suppress(pynvml.NVMLError):
            return pynvml.nvmlDeviceGetHandleByUUID(prefix + bare)
    return pynvml.nvmlDeviceGetHandleByUUID(bare)  # some platforms have no prefix


def _name(handle: Any) -> str:
    if _is_slice(handle):
        return _slice_name(handle)
    model = str(pynvml.nvmlDeviceGetName(handle))
    if _is_cut_into_slices(handle):  # CUDA never gets the whole of such a GPU
        return f"{model}, unidentified MIG slice ({_visible_devices()})"
    return model


def _is_slice(handle: Any) -> bool:
    with suppress(pynvml.NVMLError):
        return bool(pynvml.nvmlDeviceIsMigDeviceHandle(handle))
    return False


def _is_cut_into_slices(handle: Any) -> bool:
    with suppress(pynvml.NVMLError):  # most models have no MIG
        current_mode, _ = pynvml.nvmlDeviceGetMigMode(handle)
        return bool(current_mode == pynvml.NVML_DEVICE_MIG_ENABLE)
    return False


def _slice_name(handle: Any) -> str:
    """The model and the slice's profile, such as 1g.10gb; or its size, where NVML's name has no profile."""
    model = pynvml.nvmlDeviceGetName(pynvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(handle))
    with suppress(pynvml.NVMLError):
        _, _, profile = pynvml.nvmlDeviceGetName(handle).partition("MIG ")
        if profile:
            return f"{model} MIG {profile}"
    size = pynvml.nvmlDeviceGetAttributes(handle)
    return f"{model} MIG slice of {size.multiprocessorCount} multiprocessors and {size.memorySizeMB} MiB"


def _name_without_uuid() -> str | None:
    """Certain only where all the GPUs are alike."""
    handles = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
    names = sorted(set(map(_name, handles)))
    if len(names) > 1:
        return f"{' or '.join(names)} ({_visible_devices()})"
    return names[0] if names else None


def _visible_devices() -> str:
    return f"CUDA_VISIBLE_DEVICES={os.environ.get('CUDA_VISIBLE_DEVICES', 'unset')}"


def _own_processes(uuid: str, pids: Collection[int]) -> list[Any]:
    processes = pynvml.nvmlDeviceGetComputeRunningProcesses(_handle(uuid))
    return [process for process in processes if process.pid in pids]


def device_bytes(uuid: str, pids: Collection[int]) -> int | None:
    """Context and cache included."""
    with suppress(pynvml.NVMLError):
        return sum(process.usedGpuMemory or 0 for process in _own_processes(uuid, pids)) or None
    return None


def why_no_device_bytes(uuid: str | None, pids: Collection[int]) -> str:
    """The cause, should `device_bytes` give nothing for these processes. Ask while they run."""
    if uuid is None:
        return "the driver does not say which GPU it uses"
    try:
        pynvml.nvmlInit()
        processes = _own_processes(uuid, pids)
    except pynvml.NVMLError as error:
        return f"NVML cannot list this GPU's processes ({error})"
    if not processes:
        return "NVML did not list the worker's process id, as happens in a container, where it may report the host's"
    if not any(process.usedGpuMemory for process in processes):
        return "NVML lists the worker but not its memory"
    return "no sample was taken while the worker ran that step"
