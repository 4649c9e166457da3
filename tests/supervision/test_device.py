"""Which GPU a record names, and what it says where NVML has no figure. NVML is faked; the workers are real."""

import json
from pathlib import Path

import pynvml
import pytest

import runbench
from fake_nvml import Device, FakeNvml
from helpers import campaign, run
from runbench.engines.catalog import Catalog
from runbench.execution.agenda import make_agenda
from runbench.execution.resources import Resources
from runbench.supervision.device import device_bytes, used_gpu_name, why_no_device_bytes
from runbench.supervision.machine import this_machine

A100 = Device("GPU-a", "NVIDIA A100")
DEVICES = [
    Device("GPU-h1", "NVIDIA H100"),
    Device("GPU-h2", "NVIDIA H200"),
    Device("GPU-h3", "NVIDIA H200"),
    Device("bare", "Orin"),
    A100,
    Device("MIG-s1", "NVIDIA A100 MIG 1g.10gb", A100),
    Device("MIG-s2", "MIG 3g.40gb", A100),
    Device("MIG-s3", "NVIDIA A100", A100, multiprocessors=14),
]


@pytest.fixture
def nvml(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    this_machine.cache_clear()
    yield FakeNvml(monkeypatch, DEVICES)
    this_machine.cache_clear()


@pytest.fixture
def run_on(toy, nvml, monkeypatch):
    def run_on(uuid, engine=f"{toy}:gpu"):
        monkeypatch.setenv("TOY_GPU_UUID", uuid)
        (record,) = run(engines=engine, sizes=2, steps=2)
        assert record.status == "ok"
        return record

    return run_on


@pytest.mark.parametrize(
    ("uuid", "name"),
    [
        ("h2", "NVIDIA H200"),
        ("GPU-h2", "NVIDIA H200"),
        ("bare", "Orin"),
        ("s1", "NVIDIA A100 MIG 1g.10gb"),
        ("GPU-s1", "NVIDIA A100 MIG 1g.10gb"),
        ("MIG-s2", "NVIDIA A100 MIG 3g.40gb"),
        ("s3", "NVIDIA A100 MIG slice of 14 multiprocessors and 9984 MiB"),
        ("a", "NVIDIA A100, unidentified MIG slice (CUDA_VISIBLE_DEVICES=1)"),
        ("other", "unidentified GPU other"),
    ],
)
def test_a_gpu_is_named_by_its_uuid(nvml, uuid, name):
    assert used_gpu_name(uuid) == name


def test_without_a_uuid_a_model_is_claimed_only_where_all_are_alike(nvml, monkeypatch):
    FakeNvml(monkeypatch, DEVICES[1:3])
    assert used_gpu_name(None) == "NVIDIA H200"
    FakeNvml(monkeypatch, DEVICES[:3])
    assert used_gpu_name(None) == "NVIDIA H100 or NVIDIA H200 (CUDA_VISIBLE_DEVICES=1)"


def test_a_record_is_reused_on_the_same_model_and_on_no_other(run_on):
    first = run_on("h2")
    assert first.machine.gpu == "NVIDIA H200"
    assert first.machine.key.endswith(" cores, NVIDIA H200")
    others = [run_on("h1"), run_on("s1")]
    assert [record.machine.gpu for record in others] == ["NVIDIA H100", "NVIDIA A100 MIG 1g.10gb"]
    assert run_on("h2").attempt == run_on("h3").attempt == first.attempt

    report = runbench.report(runbench.load("out.jsonl"), "md").decode()
    assert all(f"(GPU), {record.machine.gpu}" in report for record in (first, *others))
    assert "Times from different GPUs do not compare" in report


def test_a_cluster_task_reuses_only_its_own_gpu_model(run_on, toy, monkeypatch):
    record = run_on("h2")
    record.machine.key = "another node"
    points = [planned.point for planned in runbench.plan(campaign(engines=f"{toy}:gpu", sizes=2, steps=2))]
    for uuid, reused in (("h3", record), ("h1", None)):
        monkeypatch.setenv("TOY_GPU_UUID", uuid)
        (planned,) = make_agenda(points, Catalog(), Resources.here(1, any_machine=True), [record], retry=False)
        assert planned.reused is reused


def test_a_driver_that_knows_its_gpu_only_after_building_is_still_named_rightly(run_on, toy):
    late = Path(toy).with_name("late.py")
    late.write_text(
        "import toy\n"
        "class Late(toy.Gpu):\n"
        "    def build(self):\n"
        "        super().build()\n"
        "        self.uuid = 'h2'\n"
        "    def device_uuid(self):\n"
        "        return self.uuid\n"
    )
    assert run_on("unused", engine=str(late)).machine.gpu == "NVIDIA H200"


def test_a_cpu_engines_key_still_names_the_first_gpu(run_on, toy):
    record = run_on("h2", engine=toy)
    assert record.machine.key == f"{record.machine.cpu}, {record.machine.cores} cores, NVIDIA H100"
    assert record.caveats == []


def test_a_slices_memory_is_sampled_and_needs_no_caveat(run_on, nvml, monkeypatch):
    # A toy worker may end before its steps are read, and an ended process is not sampled.
    monkeypatch.setattr("runbench.supervision.watcher.device_bytes", lambda uuid, pids: device_bytes(uuid, [7]))
    nvml.processes = lambda: {7: 4096, 8: 1}
    record = run_on("s1")
    assert [step.peak_nvml_bytes for step in record.steps] == [4096, 4096]
    assert record.caveats == []


def test_the_hosts_process_ids_are_explained_once_and_reported(run_on, nvml):
    nvml.processes = lambda: {2**30: 4096}
    record = run_on("h1")
    assert [step.peak_nvml_bytes for step in record.steps] == [None, None]
    assert record.peak_device_bytes
    (caveat,) = record.caveats
    assert "container" in caveat
    assert any(caveat in check for check in json.loads(runbench.report([record], "json"))["checks"])


def test_each_cause_of_a_missing_figure_is_told_apart(nvml):
    def refuse():
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NO_PERMISSION)

    assert "which GPU" in why_no_device_bytes(None, [7])
    assert "Not Found" in why_no_device_bytes("other", [7])
    for processes, cause in (
        (refuse, "Insufficient Permissions"),
        (lambda: {7: None}, "not its memory"),
        (lambda: {7: 4096}, "no sample"),
    ):
        nvml.processes = processes
        assert cause in why_no_device_bytes("h1", [7])
