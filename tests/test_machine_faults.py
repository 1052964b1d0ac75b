"""A fault of the machine costs time or stops the run. It is never a result."""

import errno
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from test_python_models import CAMPAIGN, DEVICE

import esn_campaign
from esn_campaign.experiment import Experiment
from esn_campaign.numerics import kernel_cache, provenance
from esn_campaign.runner import notices, workers

KERNEL = """\
from esn_campaign.numerics.jit import kernel
print(kernel(lambda x: 2 * x)(21))
"""


def test_a_damaged_or_unwritable_cache_only_recompiles(project):
    project.write(KERNEL, "use.py")

    def use():
        environment = os.environ | {"NUMBA_CACHE_DIR": "kernels", "NUMBA_DEBUG_CACHE": "1"}
        output = subprocess.check_output([sys.executable, "use.py"], env=environment, text=True)
        assert output.endswith("42\n")
        return output

    use()
    (path,) = Path("kernels").rglob("*.kernel")
    whole = path.read_bytes()
    for damaged in (whole[:500], whole[:500] + bytes(1000) + whole[1500:]):
        path.write_bytes(damaged)
        assert "data saved" in use()
    shutil.rmtree("kernels")
    project.write("a file, where the folder should be", "kernels")
    assert use() == "42\n"


def test_only_our_caches_that_nobody_uses_are_removed(tmp_path):
    long_ago = (time.time() - 40 * 86_400,) * 2
    files = {"0" * 16: "a.kernel", "1" * 16: "a.kernel", "2" * 16: "thesis.tex", "other": "a.nbi"}
    for folder, name in files.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).touch()
        os.utime(tmp_path / folder / name, long_ago)
        os.utime(tmp_path / folder, long_ago)
    os.utime(tmp_path / ("1" * 16))
    kernel_cache.remove_unused(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == list(files)[1:]


def failing(monkeypatch, error, times):
    """Make the cells with seed 2 raise `error`, this many times in all."""
    run, failures = Experiment.run, iter(range(times))

    def run_or_fail(self, seed, *arguments):
        if seed == 2 and next(failures, None) is not None:
            raise error
        return run(self, seed, *arguments)

    monkeypatch.setattr(Experiment, "run", run_or_fail)


@pytest.mark.parametrize(
    ("error", "cause"),
    [(MemoryError(), "out of memory"), (OSError(errno.ENOSPC, "No space left"), "No space left")],
)
def test_it_stops_the_run_and_keeps_the_other_cells(project, monkeypatch, error, cause):
    project.write()
    failing(monkeypatch, error, times=8)
    assert cause in project.cli("run", "c", status=1).stderr
    assert not (project.results / "record.json").exists()
    assert "\n4 cells computed" in project.cli("run", "c").stderr


def test_a_cell_that_lacked_memory_is_tried_again_alone(project, monkeypatch):
    project.write()
    failing(monkeypatch, MemoryError(), times=4)
    assert "\n12 cells computed" in project.cli("run", "c").stderr


def test_a_process_that_dies_leaves_no_record(project):
    project.write(CAMPAIGN + "sweep: {reservoir.tau: [2, 3]}\n")
    dying = "        if tau == 3: import os; os.kill(os.getpid(), 9)\n    def step"
    project.write(DEVICE.replace("    def step", dying), "device.py")
    assert "even alone: its process was stopped" in project.cli("run", "c", status=1).stderr
    assert len(project.stored()) == 2
    assert not (project.results / "record.json").exists()


def test_the_traceback_of_an_unexpected_exception_is_kept(project, monkeypatch):
    project.write()
    failing(monkeypatch, KeyError("oops"), times=1)
    (log,) = re.findall(r"traceback is in (.*)", project.cli("run", "c", status=1).stderr)
    assert "in run_or_fail" in Path(log).read_text()
    assert log not in (project.results / "record.json").read_text()


def test_each_worker_thread_limits_blas_itself(project, monkeypatch):
    pinned, computing, run = set(), set(), Experiment.run
    monkeypatch.setattr(workers, "pin_blas", lambda: pinned.add(threading.get_ident()))
    monkeypatch.setattr(
        Experiment, "run", lambda *given: computing.add(threading.get_ident()) or run(*given)
    )
    esn_campaign.run(project.write())
    assert computing
    assert computing <= pinned


def test_a_cpu_without_fma_is_mentioned_once(project, monkeypatch):
    monkeypatch.setattr("esn_campaign.numerics.jit.lacks_fma", lambda: True)
    notices.warn_once_without_fma.cache_clear()
    project.write()
    assert project.cli("run", "c").stderr.count("50 times") == 1


@pytest.mark.parametrize(
    ("path", "decides"),
    [
        *((name, True) for name in ("settings.py", "files.py", "plugins/base.py", "new/part.py")),
        *((name, False) for name in ("cli/run.py", "report/build.py")),
    ],
)
def test_the_digest_covers_what_decides_a_number(tmp_path, monkeypatch, path, decides):
    monkeypatch.setattr(provenance, "_PACKAGE", tmp_path)
    digests = set()
    for text in ("a = 1", "a = 2"):
        for name in (path, "runner/result.py"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text if name == path else "")
        digests.add(provenance.model_digest.__wrapped__())
    assert len(digests) == 1 + decides
