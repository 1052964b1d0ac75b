"""What Windows and macOS do differently, imitated on the system at hand."""

import json
import ntpath
import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
from test_python_models import CAMPAIGN, DEVICE

from esn_campaign.results_folder import owner
from esn_campaign.runner import resources

AT_NUMPYS_IMPORT = """
import os, sys

def show(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        print("threads:", os.environ["VECLIB_MAXIMUM_THREADS"])

sys.addaudithook(show)
from esn_campaign.cli import main
main()
"""


def test_results_may_lie_on_another_drive(project, monkeypatch):
    def across_drives(file, folder):
        return ntpath.relpath(f"C:{file}", f"D:{folder}")

    monkeypatch.setattr(owner, "os", SimpleNamespace(path=SimpleNamespace(relpath=across_drives)))
    campaign = project.write()
    project.cli("run", "c", "--out", "far")
    record = json.loads((project.folder / "far" / "record.json").read_bytes())
    assert record["campaign"] == campaign.resolve().as_posix()
    assert "12 of 12 cells hold" in project.cli("check", "c", "--out", "far").stdout
    project.write(name="other.yaml")
    assert "holds the results of" in project.cli("run", "other", "--out", "far", status=2).stderr


def test_a_plugin_runs_without_the_calls_that_windows_lacks(project, monkeypatch):
    for module, name in [
        (os, "sched_getaffinity"),
        (os, "killpg"),
        (os, "fork"),
        (psutil, "RLIMIT_AS"),
    ]:
        monkeypatch.delattr(module, name, raising=False)
    monkeypatch.setattr(resources, "_MEMBERSHIP", project.folder / "absent")
    assert resources.usable_cores() == os.cpu_count()
    project.write(CAMPAIGN)
    project.write(DEVICE, "device.py")
    project.cli("run", "c")
    assert {row["status"] for row in project.rows()} == {"ok"}


def test_the_command_limits_accelerate_before_numpy_loads_it(project):
    project.write()
    output = subprocess.check_output(
        [sys.executable, "-c", AT_NUMPYS_IMPORT, "plan", "c"],
        env=os.environ | {"VECLIB_MAXIMUM_THREADS": "8"},
        encoding="utf-8",
    )
    assert output.startswith("threads: 1\n")
