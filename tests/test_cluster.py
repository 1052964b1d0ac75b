"""On a real scheduler and worker processes, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY
from test_run import wait_for_a_cell

import esn_campaign

CAMPAIGN = (
    TINY.replace("kind: narma, warmup: 20, samples: 200", "kind: series, path: x.txt")
    .replace("n: lorentz", "n: {kind: python, file: mine.py}")
    .replace("epochs: 2", "epochs: 1500")
)


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = self._wait(
            lambda: json.loads((folder / "scheduler.json").read_text())["address"]
        )

    def add_workers(self, count, **environment):
        from distributed import Client

        options = [self.address, "--no-nanny", "--nthreads", "1"]
        workers = [self._start("worker", *options, **environment) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return workers

    def _start(self, role, *options, **environment):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *local]
        self.processes.append(
            subprocess.Popen(
                command, cwd=self.folder, env=os.environ | environment, stderr=subprocess.DEVNULL
            )
        )
        return self.processes[-1]

    def _wait(self, read):
        while self.processes[0].poll() is None:
            try:
                return read()
            except (OSError, ValueError):
                time.sleep(0.05)
        pytest.fail("the scheduler ended")


@pytest.fixture
def cluster(tmp_path_factory):
    # Its own folder: workers cannot see the campaign's files by their relative paths.
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_results_survive_a_killed_worker_and_equal_local_ones(project, cluster):
    project.write(CAMPAIGN)
    project.write("def f(s):\n    return s / (1 + abs(s))\n", "mine.py")
    np.savetxt("x.txt", np.sin(np.arange(400)))
    victim, _ = cluster.add_workers(2)
    process = project.start("run", "c", "--scheduler", cluster.address)
    wait_for_a_cell(project, process)
    victim.kill()
    assert len(project.stored()) < 12
    assert "12 cells computed" in process.communicate(timeout=300)[1]
    project.cli("run", "c", "--out", "results/local")
    assert project.files() == project.files(project.folder / "results/local")


def test_a_worker_with_other_model_code_is_refused(project, cluster):
    other = shutil.copytree(
        Path(esn_campaign.__file__).parent, project.folder / "other/esn_campaign"
    )
    project.edit("other/esn_campaign/tasks/narma.py", "_DIVERGED = 10", "_DIVERGED = 11")
    cluster.add_workers(1, PYTHONPATH=str(other.parent))
    project.write()
    assert (
        "other model code"
        in project.cli("run", "c", "--scheduler", cluster.address, status=2).stderr
    )


def test_an_unreachable_scheduler(project, monkeypatch):
    monkeypatch.setattr("esn_campaign.runner.cluster._CONNECT_SECONDS", 1)
    project.write()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert (
            "No Dask scheduler answers"
            in project.cli("run", "c", "--scheduler", address, status=2).stderr
        )
