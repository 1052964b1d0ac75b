"""The protocols in plain NumPy and float64, sharing no arithmetic with the kernels."""

import numpy as np

from esn_campaign.experiment import Experiment
from esn_campaign.model.stream import StateStream
from esn_campaign.readouts import READOUTS
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS


def run_cell(task, reservoir, readout=None, seed=1, **options):
    parts = TASKS.parse(task), RESERVOIRS.parse(reservoir), readout and READOUTS.parse(readout)
    return Experiment(*parts, {}, **options).run(seed)


def drive(reservoir, inputs, seed=1):
    inputs = np.reshape(inputs, (len(inputs), -1))
    return StateStream(build(reservoir, inputs.shape[1], seed), inputs)


def build(reservoir, channels=1, seed=1):
    dynamics = RESERVOIRS.parse(reservoir).build(seed, channels, {})
    dynamics.monitor(histogram=False)
    return dynamics


def neighbours(dim):
    return np.arange(2**dim)[:, None] ^ (1 << np.arange(dim))


def hypercube_states(weights, input_weights, bias, leak, inputs, f=np.tanh):
    size, depth, dim = weights.shape
    heard = neighbours(dim)
    history, states = np.zeros((depth, size)), []
    for u in inputs:
        s = (input_weights * u[heard * len(u) // size]).sum(axis=1)
        s += np.einsum("vaj,avj->v", weights, history[:, heard])
        states.append((1 - leak) * history[0] + leak * (f(s) + bias))
        history = np.vstack([states[-1], history[:-1]])
    return np.array(states)


def companion_matrix(weights):
    size, depth, dim = weights.shape
    matrix = np.eye(size * depth, k=-size)
    for age in range(depth):
        matrix[np.arange(size)[:, None], age * size + neighbours(dim)] = weights[:, age]
    return matrix


class Cnn:
    def __init__(self, filters, head):
        self.parameters = [
            filters.astype(float),
            np.zeros(len(filters)),
            head.astype(float),
            np.zeros(len(head)),
        ]
        self.means, self.squares = ([np.zeros_like(p) for p in self.parameters] for _ in range(2))
        self.steps = 0

    def forward(self, x):
        k, b, head, d = self.parameters
        taps = x[:, neighbours(k.shape[1])]
        z = np.einsum("cj,rvj->rcv", k, taps) + b[:, None]
        y = np.clip(z * (27 + z**2) / (27 + 9 * z**2), -1, 1)
        half = x.shape[1] // 2
        near, far = y[..., :half], y[..., ::-1][..., :half]
        pooled = np.maximum(near, far)
        return np.einsum("ocv,rcv->ro", head, pooled) + d, (taps, y, pooled, near >= far)

    def step(self, x, targets, rate, to_prediction):
        out, (taps, y, pooled, near_wins) = self.forward(x)
        error = (to_prediction(out) - targets) / len(x)
        at_pool = np.einsum("ro,ocv->rcv", error, self.parameters[2])
        at_y = np.concatenate([at_pool * near_wins, (at_pool * ~near_wins)[..., ::-1]], axis=2)
        at_z = at_y * (1 - y**2)
        gradients = [
            np.einsum("rcv,rvj->cj", at_z, taps),
            at_z.sum(axis=(0, 2)),
            np.einsum("ro,rcv->ocv", error, pooled),
            error.sum(axis=0),
        ]
        self.steps += 1
        for p, m, v, g in zip(self.parameters, self.means, self.squares, gradients, strict=True):
            m += 0.1 * (g - m)
            v += 0.001 * (g**2 - v)
            p -= rate * m / (1 - 0.9**self.steps) / (np.sqrt(v / (1 - 0.999**self.steps)) + 1e-8)


class Rows:
    """Given states, in chunks of an awkward size."""

    def __init__(self, states, dtype=np.float32):
        self.all, self.size = states.astype(dtype), states.shape[1]
        self.rewind()

    def rewind(self):
        self.left = self.all

    def memo(self):
        return None

    def take(self, count):
        taken, self.left = self.left[:count], self.left[count:]
        return taken

    def chunks(self, count):
        return (self.take(min(37, count - first)) for first in range(0, count, 37))
