import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import io, sparse, stats

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.errors import CellError, InputError

GENERATOR = np.random.default_rng(0)
# Row i has about i connections, and the first has none.
W = GENERATOR.normal(size=(70, 70)) * (GENERATOR.random((70, 70)) < np.arange(70)[:, None] / 400)
WIN, BIAS, INPUTS = (
    GENERATOR.normal(size=(70, 3)),
    GENERATOR.normal(size=70),
    GENERATOR.random((99, 3)),
)
RING = """\
import numpy as np

def ring(units, rng, jump):
    return np.roll(np.eye(units), 1, 0) + np.roll(np.diag(rng.random(units)), jump, 0)
"""


def build(channels=1, seed=1, **settings):
    task = {1: "narma", 3: "lorenz"}[channels]
    campaign = load_campaign({"task": task, "reservoir": {"kind": "matrix", **settings}})
    return campaign.variants[0].experiment.replicate(seed).dynamics


def radius(dynamics):
    return np.abs(np.linalg.eigvals(dynamics.weights["W"].toarray())).max()


@pytest.mark.parametrize(
    "matrix", [W / 3, GENERATOR.normal(size=(70, 70)) / 10], ids=["sparse", "dense"]
)
@pytest.mark.parametrize(("precision", "error"), [("single", 2e-6), ("double", 1e-14)])
def test_it_gives_reservoirpys_states(project, matrix, precision, error):
    from reservoirpy.nodes import Reservoir

    for name, array in {"W": matrix, "Win": WIN, "b": BIAS}.items():
        np.save(name, array)
    given = {"path": "W.npy", "input_weights": "Win.npy", "bias": "b.npy"}
    ours = build(3, **given, spectral_radius="keep", leak_rate=0.6, precision=precision)
    peer = Reservoir(W=matrix, Win=WIN, bias=BIAS, lr=0.6)
    assert_allclose(ours.run(INPUTS), peer.run(INPUTS), rtol=0, atol=error)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("W.npy", np.save),
        ("W.csv", lambda name, matrix: np.savetxt(name, matrix, delimiter=",")),
        ("W.npz", lambda name, matrix: sparse.save_npz(name, sparse.coo_matrix(matrix))),
        ("W.mat", lambda name, matrix: io.savemat(name, {"W": matrix})),
    ],
)
def test_any_format_is_scaled_to_the_radius(project, name, save):
    save(name, W)
    expected = W * 0.8 / np.abs(np.linalg.eigvals(W)).max()
    assert_allclose(
        build(path=name, spectral_radius=0.8).weights["W"].toarray(), expected, rtol=1e-6
    )


def test_a_matrix_whose_eigenvalues_all_tie(project):
    np.save("W", 3 * stats.ortho_group.rvs(620, random_state=1))
    assert build(path="W.npy").weights["spectral_radius"] == pytest.approx(0.95)


def test_a_function_draws_it_for_each_seed(project):
    project.write(RING, "ring.py")
    one, again, other = (build(1, seed, file="ring.py", units=30, jump=7) for seed in (1, 1, 2))
    assert radius(one) == pytest.approx(0.95)
    assert one.weights["W"][7, 0] == again.weights["W"][7, 0] != other.weights["W"][7, 0]
    campaign = {
        "task": {"kind": "narma", "samples": 500},
        "reservoir": {"kind": "matrix", "file": "ring.py", "units": 30},
        "sweep": {"reservoir.jump": [3, 7]},
        "seeds": [1],
    }
    assert esn_campaign.run(campaign).cells.nrmse.nunique() == 2


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.ones((3, 4)), r"shape \(3, 4\), which is not square"),
        (np.array([[1, 0], [np.nan, 1]]), "not finite in row 2, column 1"),
        (np.eye(5, k=-1), "spectral radius 0"),
        (np.zeros((5, 5)), "spectral radius 0"),
        (np.array([[1, 1], [-1, -1]]), "spectral radius 0"),
    ],
)
def test_each_unusable_matrix_has_its_message(project, matrix, message):
    np.save("W", matrix)
    with pytest.raises(InputError, match=f"W.npy: .*{message}"):
        build(path="W.npy")
    project.write("import numpy as np\ndef f(units, rng):\n    return np.load('W.npy')", "f.py")
    with pytest.raises(CellError, match=f"f.py, line 2: .*{message}"):
        build(file="f.py", units=len(matrix))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"input_weights": "Win.npy"}, r"input_weights: .*\(70, 3\), not \(70, 1\)"),
        ({"units": 9}, "units: .* has 70 units"),
        ({"leak": 1}, "Did you mean 'leak_rate'"),
        ({"bias": "c.npy"}, "reservoir.bias: There is no file"),
        ({"input_scaling": [1, 2]}, "there are 1, not 2"),
    ],
)
def test_settings_that_do_not_fit_it(project, settings, message):
    np.save("W", W)
    np.save("Win", WIN)
    with pytest.raises(InputError, match=message):
        build(path="W.npy", **settings)
