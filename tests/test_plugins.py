import numpy as np
import pytest
from conftest import TINY

import esn_campaign
from esn_campaign.activations import ACTIVATIONS
from esn_campaign.campaign.source import FolderReader
from esn_campaign.plugins.objects import capture
from esn_campaign.reservoirs import RESERVOIRS

CAMPAIGN = TINY.replace("n: lorentz", "n: {kind: python, file: mine.py}")
PLUGIN = """\
import math
import numpy as np
from helpers.bump import bump

def boosted(s, gamma=1.1, Width=250.0):
    return math.tanh(s * (1 + gamma * bump(np.square(s) * Width)))
"""
PLAIN_FILE = {"kind": "python", "file": "f.py"}


@pytest.fixture
def plugged(project):
    project.write(CAMPAIGN)
    project.write(PLUGIN, "mine.py")
    project.write("def bump(u):\n    return 1 / (1 + u)\n", "helpers/bump.py")
    return project


def test_a_plugin_gives_the_built_in_states(plugged):
    inputs = np.sin(np.arange(100))
    own = {"kind": "python", "file": "mine.py", "gamma": 0.7, "width": 30}
    built_in = {"kind": "lorentz", "gamma": 0.7, "inv_sigma2": 30}
    states = [
        esn_campaign.Reservoir(dim=5, activation=each).states(inputs) for each in (own, built_in)
    ]
    np.testing.assert_allclose(*states, atol=1e-6)


def test_parameters_are_swept_and_the_slope_is_found(plugged):
    text = CAMPAIGN.replace("input_scaling", "activation.gamma").replace("0.1, 0.3", "0, 1")
    cells = esn_campaign.run(plugged.write(text)).cells.query("seed == 1")
    flat, tanh, boosted = cells[["nrmse", "lyapunov"]].to_numpy()
    assert flat == pytest.approx(tanh, abs=1e-5)
    assert boosted[1] > tanh[1] + 0.01


@pytest.mark.parametrize(
    ("file", "old", "new"), [("mine.py", "1.1", "1.2"), ("helpers/bump.py", "1 /", "2 /")]
)
def test_an_edit_recomputes_its_cells(plugged, file, old, new):
    plugged.cli("run", "c")
    before = plugged.rows()
    plugged.edit(file, old, new)
    assert f"plug-in changed ({file})" in " ".join(plugged.cli("report", "c").stdout.split())
    assert "\n6 cells computed" in plugged.cli("run", "c").stderr
    assert plugged.rows()[0]["nrmse"] != before[0]["nrmse"]


def test_a_measured_curve_is_followed_like_code(project):
    project.write(CAMPAIGN.replace("mine.py", "lab/mine.py"))
    source = "import numpy as np\nX, Y = np.loadtxt('data/curve.txt')\n"
    project.write(source + "def f(s):\n    return np.interp(s, X, Y)\n", "lab/mine.py")
    project.write("-1 0 1\n-1 0 1\n", "lab/data/curve.txt")
    project.cli("run", "c")
    before = project.rows()
    project.edit("lab/data/curve.txt", "\n-1", "\n-0.2")
    assert "\n6 cells computed" in project.cli("run", "c").stderr
    assert project.rows()[0]["nrmse"] != before[0]["nrmse"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mine.py", "Width)))", "Width))", "mine.py, line 6"),
        (
            "mine.py",
            "math.tanh",
            "maths.tanh",
            "mine.py, line 6: This cannot be compiled: NameError",
        ),
        ("mine.py", "import math", "import nothing_of_the_kind", "mine.py, line 1: ModuleNotFound"),
        ("helpers/bump.py", "1 + u", "'1' + u", "helpers/bump.py, line 2"),
        (
            "mine.py",
            "gamma=1.1",
            "gamma",
            "c.yaml, line 9: reservoir.activation: boosted needs a value for 'gamma'",
        ),
        ("mine.py", "(s, ", "(s, *, ", "mine.py, line 5: Keyword-only"),
        ("mine.py", "return ", "", "mine.py, line 5: boosted returns nothing"),
        ("mine.py", "np.square(s)", "(s^2)", "mine.py, line 6: `^` is no power"),
        ("mine.py", "import math", "open('gone.txt')", "line 1: FileNotFoundError: [Errno 2]"),
        ("c.yaml", "mine.py", "mine.py, gama: 1", "Did you mean 'gamma'"),
        ("c.yaml", "mine.py", "mien.py", "Did you mean 'mine.py'"),
    ],
)
def test_errors_point_at_the_users_line(plugged, file, old, new, message):
    plugged.edit(file, old, new)
    assert message in plugged.cli("run", "c", status=2).stderr
    assert not plugged.stored()


def test_plan_and_report_never_run_it(plugged):
    plugged.cli("run", "c")
    plugged.write(PLUGIN + f"open({str(plugged.folder / 'ran')!r}, 'w')\n", "mine.py")
    plugged.cli("plan", "c")
    plugged.cli("report", "c")
    assert not (plugged.folder / "ran").exists()
    plugged.cli("run", "c")
    assert (plugged.folder / "ran").exists()


@pytest.mark.parametrize(
    "body", ["np.where(s > 0, s, 0.1 * s)", "np.clip(s, -0.1, 1)", "np.maximum(s, 0)", "max(s, 0)"]
)
def test_numpy_idioms_mean_what_they_do_in_numpy(project, body):
    project.write(f"import numpy as np\ndef f(s):\n    return {body}\n", "f.py")
    line = esn_campaign.Reservoir("delay_line", units=1, activation=PLAIN_FILE)
    inputs = np.linspace(-2, 2, 9)
    expected = [float(eval(body, {"np": np, "s": s})) for s in inputs]
    assert line.states(inputs)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("otherwise", ["raise ValueError", "pass"])
def test_a_function_without_a_value_fails_the_cell(project, otherwise):
    project.write(f"def f(s):\n    if s < 1:\n        return s\n    {otherwise}\n", "f.py")
    line = esn_campaign.Reservoir("delay_line", units=1, activation=PLAIN_FILE)
    with pytest.raises(esn_campaign.CellError, match=r"f\.py, line [14]: .* given 1\.5"):
        line.states([0.5, 1.5, 0.5])


def files_of(project, source):
    project.write(f"import math, random\nimport numba\nimport numpy as np\n{source}", "f.py")
    plugin = ACTIVATIONS.parse(PLAIN_FILE)
    return {file.name: file for file in plugin.sources(FolderReader(project.folder))}


@pytest.mark.parametrize("decorator", ["# plain", "@numba.njit"])
def test_a_table_read_out_of_bounds_fails_the_cell_at_its_line(project, decorator):
    table = f"T = np.ones(9)\n{decorator}\ndef _at(i):\n    return T[i]\n"
    files = files_of(project, table + "def f(s):\n    return _at(int(s))\n")
    line = RESERVOIRS.parse({"kind": "delay_line", "units": 1, "activation": PLAIN_FILE})
    with pytest.raises(esn_campaign.CellError, match=r"f\.py, line 7: IndexError.* given 9"):
        line.build(1, 1, files).run(np.array([[8.0], [9.0]]))


@pytest.mark.parametrize(
    "source",
    [
        "np.random.seed(0)\ndef f(s):\n    return math.tanh(s) + 1e-4 * np.random.normal()\n",
        "def f(s):\n    return s if s < 50 else random.random()\n",
        "GAIN = np.random.default_rng().random()\ndef f(s):\n    return GAIN * s\n",
    ],
)
def test_a_random_activation_is_refused(project, source):
    with pytest.raises(esn_campaign.InputError, match=r"uses random numbers.*noise_before"):
        ACTIVATIONS.parse(PLAIN_FILE).rehearse(files_of(project, source))


def test_a_function_from_python_is_compiled_with_its_closure():
    def bump(u):
        return 1 / (1 + u * u)

    file = capture(lambda s, gain: gain * bump(s))
    plugin = ACTIVATIONS.parse({"kind": "python", "file": file.name, "gain": 2})
    values, _ = plugin.compile({file.name: file}, np.float64)(np.array([0.1, 3.0]))
    assert values == pytest.approx([2 / 1.01, 0.2], rel=1e-15)
