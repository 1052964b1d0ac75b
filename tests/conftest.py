import csv
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from esn_campaign.cli import app

# The tests run side by side, where idle BLAS threads would only take turns away from the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "esn_campaign"]

TINY = """\
task: {kind: narma, warmup: 20, samples: 200}
reservoir: {dim: 5, history_depth: 2}
readout: {kind: hcnn, channels: 4, epochs: 2}
seeds: [1, 2, 3]
sweep:
  reservoir.input_scaling: [0.1, 0.3]
baseline: tanh
arms:
  A: {reservoir: {activation: lorentz}}
  tanh: {reservoir: {activation: tanh}}
"""


class Project:
    """A user's working folder."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results" / "c"

    def write(self, text=TINY, name="c.yaml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def cli(self, *arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)

    def rows(self, name="cells.csv"):
        return list(csv.DictReader((self.results / name).read_text().splitlines()))

    def files(self, folder=None):
        return {p.name: p.read_bytes() for p in (folder or self.results).iterdir() if p.is_file()}

    def stored(self):
        return sorted((self.results / ".store").glob("*.cell"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture
def recorded(project):
    project.write()
    project.cli("run", "c")
    return project
