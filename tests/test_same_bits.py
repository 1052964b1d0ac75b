"""Other code generation must give the very same states and readouts."""

import functools
import hashlib
import os
import platform
import subprocess
import sys

import pytest
from llvmlite import binding

PROGRAM = """
import hashlib
import numpy as np
from reference import build, run_cell

inputs = np.linspace(-3, 3, 600) % 0.7
for reservoir in (
    {"dim": 6, "history_depth": 13, "activation": "lorentz", "spectral_radius": 1.1},
    {"dim": 5, "history_depth": 3, "activation": "softplus", "leak_rate": 0.4, "state_bits": 12},
    {"kind": "random", "units": 200, "spectral_radius": 2, "noise_after": 0.01},
):
    dynamics = build(reservoir)
    states = dynamics.run(inputs[:, None])
    exponent = dynamics.diagnostics(dynamics.state)[0]["lyapunov"]
    print(hashlib.sha256(states.tobytes()).hexdigest(), round(exponent, 11))
for task, dim in (("narma", 9), ("classification", 5)):
    readout = {"channels": 6, "epochs": 3, "batch_size": 50}
    outcome = run_cell({"kind": task, "samples": 400}, {"dim": dim, "history_depth": 2}, readout)
    print(outcome.traces)
for reservoir in ({"kind": "random", "units": 24, "precision": "double"}, {"kind": "nvar"}):
    task = {"kind": "lorenz", "samples": 800, "warmup": 30, "free_run": {"steps": 300, "starts": 9}}
    print(run_cell(task, reservoir, "ridge").traces["attractor"])
print(run_cell("narma", {"dim": 7}, "ridge").values["nrmse"])
"""
# The digest of each line that the program prints on x86-64, and the score on its last line.
KNOWN = {
    "hypercube with A": "dd69bebf8e2bd640",
    "hypercube with softplus and rounding": "69bb48c658505b10",
    "chaotic random reservoir": "d6786dc3ef4bb956",
    "hcnn on NARMA": "6af876eefa8ba896",
    "hcnn on classes": "57374284f5129295",
    "free run in double precision": "cc90966c2773b3da",
    "free run of NVAR": "87f4ed4fb468cf0c",
}
KNOWN_RIDGE = 0.32132903878160185
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
TARGETS = {
    "avx2": AVX2,
    # The kernels as AVX-512 shapes them, lowered to instructions that this CPU can run.
    "sixteen lanes": AVX2 | {"ESN_CAMPAIGN_LANES": "16"},
    "avx512": {"NUMBA_CPU_NAME": "skylake-avx512", "NUMBA_CPU_FEATURES": "+avx512f,+fma"},
    "no fma, other blas": {
        "NUMBA_CPU_NAME": "x86-64",
        "NUMBA_CPU_FEATURES": "",
        "OPENBLAS_CORETYPE": "Nehalem",
    },
}
NEEDS = {"avx2": "avx2", "sixteen lanes": "avx2", "avx512": "avx512f"}


@functools.cache
def output(target):
    environment = os.environ | TARGETS.get(target, {}) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    *exact, ridge = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=environment, text=True
    ).splitlines()
    return exact, float(ridge)


def test_this_machine_gives_the_bits_known_from_x86():
    exact, ridge = output("host")
    digests = [hashlib.sha256(line.encode()).hexdigest()[:16] for line in exact]
    assert dict(zip(KNOWN, digests, strict=True)) == KNOWN
    assert ridge == pytest.approx(KNOWN_RIDGE, abs=1e-6)


@pytest.mark.parametrize("target", TARGETS)
def test_same_bits(target):
    if platform.machine() != "x86_64" or not binding.get_host_cpu_features().get(
        NEEDS.get(target, "sse2")
    ):
        pytest.skip(f"this CPU cannot run {target} code")
    (exact, ridge), (host_exact, host_ridge) = output(target), output("host")
    assert exact == host_exact
    assert ridge == pytest.approx(host_ridge, abs=1e-6)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names a kernel of x86-64")
def test_an_ill_conditioned_record_holds_on_another_blas_and_a_real_change_trips_it(project):
    project.write("task: narma\nreservoir: {kind: random, activation: sigmoid}\nseeds: [1, 2, 3]")
    project.cli("run", "c")
    other = project.start("check", "c", env=os.environ | {"OPENBLAS_CORETYPE": "Sandybridge"})
    assert "3 of 3 cells hold" in other.communicate()[0]
    score = project.rows()[0]["nrmse"]
    project.edit("results/c/record.json", score, str(float(score) + 0.001))
    assert "nrmse recorded" in project.cli("check", "c", status=1).stdout
