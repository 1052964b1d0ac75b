"""Training and driving on one core, beside `hypercube-esn`, at shapes of every size."""

from pathlib import Path
from typing import Any

import hypercube_esn
import numpy as np

from esn_campaign import Reservoir
from esn_campaign.activations import ACTIVATIONS
from esn_campaign.campaign.load import load_campaign
from esn_campaign.model.stream import StateStream
from esn_campaign.numerics.arrays import Float32
from esn_campaign.numerics.tiles import WIDTH
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.report.document import Table
from esn_campaign.reservoirs import RESERVOIRS

from .measure import against, figure, peak_rate, seconds, table

# dim, channels, outputs, batch size
_READOUTS = [
    (8, 16, 1, 128),
    (5, 4, 1, 500),
    (5, 32, 10, 1),
    (6, 8, 3, 7),
    (8, 16, 1, 1),
    (8, 4, 10, 1),
    (9, 12, 10, 32),
    (11, 32, 4, 64),
    (14, 4, 1, 500),
    (14, 8, 10, 16),
]
# dim, M
_RESERVOIRS = [(5, 1), (5, 64), (7, 7), (8, 33), (11, 1), (11, 64), (13, 33), (14, 1), (14, 7)]
_PLUGIN = """\
import math

def boosted(s, gamma=1.1, inv_sigma2=250):
    return math.tanh(s * (1 + gamma / (1 + s * s * inv_sigma2)))
"""


def noise(*shape: int) -> Float32:
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


def training_operations(dim: int, channels: int, outputs: int, batch: int) -> float:
    """Multiply-adds a row: the convolution, the curve, the head, their gradients, and Adam."""
    return (channels << dim - 1) * (3 * dim + 6 + outputs * (3 + 8 / batch))


class _Given:
    def __init__(self, states: Float32) -> None:
        self.size, self.chunks = states.shape[1], lambda count: [states]


def _row_seconds(dim: int, channels: int, outputs: int, batch: int) -> tuple[float, float]:
    rows, epochs = (2000 if dim < 11 else 500), max(1, 2**14 // (channels << dim))
    peer = hypercube_esn.ESN(
        dim=dim,
        history_depth=1,
        input_scaling=0.1,
        readout_conv_channels=channels,
        readout_num_outputs=outputs,
        readout_batch_size=batch,
        readout_epochs=epochs,
        readout_num_threads=1,
        readout_restore_best_epoch=False,
    )
    peer.reservoir_run(noise(rows))
    states: Any = _Given(peer.collected_states())
    training = TrainingSet(noise(rows, outputs), np.ones(rows, bool), False)
    ours = READOUTS.parse({"channels": channels, "batch_size": batch, "epochs": 10 * epochs})
    return (
        seconds(lambda: ours.fit(states, training, 1, {}, lambda share: None), 3)
        / (10 * epochs * rows),
        seconds(lambda: peer.train(training.targets.ravel()), 2) / (epochs * rows),
    )


def training() -> Table:
    rows = []
    for shape in _READOUTS:
        ours, peer = _row_seconds(*shape)
        limit = training_operations(*shape) / peak_rate()
        rows.append([", ".join(map(str, shape)), *_compared(ours, peer, limit, 15)])
    title = f"Training `hcnn`, µs a row ({WIDTH} lanes)"
    return table(title, ["dim, channels, outputs, batch", *_HEADINGS], rows)


_HEADINGS = ["ours", "library", "ratio", "goal", "of the limit"]


def _compared(ours: float, peer: float, limit: float, goal: float) -> list[str]:
    times = [figure(ours * 1e6), figure(peer * 1e6)]
    return [*times, f"{peer / ours:.1f}×", against(peer / ours, goal), f"{limit / ours:.0%}"]


def _built_and_driven(dim: int, depth: int) -> list[str]:
    steps = int(np.clip(2**29 / (depth * dim << dim), 1000, 100_000))
    inputs, seeds = noise(steps), iter(range(1, 9))  # a new seed is calibrated anew
    settings: Any = {"dim": dim, "history_depth": depth, "spectral_radius": 0.95}
    ours = seconds(lambda: Reservoir(seed=next(seeds), **settings).states(inputs), 4)

    def library() -> None:
        peer = hypercube_esn.ESN(seed=2, input_scaling=0.1, bias_scaling=0, **settings)
        peer.reservoir_run(inputs)
        peer.collected_states()

    limit = (depth * dim + 20 << dim) / peak_rate()
    compared = _compared(ours / steps, seconds(library) / steps, limit, 8)
    return [f"dim {dim}, M {depth}: build and {steps:,} steps", *compared]


def driving() -> Table:
    settings: Any = {"dim": 11, "history_depth": 64, "spectral_radius": 0.95}
    stream = StateStream(RESERVOIRS.parse(settings).build(1, 1, {}), noise(6000))
    peer = hypercube_esn.ESN(input_scaling=0.1, **settings)
    step = _compared(
        seconds(lambda: stream.skip(2000), 3) / 2000,
        seconds(lambda: peer.reservoir_warmup(noise(500)), 3) / 500,
        (64 * 11 + 20 << 11) / peak_rate(),
        30,
    )
    rows = [["dim 11, M 64: a step alone", *step]]
    rows += [_built_and_driven(*shape) for shape in _RESERVOIRS]
    return table(f"Driving, µs a step ({WIDTH} lanes)", ["reservoir", *_HEADINGS], rows)


def activations() -> Table:
    Path("mine.py").write_text(_PLUGIN)

    def cell_seconds(activation: Any) -> tuple[float, float]:
        reservoir = {"activation": activation, "history_depth": 32, "spectral_radius": 0.9}
        readout = {"epochs": 600, "batch_size": 128}
        task = {"kind": "narma", "variant": "archive", "order": 30}
        campaign = load_campaign({"task": task, "reservoir": reservoir, "readout": readout})
        experiment = campaign.variants[0].experiment

        def drive() -> None:
            experiment.replicate(1).drive(noise(8300), 8300)

        return seconds(drive, 3), seconds(lambda: experiment.run(1), 2)

    choices: dict[str, Any] = {kind: kind for kind in ACTIVATIONS.kinds}
    choices["python"] = {"kind": "python", "file": "mine.py"}
    times = {kind: cell_seconds(activation) for kind, activation in choices.items()}
    rows = [
        [kind, figure(drive * 1e3), figure(cell), f"{cell / times['tanh'][1]:.2f}×"]
        for kind, (drive, cell) in times.items()
    ]
    goal = against(times["python"][1] / times["lorentz"][1], 1.3, at_most=True)
    headings = ["activation", "driving, ms", "whole cell, s", "over tanh"]
    note = f"The plug-in is A written in Python. Over the built-in A, at most {goal}."
    return table("A NARMA-30 cell with each activation", headings, rows, note)
