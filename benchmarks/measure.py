"""Timing, peak memory, and the processor's limit."""

import functools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from esn_campaign.numerics.arrays import Float32, aligned_zeros
from esn_campaign.numerics.elementary import fma
from esn_campaign.numerics.jit import kernel
from esn_campaign.numerics.tiles import WIDTH, load, store
from esn_campaign.report.document import Column, Table

_CHAINS = 12  # enough independent sums to keep two multipliers of latency 4 or 5 busy
# A child's peak memory starts from its parent's, so commands are started by a small process.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of the repeats."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@contextmanager
def one_core() -> Iterator[None]:
    """Keep all threads on one core, since JAX has no setting that does so. It needs Linux."""

    def allow(cores: set[int]) -> None:
        for thread in Path("/proc/self/task").iterdir():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)

    allowed = os.sched_getaffinity(0)
    allow({min(allowed)})
    try:
        yield
    finally:
        allow(allowed)


def command(*arguments: str, repeats: int = 1, env: dict[str, str] | None = None) -> Cost:
    """A whole `esn-campaign` process."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "esn_campaign", *arguments]
    costs = []
    for _ in range(repeats):
        done = subprocess.run(line, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        elapsed, kilobytes = map(float, done.stdout.split())
        costs.append(Cost(elapsed, kilobytes / 1024))
    return min(costs)


def campaign_file(name: str, campaign: dict[str, Any]) -> str:
    Path(f"{name}.yaml").write_text(json.dumps(campaign))
    return name


@kernel
def _multiply_add(values: Float32, rounds: int) -> None:
    sums, factor = load(values, WIDTH, WIDTH, _CHAINS), load(values, 0, 0, 1)
    for _ in range(rounds):
        sums = fma(sums, factor, factor)
    store(values, WIDTH, WIDTH, sums)


@functools.cache
def peak_rate() -> float:
    """The float32 multiply-adds that one core can do in a second, with no loads or stores."""
    values, rounds = aligned_zeros((_CHAINS + 1) * WIDTH), 10**7
    return rounds * _CHAINS * WIDTH / seconds(lambda: _multiply_add(values, rounds), 5)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def against(value: float, goal: float, unit: str = "×", at_most: bool = False) -> str:
    met = value <= goal if at_most else value >= goal
    return f"{goal:g}{unit}: {'met' if met else 'MISSED'}"


def table(title: str, headings: list[str], rows: list[list[str]], *notes: str) -> Table:
    columns = [Column(heading, at > 0) for at, heading in enumerate(headings)]
    return Table(title, columns, rows, notes=list(notes))
