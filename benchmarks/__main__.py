"""python -m benchmarks [SECTION…] prints a Markdown table for each section."""

import os
import sys
import tempfile
from contextlib import chdir

from esn_campaign.numerics.tiles import WIDTH
from esn_campaign.report.formats import markdown
from esn_campaign.runner.blas import pin_blas
from esn_campaign.runner.resources import cpu_name, usable_cores

from . import campaigns, echo_state, features, free_runs, kernels, library, overheads, reading

SECTIONS = {
    "networks": echo_state.whole_campaigns,
    "cell": echo_state.one_cell,
    "sharing": echo_state.shared_states,
    "archive": campaigns.against_peers,
    "training": kernels.training,
    "driving": kernels.driving,
    "library": library.library_training,
    "free_runs": free_runs.against_rclib,
    "reading": reading.large_files,
    "activations": kernels.activations,
    "starting": overheads.starting,
    "lyapunov": overheads.lyapunov,
    "growth": overheads.growth,
    "python": features.python_reservoir,
    "features": features.through_both_interfaces,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"There is no section {unknown.pop()!r}. Choose from: {' '.join(SECTIONS)}.")
    print(f"{cpu_name()}, {usable_cores()} cores, vectors of {WIDTH} floats.\n")
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # for subprocesses in other folders
    for name in names or SECTIONS:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), pin_blas():
            if table := SECTIONS[name]():
                print(f"### {table.title}\n\n{markdown.table(table)}\n", flush=True)


main(sys.argv[1:])
