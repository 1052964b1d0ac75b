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
import platformdirs
import pytest
from conftest import TINY
from test_python_models import CAMPAIGN as PYTHON_CAMPAIGN
from test_run import wait_for_a_cell

import esn_campaign

CAMPAIGN = (
    TINY.replace("kind: narma, warmup: 20, samples: 200", "kind: series, path: x.txt")
    .replace("n: lorentz", "n: {kind: python, file: mine.py}")
    .replace("epochs: 2", "epochs: 1500")
)


class Cluster:
    def __init__(self, folder, retries):
        self.folder, self.processes = folder, []
        options = ["--port", "0", "--scheduler-file", "scheduler.json"]
        self._start(
            "scheduler", *options, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES=str(retries)
        )
        self.address = self._wait(
            lambda: json.loads((folder / "scheduler.json").read_text())["address"]
        )

    def add_workers(self, count, *options, **environment):
        from distributed import Client

        options = [self.address, *(options or ("--no-nanny", "--nthreads", "1"))]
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
def cluster(tmp_path_factory, request):
    # Its own folder: workers cannot see the campaign's files by their relative paths.
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), getattr(request, "param", 3))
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


FAR_FILES = """\
import glob, os, sys
import numpy as np
sys.path.append("../lib")
from far import SLOPE
class Device:
    def __init__(self, channels, rng):
        self.gain = np.loadtxt(os.path.expanduser("~/gain"))
        self.w, self.x, self.steps = rng.normal(size=9), np.zeros(9), 0
    def step(self, u):
        self.steps += 1
        if self.steps == 100:  # too late for the rehearsal on the user's machine to see
            self.gain = self.gain * np.loadtxt(glob.glob("curves/*")[0])
        self.x = np.tanh(self.gain * self.w * u + SLOPE * np.roll(self.x, 1))
        return self.x
"""


def test_what_a_plugin_opens_travels_to_the_workers(project, cluster, monkeypatch):
    cluster.add_workers(1)
    monkeypatch.setenv("XDG_CACHE_HOME", platformdirs.user_cache_dir())  # keep the kernels
    monkeypatch.setenv("HOME", str(project.folder / "home"))
    project.write(PYTHON_CAMPAIGN.replace("device.py", "lab/device.py"))
    project.write(FAR_FILES, "lab/device.py")
    for name, text in {
        "lib/far.py": "SLOPE = 0.8",
        "lab/curves/a": "0.5",
        "home/gain": "2",
    }.items():
        project.write(text, name)
    project.cli("run", "c", "--scheduler", cluster.address)
    project.cli("run", "c", "--out", "results/local")
    assert project.files() == project.files(project.folder / "results/local")
    project.write("3", "home/gain")
    assert "\n2 cells computed" in project.cli("run", "c", "--scheduler", cluster.address).stderr


@pytest.mark.parametrize("cluster", [0], indirect=True)  # Dask itself tries nothing again
def test_cells_lost_with_a_worker_are_tried_again_alone(project, cluster, monkeypatch):
    # On this worker, two cells at once are too much.
    crowded = """\
    import os, threading, time
    from esn_campaign.experiment import Experiment
    def run_alone(*arguments, busy=threading.Lock(), run=Experiment.run):
        if not busy.acquire(blocking=False):
            os._exit(1)
        time.sleep(0.3)
        outcome = run(*arguments)
        busy.release()
        return outcome
    Experiment.run = run_alone
    """
    preload = str(project.write(crowded, "crowded.py"))
    cluster.add_workers(1, "--nanny", "--nthreads", "2", "--preload", preload)
    project.write(PYTHON_CAMPAIGN.replace("python, file: device.py", "random, units: 20"))
    assert "\n2 cells computed" in project.cli("run", "c", "--scheduler", cluster.address).stderr
    assert [row["status"] for row in project.rows()] == ["ok", "ok"]


def test_without_workers_it_says_so_and_gives_up(project, cluster, monkeypatch):
    monkeypatch.setenv("ESN_CAMPAIGN_WAIT_MINUTES", "0.01")
    project.write()
    said = project.cli("run", "c", "--scheduler", cluster.address, status=1).stderr
    assert "no workers. Waiting up to 0.01 minutes" in said
    assert "No worker joined" in said
    assert not (project.results / "record.json").exists()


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
