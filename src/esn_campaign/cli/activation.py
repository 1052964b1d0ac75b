from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .output import tell


def activation(
    context: typer.Context,
    kind: Annotated[
        str, typer.Argument(help="Its settings follow: lorentz --gamma 1.1 --sigma 0.063")
    ],
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plot it beside tanh: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Show an activation's slopes, monotonicity and range."""
    from ..activations import ACTIVATIONS
    from ..activations.facts import measure
    from ..settings import fold

    words = [part for word in context.args for part in word.split("=", 1)]
    if len(words) % 2 or not all(name.startswith("--") for name in words[::2]):
        raise InputError("Give each setting as --name value, such as --gamma 1.1.")
    if ACTIVATIONS.canonical(kind) == "python":
        raise InputError(
            "This describes built-in activations. For yours, run it with `histogram: true`."
        )
    settings = {fold(name[2:]): value for name, value in zip(words[::2], words[1::2], strict=True)}
    chosen = ACTIVATIONS.parse({**settings, "kind": kind})
    facts = measure(chosen)
    place = (
        "in a tail" if facts.least_slope_at is None else f"at |s| = {abs(facts.least_slope_at):.4g}"
    )
    lines = {
        "activation": chosen.describe(),
        "slope at 0": f"{facts.slope_at_zero:.6g}",
        "least slope": f"{facts.least_slope:.6g}, {place}",
        **chosen.own_facts(),
        "monotone": "yes" if facts.monotone else "no",
        "range": f"{facts.lowest:.6g} to {facts.highest:.6g}",
    }
    for name, value in lines.items():
        print(f"{name:19}{value}")
    if plot:
        from ..report.figures.activation import activation_figure
        from ..report.figures.canvas import FILE_FORMATS

        if (suffix := plot.suffix.lower()[1:]) not in FILE_FORMATS:
            raise InputError(f"--plot {plot}: End the name in .{', .'.join(FILE_FORMATS)}.")
        plot.write_bytes(activation_figure(chosen).render(suffix))
        tell(f"Wrote {plot}")
