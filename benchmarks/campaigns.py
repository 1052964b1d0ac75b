"""The archive's campaigns, as one process on all cores, beside the library on as many."""

import time

import hypercube_esn
import numpy as np
import scipy.linalg

from esn_campaign.campaign.load import load_campaign
from esn_campaign.numerics.tiles import WIDTH
from esn_campaign.report.document import Table
from esn_campaign.runner.resources import usable_cores
from esn_campaign.tasks.narma import Narma

from .kernels import noise, training_operations
from .measure import against, command, figure, peak_rate, seconds, table
from .peers import on_all_cores

_TIMED_EPOCHS = 15


def _library_narma_cell(depth: int) -> float:
    """Core-seconds for a cell of 600 epochs, from the time of a few."""
    u, y = Narma(order=30, variant="archive").signals(1939)
    started = time.perf_counter()
    peer = hypercube_esn.ESN(
        dim=8,
        history_depth=depth,
        spectral_radius=0.95,
        input_scaling=0.1,
        readout_epochs=_TIMED_EPOCHS,
        readout_batch_size=128,
        readout_num_threads=1,
        readout_restore_best_epoch=False,
    )
    peer.reservoir_warmup(u[:300])
    peer.reservoir_run(u[300:])
    driving = time.perf_counter() - started
    return driving + seconds(lambda: peer.train(y[300:6700] - y.mean())) * 600 / _TIMED_EPOCHS


def _library_memory_cell(depth: int) -> float:
    """Core-seconds, with one factorisation and only as many lags as the stop rule needs."""
    started, u, train = time.perf_counter(), noise(17000), 9100
    peer = hypercube_esn.ESN(
        dim=11, history_depth=depth, spectral_radius=1.0, input_scaling=0.2, bias_scaling=0
    )
    peer.reservoir_warmup(u[:4000])
    peer.reservoir_run(u[4000:])
    x = peer.collected_states().astype(np.float64)
    factor = scipy.linalg.cho_factor(x[:train].T @ x[:train] + 1e-4 * np.eye(2048))
    for first in range(1, 2000, 128):
        y = np.array([u[4000 - k : 17000 - k] for k in range(first, first + 128)], np.float64).T
        recalled = x[train:] @ scipy.linalg.cho_solve(factor, x[:train].T @ y[:train])
        recalled, truth = recalled - recalled.mean(0), y[train:] - y[train:].mean(0)
        r2 = (recalled * truth).sum(0) ** 2 / (recalled**2).sum(0) / (truth**2).sum(0)
        if (r2[-20:] < 0.01).all():
            break
    return time.perf_counter() - started


def _narma() -> tuple[float, float, float]:
    command("run", "narma30", "--set", "readout.epochs=1", "--set", "seeds=[1]")  # compile
    depths = [row["reservoir.history_depth"] for row in load_campaign("narma30").rows]
    peer = 30 * np.mean(on_all_cores(_library_narma_cell, zip(depths * 2))) / usable_cores()
    limit = 30 * 600 * 6400 * training_operations(8, 16, 1, 128) / peak_rate() / usable_cores()
    return command("run", "narma30").seconds, float(peer), limit


def _memory() -> tuple[float, float, float]:
    depths = [64, 16, 4, 1]
    peer = 2 * sum(on_all_cores(_library_memory_cell, zip(depths))) / usable_cores()
    command("run", "memory_capacity", "--set", "reservoir.dim=5", "--set", "task.max_lag=9")
    # The steps, and at half the rate in float64, the Gram matrix and its factorisation.
    operations = sum(17000 * 2048 * 11 * m + 9100 * 2048**2 + 2048**3 / 3 for m in depths)
    limit = 2 * operations / peak_rate() / usable_cores()
    return command("run", "memory_capacity").seconds, peer, limit


def against_peers() -> Table:
    rows = []
    for work, measure, goal in [
        ("NARMA-30, 30 cells; hypercube-esn", _narma, 50 if WIDTH == 16 else 26),
        ("TotalMC, 8 cells; hypercube-esn and scipy", _memory, 4.5),
    ]:
        ours, peer, limit = measure()
        ratio = [f"{peer / ours:.1f}×", against(peer / ours, goal), f"{limit / ours:.0%}"]
        rows.append([work, figure(ours), figure(peer), *ratio])
    note = (
        f"The library's NARMA-30 time is scaled up from ten cells of {_TIMED_EPOCHS} epochs, with "
        "best-epoch restoring off. Its convolution has one more tap than ours. It lacks A, so its "
        "tanh cells count for both arms."
    )
    headings = ["work; peer", "ours", "peer", "ratio", "goal", "of the limit"]
    return table("The archive, seconds", headings, rows, note)
