"""The cores and memory that this process may use, inside a container or a batch job too."""

import math
import os
import platform
import re
from contextlib import suppress
from pathlib import Path

import psutil

INTERPRETER_BYTES = 300 * 2**20
_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _cgroup_values(*names: str) -> list[list[str]]:
    """The words of the named files, for this process's control groups and all their parents."""
    found = []
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controller, group = line.split(":", 2)
            for level in (Path(group), *Path(group).parents):
                folder = _CGROUPS / controller / str(level).lstrip("/")
                with suppress(OSError):
                    found.append([w for name in names for w in (folder / name).read_text().split()])
    return [words for words in found if words and words[0].isdigit()]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = _cgroup_values("cpu.max") + _cgroup_values("cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([cores or 1, *(math.ceil(int(quota) / int(period)) for quota, period in quotas)])


def usable_memory() -> int:
    limits = _cgroup_values("memory.max") + _cgroup_values("memory.limit_in_bytes")
    caps = [int(words[0]) - INTERPRETER_BYTES for words in limits]
    if hasattr(psutil, "RLIMIT_AS") and (cap := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        caps.append(cap - INTERPRETER_BYTES)
    return min([int(psutil.virtual_memory().available), *caps])


def cpu_name() -> str:
    with suppress(OSError, IndexError):
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.processor() or platform.machine()  # Linux names no model on ARM
