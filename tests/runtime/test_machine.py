"""Limits as Docker and Slurm set them, in a made-up control-group file system."""

import os
import sys

import pytest

from brownclust.runtime import machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")


def forget():
    pytest.importorskip("proclimits").clear_cache()
    machine._limits.cache_clear()


@pytest.fixture
def job(tmp_path, monkeypatch):
    """The group above this process's own, on a host of 64 cores."""
    step = tmp_path / "cgroup" / "slurm" / "job" / "step"
    step.mkdir(parents=True)
    unlimited = {
        "cgroup.controllers": "cpu memory",
        "cpu.max": "max 100000",
        "memory.max": "max",
        "memory.current": "0",
        "memory.stat": "inactive_file 0",
    }
    for group in [step, *step.parents[:3]]:
        for name, value in unlimited.items():
            (group / name).write_text(value + "\n")
    system = {
        "_PROC_SELF_CGROUP": "0::/slurm/job/step",
        "_PROC_SELF_MOUNTINFO": f"30 25 0:26 / {tmp_path / 'cgroup'} rw - cgroup2 cgroup2 rw",
        "_SYS_CPU_ONLINE": "0-63",
    }
    for name, content in system.items():
        (tmp_path / name).write_text(content + "\n")
        monkeypatch.setattr(f"proclimits._cgroup.{name}", tmp_path / name)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(48)))
    forget()
    yield step.parent
    forget()


@pytest.mark.parametrize(("quota", "threads"), [(200_000, 2), (250_000, 3), (10_000, 1), ("max", 48)])
def test_threads_follow_the_quota(job, quota, threads):
    (job / "cpu.max").write_text(f"{quota} 100000\n")
    assert machine.thread_count(None) == threads
    assert machine.thread_count(7) == 7


def test_memory_follows_a_limit_further_up(job):
    (job / "memory.max").write_text(f"{1 << 29}\n")
    assert machine.memory_size() == 1 << 29
