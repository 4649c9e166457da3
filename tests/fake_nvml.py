"""Stands in for NVML's answers. The exceptions, the constants and the types of the results are pynvml's own."""

import ctypes
from dataclasses import dataclass
from types import SimpleNamespace

import pynvml


@dataclass
class Device:
    uuid: str
    name: str
    parent: "Device | None" = None
    multiprocessors: int = 0


class FakeNvml:
    """`processes` gives what every GPU lists, as bytes by process id."""

    def __init__(self, monkeypatch, devices):
        self.devices = devices
        self.processes = dict
        whole = [device for device in devices if not device.parent]
        answers = {
            "Init": lambda: None,
            "DeviceGetCount": lambda: len(whole),
            "DeviceGetHandleByIndex": whole.__getitem__,
            "DeviceGetHandleByUUID": self._by_uuid,
            "DeviceGetName": lambda device: device.name,
            "DeviceIsMigDeviceHandle": lambda device: ctypes.c_uint(bool(device.parent)),
            "DeviceGetDeviceHandleFromMigDeviceHandle": lambda device: device.parent,
            "DeviceGetMigMode": self._mig_mode,
            "DeviceGetAttributes": self._attributes,
            "DeviceGetComputeRunningProcesses": self._running,
        }
        for name, answer in answers.items():
            monkeypatch.setattr(pynvml, f"nvml{name}", answer)

    def _by_uuid(self, uuid):
        for device in self.devices:
            if device.uuid == uuid:
                return device
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_FOUND)

    def _mig_mode(self, device):
        if any(other.parent is device for other in self.devices):
            return [pynvml.NVML_DEVICE_MIG_ENABLE] * 2
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    def _attributes(self, device):
        return pynvml.c_nvmlDeviceAttributes(multiprocessorCount=device.multiprocessors, memorySizeMB=9984)

    def _running(self, device):
        return [SimpleNamespace(pid=pid, usedGpuMemory=size) for pid, size in self.processes().items()]
