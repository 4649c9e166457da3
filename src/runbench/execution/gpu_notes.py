"""What a record says about the GPU that its worker used."""

from __future__ import annotations

from runbench.records.schema import Record, Step
from runbench.supervision.device import used_gpu_name, why_no_device_bytes
from runbench.supervision.machine import with_gpu
from runbench_drivers.protocol import Ready


class GpuNotes:
    """Fills in one record. That of a CPU engine is left as it is."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._unsaid_caveat: str | None = None

    def ready(self, event: Ready) -> None:
        """The worker that is timed has the last word on its GPU, over the one that was asked while planning."""
        if not self._record.gpu:
            return
        if event.device_uuid:
            self._record.machine = with_gpu(self._record.machine, used_gpu_name(event.device_uuid))
        # Asked now, because the worker may have gone by the time that its step is read.
        cause = why_no_device_bytes(event.device_uuid, [process.pid for process in event.processes])
        self._unsaid_caveat = f"NVML's figure for device memory is missing, because {cause}"

    def explain_missing_memory(self, step: Step) -> bool:
        """Adds a caveat at the first step that lacks NVML's figure. Returns whether it did."""
        if self._unsaid_caveat is None or step.peak_nvml_bytes is not None:
            return False
        self._record.caveats.append(self._unsaid_caveat)
        self._unsaid_caveat = None
        return True
