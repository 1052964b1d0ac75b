"""An echo state network with a ridge readout, as a user of each peer would write it.

Each gets its fastest solver, and does nothing that the job does not need.
"""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, parallel_config

from esn_campaign.runner.resources import usable_cores

from .measure import seconds

STRENGTH = 1e-6


class Network(NamedTuple):
    units: int
    connectivity: float = 0.1
    radius: float = 0.95
    scaling: float = 0.1
    seed: int = 1


class Series(NamedTuple):
    inputs: Any  # (steps, 1), as the targets are
    targets: Any
    warmup: int
    split: int  # the first step that is tested


def _rclib_model(network: Network) -> Any:
    import rclib

    units, connectivity, radius, scaling, seed = network
    model = rclib.ESN()
    model.add_reservoir(
        rclib.reservoirs.RandomSparse(
            units, radius, connectivity, input_scaling=scaling, include_bias=True, seed=seed
        )
    )
    return model


def _reservoirpy_nodes(network: Network, jax: bool) -> tuple[Any, Any]:
    warnings.simplefilter("ignore")  # of ill-conditioned matrices
    if jax:
        from reservoirpy.jax.nodes import Reservoir, Ridge
    else:
        from reservoirpy.nodes import Reservoir, Ridge

    reservoir = Reservoir(
        network.units,
        sr=network.radius,
        rc_connectivity=network.connectivity,
        input_scaling=network.scaling,
        input_connectivity=1.0,
        seed=network.seed,
    )
    return reservoir, Ridge(ridge=STRENGTH)


def error(peer: str, network: Network, series: Series) -> float:
    """Build, drive, fit and predict. Returns the NRMSE."""
    inputs, targets, warmup, split = series
    if peer == "rclib":
        import rclib

        model = _rclib_model(network)
        model.set_readout(rclib.readouts.Ridge(STRENGTH, include_bias=True, solver="cholesky"))
        model.fit(inputs[:split], targets[:split], washout_len=warmup)
        predictions = model.predict(inputs[split:], reset_state_before_predict=False)
    else:
        reservoir, readout = _reservoirpy_nodes(network, jax=peer == "JAX")
        states = reservoir.run(inputs)
        predictions = readout.fit(states[warmup:split], targets[warmup:split]).run(states[split:])
    return float(np.sqrt(np.mean((predictions - targets[split:]) ** 2)) / targets[split:].std())


def accuracy(peer: str, network: Network, sequences: Any, labels: Any, split: int) -> float:
    """Classify (sequences, steps, channels) by their last states."""
    one_hot = np.eye(labels.max() + 1)[labels]
    reservoir, readout = _reservoirpy_nodes(network, jax=peer == "JAX")
    if peer == "rclib":  # it has no call for a sequence, and no readout that takes states
        reservoir, last = _rclib_model(network).get_reservoir(0), []
        for sequence in sequences:
            reservoir.resetState()
            for step in range(len(sequence)):
                state = reservoir.advance(sequence[step : step + 1])
            last.append(state[0].copy())
        states = np.array(last)
    else:
        states = reservoir.run(sequences)[:, -1]
    chosen = readout.fit(states[:split], one_hot[:split]).run(states[split:]).argmax(axis=1)
    return float(np.mean(chosen == labels[split:]))


PEERS = ("rclib", "ReservoirPy", "JAX")


def fastest(work: Callable[[str], object]) -> tuple[str, float]:
    """The fastest peer and its seconds. A short job gets the best of three tries."""
    times = {peer: seconds(lambda peer=peer: work(peer)) for peer in PEERS}
    for peer in (peer for peer in PEERS if times[peer] < 2):
        times[peer] = min(times[peer], seconds(lambda peer=peer: work(peer), 2))
    return min(times.items(), key=lambda pair: pair[1])


def on_all_cores(work: Callable[..., Any], jobs: Iterable[tuple[Any, ...]]) -> list[Any]:
    with parallel_config("loky", inner_max_num_threads=1):
        return list(Parallel(usable_cores())(delayed(work)(*job) for job in jobs))
