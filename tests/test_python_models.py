"""Reservoirs and readouts that the user writes."""

import re
import signal
import subprocess
import sys
import textwrap

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_run import wait_for_a_cell

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.errors import CellError, InputError
from esn_campaign.files import File
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.reservoirs import RESERVOIRS

INPUTS = np.random.default_rng(0).uniform(-1, 1, (40, 2))
DEVICE = """\
import numpy as np
class Device:
    def __init__(self, channels, rng, tau=3):
        self.w, self.x, self.tau = rng.normal(size=(6, channels)), np.zeros(6), tau
    def step(self, u):
        self.x += (np.tanh(self.w @ u + np.roll(self.x, 1) / 2) - self.x) / self.tau
        return self.x
"""
CAMPAIGN = """\
task: {kind: narma, samples: 400, warmup: 50}
reservoir: {kind: python, file: device.py}
seeds: [1, 2]
"""
ES2N = """\
import numpy as np
class ES2N:
    def __init__(self, channels, rng, beta, units=100):
        w = rng.normal(size=(units, units))
        self.w = 0.9 * w / np.abs(np.linalg.eigvals(w)).max()
        self.w_in = rng.choice([-0.1, 0.1], (units, channels))
        self.w_in[units // 10 :] = 0
        self.o = np.linalg.qr(rng.normal(size=(units, units)))[0]
        self.beta, self.x = beta, np.zeros(units)
    def step(self, u):
        driven = np.tanh(self.w @ self.x + self.w_in @ u)
        self.x = self.beta * driven + (1 - self.beta) * self.o @ self.x
        return self.x
"""


def dynamics(source):
    reservoir = RESERVOIRS.parse({"kind": "python", "file": "device.py"})
    files = {"device.py": File("device.py", source.encode())}
    reservoir.rehearse(files)
    return reservoir.build(1, 2, files)


class Rows:
    def __init__(self, states):
        self.take = lambda count: states[:count]


def fitted(source, targets, classify=False, **settings):
    readout = READOUTS.parse({"kind": "python", "file": "r.py", **settings})
    files = {"r.py": File("r.py", textwrap.dedent(source).encode())}
    training = TrainingSet(targets, np.arange(len(targets)) != 5, classify)
    fit = readout.fit(Rows(INPUTS), training, 2**63 + 5, files, lambda share: None).readout
    assert all(array.dtype != object for array in fit.arrays().values())
    restored = readout.restore(fit.arrays(), 2**63 + 5, files)
    assert_array_equal(restored.predict(INPUTS), fit.predict(INPUTS))
    return fit


SUMS = {
    "own buffer": ("self.x = np.zeros(2)", "self.x += u; return self.x"),
    "list": ("self.x = 0", "self.x = self.x + u; return list(self.x)"),
    "column": ("self.x = np.zeros((2, 1))", "self.x[:, 0] += u; return self.x"),
    "changed input": ("self.x = 0", "u += self.x; self.x = u; return u"),
    "view": ("self.x = np.zeros(3); self.v = self.x[:2]", "self.v += u; return self.x[:2]"),
    "closure": ("x = np.zeros(2); self.add = lambda u: x.__iadd__(u)", "return self.add(u)"),
    "no copy": ("self.x = 0; self.g = (i for i in [])", "self.x = self.x + u; return self.x"),
}


@pytest.mark.parametrize("style", SUMS)
def test_reset_and_restore_work_however_the_state_is_kept(style):
    start, step = SUMS[style]
    running_sum = dynamics(
        f"import numpy as np\nclass Sum:\n  def __init__(self, channels, rng): {start}\n"
        f"  def step(self, u): {step}\n"
    )
    expected = np.cumsum(INPUTS, axis=0)
    assert_array_equal(running_sum.run(INPUTS[:9]), expected[:9])
    snapshot = running_sum.snapshot()
    for _ in range(2):
        assert_array_equal(running_sum.run(INPUTS[9:]), expected[9:])
        running_sum.restore(snapshot)
    running_sum.reset()
    assert_array_equal(running_sum.run(INPUTS), expected)


def test_run_is_used_in_place_of_step():
    run = "    def run(self, inputs):\n        return [-self.step(u) for u in inputs]\n"
    assert_array_equal(dynamics(DEVICE + run).run(INPUTS), -dynamics(DEVICE).run(INPUTS))
    forgetful = run.replace("return", "self.x[:] = 0; return")
    with pytest.raises(CellError, match=r"line 8: `run` gives other states in two calls"):
        dynamics(DEVICE + forgetful)


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (
            "return self.x if u[0] > -0.9 else self.x[0]",
            "line 5: it returned the shape (), not (6)",
        ),
        ("return np.outer(self.x, u)", "line 5: it returned the shape (6, 2)"),
        ("pass", "line 5: it returned NoneType"),
        ("return self.x * 1j", "line 5: it returned complex numbers"),
        (
            "return self.x + (np.nan if u[0] < 0 else 0)",
            "line 5: the state is not finite at step 1",
        ),
        ("return self.x / int(u[0] > 0).__rtruediv__(1)", "line 7: ZeroDivisionError"),
        ("return np.linalg.inv(self.w)", "line 7: LinAlgError"),
        ("raise SystemExit(3)", "line 7: SystemExit: 3"),
    ],
)
def test_a_fault_fails_the_cell_at_the_users_line(ending, message):
    with pytest.raises(CellError, match="^" + re.escape(f"device.py, {message}")):
        dynamics(DEVICE.replace("return self.x", ending)).run(INPUTS)


@pytest.mark.parametrize(
    ("old", "new"),
    [("rng.normal", "np.random.default_rng().normal"), ("@ u", "@ u + np.random.normal()")],
)
def test_a_reservoir_that_cannot_be_repeated_is_refused(old, new):
    with pytest.raises(InputError, match="Draw all random numbers from `rng`"):
        dynamics(DEVICE.replace(old, new))


def test_es2n_holds_about_three_times_the_memory_of_a_plain_reservoir(project):
    project.write(ES2N, "es2n.py")
    task = {"kind": "memory_capacity", "max_lag": 199, "samples": 6000, "ridge": 1e-7}
    reservoir = {"kind": "python", "file": "es2n.py"}
    sweep = {"reservoir.beta": [0.05, 1]}  # with β = 1 it is a plain reservoir
    campaign = {"task": task, "reservoir": reservoir, "sweep": sweep, "seeds": [1, 2, 3]}
    es2n, plain = esn_campaign.run(campaign).cells.groupby("reservoir.beta").total_mc.mean()
    assert 90 < es2n <= 100
    assert 2.5 < es2n / plain < 3.5


def test_a_reservoirpy_node_and_a_scikit_learn_readout_run_from_a_script(project):
    node = """\
    from reservoirpy.nodes import Reservoir
    class Wrapped:
        def __init__(self, channels, rng):
            # Its sparse matrices come from SciPy, whose draws differ between versions.
            dense = {"rc_connectivity": 1, "input_connectivity": 1}
            self.node = Reservoir(50, sr=0.9, input_scaling=0.1, bias=0.3, seed=rng, **dense)
        def step(self, u):
            return self.node.step(u)
    """
    project.write(node, "device.py")
    project.write("from sklearn.linear_model import Ridge\n", "r.py")
    theirs = "{kind: python, file: r.py, class: Ridge, alpha: 1e-4}"
    ours = "{kind: ridge, strength: 1e-4}"
    project.write(f"{CAMPAIGN}arms:\n  a: {{readout: {theirs}}}\n  b: {{readout: {ours}}}\n")
    project.write("import esn_campaign\nprint('once')\nesn_campaign.run('c')\n", "script.py")
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "once\n"
    scores = np.array([float(row["nrmse"]) for row in project.rows()])
    assert_allclose(scores[:2], scores[2:], rtol=1e-4)
    assert scores.max() < 0.8


def test_it_runs_free(project):
    project.write(DEVICE, "device.py")
    project.write("from sklearn.linear_model import Ridge\n", "r.py")
    theirs = {"kind": "python", "file": "r.py", "class": "Ridge", "alpha": 1e-3}
    arms = {"theirs": {"readout": theirs}, "ours": {"readout": {"kind": "ridge", "strength": 1e-3}}}
    task = {"kind": "lorenz", "samples": 1500, "free_run": {"steps": 100, "starts": 3}}
    campaign = {"task": task, "reservoir": {"kind": "python", "file": "device.py"}, "arms": arms}
    steps = esn_campaign.run(campaign | {"seeds": [1]}, jobs=1).cells.valid_steps
    assert steps[0] == steps[1] > 0


def test_parameters_are_tuned(project):
    project.write(DEVICE, "device.py")
    tune = "tune: {budget: 4, ranges: {reservoir.tau: {log: [1, 9]}}}\n"
    project.write(CAMPAIGN.replace("device.py", "device.py, tau: 9") + tune)
    trials = esn_campaign.run("c")._record.variants[0].tuning.trials
    assert (
        len({trial.score for trial in trials})
        == len({trial.point["reservoir.tau"] for trial in trials})
        > 2
    )


def test_an_interrupted_run_ends_its_processes_and_goes_on(project):
    slow = DEVICE.replace("return self.x", "__import__('time').sleep(0.001); return self.x")
    project.write(slow, "device.py")
    project.write(CAMPAIGN.replace("[1, 2]", "{count: 8}"))
    process = project.start(
        "run", "c", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for_a_cell(project, process)
    children = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert children
    assert not any(child.is_running() for child in children)
    assert (done := len(project.stored())) < 8
    assert f"{8 - done} cells computed" in project.cli("run", "c").stderr


def test_a_readout_of_several_outputs():
    targets = INPUTS @ [[1.0, 2.0], [3.0, -1.0]] + 0.5
    wrong_row = np.where(np.arange(40)[:, None] == 5, 99, targets)  # it is marked as unusable
    for name in ("LinearRegression", "HuberRegressor"):  # the second takes only one output
        source = f"from sklearn.linear_model import {name}"
        assert_allclose(
            fitted(source, wrong_row, function=name).predict(INPUTS), targets, atol=1e-3
        )


@pytest.mark.parametrize("name", ["ExtraTreesClassifier", "ExtraTreesRegressor"])
def test_a_readout_of_classes(name):
    targets = np.eye(4)[np.digitize(INPUTS[:, 0], [-0.3, 0.3])]  # the last class has no row
    source = f"from sklearn.ensemble import {name}\ndef forest(seed, trees):\n"
    source += f"    return {name}(trees, random_state=seed)\n"
    predicted = fitted(source, targets, classify=True, trees="5").predict(INPUTS)
    assert_array_equal(np.delete(predicted, 5, axis=0), np.delete(targets, 5, axis=0))


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        ("x", "line 3: `predict` returned the shape (40, 2), not (40, 1)"),
        ("x[:, 0] * float('nan')", "line 3: a prediction is not finite"),
        ("self.weights", "line 3: AttributeError"),
    ],
)
def test_a_readouts_fault_is_at_the_users_line(prediction, message):
    source = f"class R:\n  def fit(self, x, y): pass\n  def predict(self, x): return {prediction}\n"
    with pytest.raises(CellError, match=re.escape(f"r.py, {message}")):
        fitted(source, INPUTS[:, :1])


def test_what_is_no_estimator_is_bad_input(project):
    project.write("def make(seed):\n    return seed\n", "r.py")
    project.write(CAMPAIGN.replace("reservoir:", "readout:").replace("device.py", "r.py"))
    assert "r.py, line 1: make returns int" in project.cli("run", "c", status=2).stderr


def test_a_wrong_parameter_is_refused_without_running_the_file(project):
    project.write(DEVICE + "raise SystemExit\n", "device.py")
    with pytest.raises(InputError, match=r"reservoir\.tua: Device has no such parameter.*tau"):
        load_campaign(project.write(CAMPAIGN.replace("device.py", "device.py, tua: 2")))
