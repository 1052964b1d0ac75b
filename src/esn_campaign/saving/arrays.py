"""Convert a model to named arrays, and back."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ..files import Files
from ..model.features import features_for
from ..model.model import Model
from ..model.scaling import Scaling
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..readouts.base import Readout
from ..readouts.linear import Linear
from ..reservoirs.base import Feedback, Reservoir, Weights

_GROUPS: dict[str, Any] = {
    "input_scaling": Scaling,
    "output_scaling": Scaling,
    "feedback": Feedback,
}
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def arrays_of(model: Model) -> dict[str, Array]:
    """Return the model's arrays, named `group/field`. A field that is None is left out."""
    groups = {
        "reservoir": _without_sparse(model.reservoir.weights),
        "readout": model.readout.arrays(),
    }
    groups |= {name: getattr(model, name)._asdict() for name in _GROUPS if getattr(model, name)}
    plain = {field.name for field in dataclasses.fields(model)} - {*groups, "features"}
    groups["model"] = {name: getattr(model, name) for name in sorted(plain)}
    return {
        f"{group}/{name}": np.asarray(array)
        for group, arrays in groups.items()
        for name, array in arrays.items()
        if array is not None
    }


def model_from(
    arrays: Mapping[str, Array], reservoir: Reservoir, readout: Readout, seed: int, files: Files
) -> Model:
    """Rebuild a model.

    Raises `ValueError`, `KeyError` or `TypeError` if the arrays do not fit the settings.
    """
    plain = _under("model", arrays)
    fields: dict[str, Any] = {name: a if a.ndim else a.item() for name, a in plain.items()}
    for name, group in _GROUPS.items():
        if members := _under(name, arrays):
            fields[name] = group(**members)
    channels = len(fields["input_scaling"].mean)
    weights = _with_sparse(_under("reservoir", arrays))
    dynamics = reservoir.rebuild(weights, seed, channels, files)
    features = features_for(readout, dynamics, channels)
    fitted = readout.restore(_under("readout", arrays), substream(seed, Purpose.READOUT), files)
    model = Model(reservoir=dynamics, features=features, readout=fitted, **fields)
    outputs = len(model.output_scaling.mean)
    if isinstance(fitted, Linear) and fitted.weights.shape != (features.size, outputs):
        raise ValueError("its readout does not fit its reservoir")
    return model


def _under(group: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    prefix = f"{group}/"
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _without_sparse(weights: Weights) -> dict[str, Array]:
    """Replace each sparse matrix with the arrays of its CSR form. `_with_sparse` undoes this."""
    arrays: dict[str, Array] = {}
    for name, array in weights.items():
        if sparse.issparse(array):
            matrix = sparse.csr_array(array)
            arrays |= {f"{name}/{part}": getattr(matrix, part) for part in _SPARSE_PARTS}
        else:
            arrays[name] = array
    return arrays


def _with_sparse(arrays: Mapping[str, Array]) -> Weights:
    weights: dict[str, Any] = {name: array for name, array in arrays.items() if "/" not in name}
    for name in (name.removesuffix("/indptr") for name in arrays if name.endswith("/indptr")):
        *parts, shape = (arrays[f"{name}/{part}"] for part in _SPARSE_PARTS)
        weights[name] = sparse.csr_array(tuple(parts), shape=tuple(shape))
        weights[name].check_format()  # the kernels would follow a damaged index out of bounds
    return weights
