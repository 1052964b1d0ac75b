"""An activation's curve and slope, beside tanh's."""

from typing import TYPE_CHECKING

import numpy as np

from ...activations.base import Activation
from ...activations.catalogue import Tanh
from .canvas import Drawing, curve, legend, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def activation_figure(activation: Activation) -> Drawing:
    def draw(figure: "Figure") -> None:
        reach = min(3.0, 12 * (activation.band() or 1))
        s, axes = np.linspace(-reach, reach, 801), panels(figure, 2)
        for at, each in enumerate((activation, Tanh())):
            for panel, values in zip(axes, each.curve(s, *each.coefficients()), strict=True):
                panel.plot(s, values, **curve(at))
        for panel, label in zip(axes, ("f(s)", "slope f′(s)"), strict=True):
            panel.set(xlabel="pre-activation s", ylabel=label)
            panel.locator_params(axis="x", nbins=5)
        legend(figure, [(activation.kind, curve(0)), ("tanh", curve(1))])

    return Drawing("activation", activation.describe(), draw)
