"""Training in the shape of the library's published NARMA cells, beside `hypercube-esn`."""

from collections.abc import Iterator
from typing import Any

import hypercube_esn
import numpy as np

from esn_campaign.numerics.arrays import Float32
from esn_campaign.numerics.tiles import WIDTH
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.report.document import Table
from esn_campaign.tasks.narma import Narma

from .measure import against, figure, seconds, table

# A whole cell has 25,600 rows and 600 epochs, which would take the library hours on one core.
_WARMUP, _ROWS, _EPOCHS = 300, 2560, 10
_GOALS = {8: 12, 16: 20}  # by the number of lanes


class _Collected:
    def __init__(self, rows: Float32) -> None:
        self._rows, self.size = rows, rows.shape[1]

    def chunks(self, count: int) -> Iterator[Float32]:
        yield self._rows[:count]


def _compared(restore_best: bool) -> list[str]:
    inputs, series = Narma(variant="archive", order=30, warmup=_WARMUP, samples=_ROWS).signals(1939)
    targets = (series[_WARMUP:] - series[_WARMUP:].mean()).astype(np.float32)
    peer = hypercube_esn.ESN(
        dim=10,
        seed=147792,
        history_depth=32,
        spectral_radius=0.99,
        input_scaling=0.03,
        bias_scaling=0.02,
        readout_slices=2,
        readout_epochs=_EPOCHS,
        readout_batch_size=128,
        readout_lr_min_frac=0.005,
        readout_seed=3423555,
        readout_restore_best_epoch=restore_best,
        readout_num_threads=1,
    )
    peer.reservoir_warmup(inputs[:_WARMUP])
    peer.reservoir_run(inputs[_WARMUP:])
    states: Any = _Collected(peer.collected_states())
    shared = {"slices": 2, "epochs": _EPOCHS, "batch_size": 128, "final_rate_fraction": 0.005}
    readout = READOUTS.parse({"design": "library", "restore_best": restore_best, **shared})
    training = TrainingSet(targets[:, None], np.ones(_ROWS, bool), False)
    ours = seconds(lambda: readout.fit(states, training, 3423555, {}, lambda share: None), 4)
    theirs = seconds(lambda: peer.train(targets))
    return [
        "on" if restore_best else "off",
        *(figure(each / (_ROWS * _EPOCHS) * 1e6) for each in (ours, theirs)),
        f"{theirs / ours:.1f}×",
        against(theirs / ours, _GOALS[WIDTH]) if restore_best else "",
    ]


def library_training() -> Table:
    return table(
        f"Training `hcnn` in the library's design, µs a row and epoch ({WIDTH} lanes)",
        ["best-epoch restoring", "ours", "library", "ratio", "goal"],
        [_compared(restore_best) for restore_best in (True, False)],
        f"A NARMA-30 cell of `narma_library`, cut to {_ROWS:,} rows and {_EPOCHS} epochs. Both "
        "train on the same states, with one thread.",
    )
