"""The activation functions, each with its derivative."""

from ..settings import Family
from .base import Activation
from .catalogue import LeakyRelu, Linear, Relu, Sigmoid, Softplus, Tanh
from .lorentz import Lorentz
from .plugin import Plugin

ACTIVATIONS: Family[Activation] = Family(
    "activation",
    (Tanh, Lorentz, Linear, Sigmoid, Relu, LeakyRelu, Softplus, Plugin),
    default="tanh",
    aliases={"a": "lorentz", "identity": "linear", "leakyrelu": "leaky_relu"},
    refusals={
        "softmax": "Softmax turns a whole vector into probabilities, while a unit's activation "
        "maps one number to one number. Classification already applies it to the readout's "
        "outputs. For a squashing unit, use `sigmoid` or `tanh`."
    },
)
