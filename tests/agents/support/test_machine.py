import os
import sys

import loky
import psutil
import pytest

from crib_agents.parallel.executor import Executor, cores
from crib_agents.support import machine
from crib_env.errors import InputError


@pytest.mark.parametrize("version", [0, 1])
def test_a_containers_limit_on_memory_is_kept_in_either_version(tmp_path, monkeypatch, version):
    limits = [tmp_path / path.name for path in machine._CGROUP_LIMITS]
    monkeypatch.setattr(machine, "_CGROUP_LIMITS", limits)
    machine.check_memory("It", 1e6, "")
    limits[version].write_text("1000000\n")
    with pytest.raises(InputError, match=r"0\.0 GB is free"):
        machine.check_memory("It", 1e6, "")


def test_windows_is_not_asked_for_its_swap(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(psutil, "swap_memory", None)
    with pytest.raises(InputError, match="GB is free"):
        machine.check_memory("It", 1e18, "")


def test_the_cores_are_the_containers_and_no_worker_starts_without_a_job(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    assert cores() == 2
    sizes, pool = [], loky.ProcessPoolExecutor
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda n, **k: sizes.append(n) or pool(n, **k))
    assert [list(Executor(64).map(abs, jobs, "processes")) for jobs in ([], [-1])] == [[], [1]]
    assert sizes == [1]
